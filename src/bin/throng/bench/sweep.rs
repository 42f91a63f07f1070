use std::str::FromStr;

use crate::{assets, error::Result, options::WorldOptions};

#[derive(Clone, Copy)]
enum Axis {
    Count,
    Parts,
    Shells,
}

const AXES: [(&str, Axis); 3] = [("count", Axis::Count), ("parts", Axis::Parts), ("shells", Axis::Shells)];

/// One setting, and the values to run it at.
#[derive(Clone)]
pub struct Sweep {
    axis: Axis,
    pub values: Vec<u32>,
}

impl FromStr for Sweep {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(name, values): (&str, &str)| {
            let values = values.split(',').map(|value| value.trim().parse().ok()).collect::<Option<_>>()?;
            Some(Self { axis: AXES.iter().find(|(known, _)| *known == name)?.1, values })
        };
        text.split_once('=')
            .and_then(parse)
            .ok_or("write count, parts or shells, then whole numbers, as in count=100,1000")
    }
}

impl Sweep {
    pub fn name(&self) -> &'static str {
        AXES[self.axis as usize].0
    }

    pub fn apply(&self, world: &mut WorldOptions, value: u32) -> Result<()> {
        match self.axis {
            Axis::Count => world.count = Some(value as usize),
            Axis::Shells => world.dress.fur = Some(value),
            Axis::Parts => {
                let names = &mut world.dress.parts;
                if names.is_empty() {
                    let model = assets::load_or_person(world.input.as_deref(), &world.dress.loading)?;
                    names.extend(model.parts().iter().map(|part| part.name().to_owned()));
                    names.dedup();
                }
                if !(1..=names.len()).contains(&(value as usize)) {
                    return Err(
                        format!("--sweep: {value} is not from 1 to the {} parts that there are", names.len()).into()
                    );
                }
                names.truncate(value as usize);
            }
        }
        Ok(())
    }
}
