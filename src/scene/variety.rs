//! Many looks from one.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Error, Result,
    asset::{Color, Part},
    error::ensure,
    look::{Look, Visibility},
    random::Random,
};

/// Chances for parts and ranges of colour, which make a varied crowd of one look.
///
/// A key is one or more names of parts with `;` between. A name that ends in `*` stands for all that start so.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Variety {
    /// The chance, from 0 to 1, of wearing one of those parts. Nobody wears two of them.
    pub chances: BTreeMap<String, f32>,
    /// Those parts share a dye from anywhere along a gradient through these colours.
    pub dyes: BTreeMap<String, Vec<Color>>,
}

impl Variety {
    /// The look for one seed. Parts that it does not wear yet are taken from `wardrobe`, such as those of its model.
    pub fn apply(&self, look: &Look, wardrobe: &[Part], seed: u64) -> Result<Look> {
        let (mut varied, mut random) = (look.clone(), Random::new(seed));
        for (key, &chance) in &self.chances {
            ensure!((0.0..=1.0).contains(&chance), "chance", "{chance} is not from 0 to 1");
            let names = Vec::from_iter(parts_named(key, look, wardrobe)?);
            let chosen = Some(names[random.below(names.len())]).filter(|_| random.unit() < chance);
            for &name in &names {
                let is_worn = varied.parts().any(|part| part.name() == name);
                if Some(name) == chosen {
                    varied.wear(wardrobe.iter().filter(|part| part.name() == name))?;
                    varied
                        .0
                        .make_mut()
                        .worn
                        .iter_mut()
                        .filter(|worn| worn.part.name() == name)
                        .for_each(|worn| worn.visibility = Visibility::Shown);
                } else if is_worn {
                    varied.0.make_mut().worn.retain(|worn| worn.part.name() != name);
                }
            }
        }
        for (key, colors) in &self.dyes {
            ensure!(!colors.is_empty(), "dyes", "a list of colours is empty");
            let (names, color) = (parts_named(key, look, wardrobe)?, along(colors, random.unit()).validated("dye")?);
            let dyed = varied.0.make_mut().worn.iter_mut().filter(|worn| names.contains(worn.part.name()));
            dyed.for_each(|worn| worn.color = color);
        }
        Ok(varied)
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.chances.is_empty() && self.dyes.is_empty()
    }
}

/// The names of the parts that a key stands for. There is at least one.
pub(super) fn parts_named<'a>(key: &str, look: &'a Look, wardrobe: &'a [Part]) -> Result<BTreeSet<&'a str>> {
    let (parts, mut names) = (|| look.parts().chain(wardrobe), BTreeSet::new());
    for name in key.split(';').map(str::trim) {
        let fits = |part: &&Part| {
            part.answers_to(name) || name.strip_suffix('*').is_some_and(|start| part.name().starts_with(start))
        };
        let mut found = parts().filter(fits).map(Part::name).peekable();
        found.peek().ok_or_else(|| Error::unknown("part", name, parts().map(Part::name)))?;
        names.extend(found);
    }
    Ok(names)
}

/// It blends square roots, which looks about even.
fn along(colors: &[Color], share: f32) -> Color {
    let place = share * (colors.len() - 1) as f32;
    let [from, to] = [place as usize, place.ceil() as usize].map(|stop| colors[stop].vec4().map(f32::sqrt));
    Color::from_linear((from.lerp(to, place.fract()) * from.lerp(to, place.fract())).into())
}
