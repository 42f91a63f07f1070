use std::{fmt::Write, path::PathBuf};

use throng::{
    Color, Crowd, Playback, PosedPart, Repeat,
    glam::{Affine3A, Vec3},
    standalone::{Backdrop, Offscreen, Stage, ValidationLog},
};

use crate::{
    assets::{self, CharacterAssets},
    destination::Destination,
    error::Result,
    falling::FallOptions,
    modifying::ModifyOptions,
    options::{DeviceOptions, DressOptions},
    output,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or baked model
    model: PathBuf,
    /// The clip to play [default: none, which gives the rest pose]
    #[arg(long, value_name = "NAME", conflicts_with = "clip_index")]
    clip: Option<String>,
    /// The clip to play, counted from 0
    #[arg(long, value_name = "I")]
    clip_index: Option<usize>,
    /// Seconds into the clip; past its end, the last pose holds
    #[arg(long, value_name = "T", default_value_t = 0.0, allow_negative_numbers = true)]
    time: f64,
    /// The OBJ file to write, in the model's own space and units
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    dress: DressOptions,
    #[command(flatten)]
    fall: FallOptions,
    #[command(flatten)]
    modify: ModifyOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

pub fn run(arguments: &Arguments, log: &mut ValidationLog) -> Result<()> {
    let out = Destination::text("--out", &arguments.out, "an OBJ file")?;
    let assets = CharacterAssets::new(assets::load(&arguments.model, &arguments.dress.loading)?, &arguments.dress)?;
    out.check_against(&arguments.dress.loading)?;
    let clips = assets.clip_source.clips();
    let clip = match (&arguments.clip, arguments.clip_index) {
        (Some(name), _) => Some(assets.clip(name)?),
        (_, Some(index)) => Some(
            assets.adapt(clips.get(index).ok_or(format!("there is no clip {index}; there are {}", clips.len()))?)?,
        ),
        _ => None,
    };
    let mut crowd = Crowd::new();
    let character = crowd.spawn(&arguments.dress.choose_skinning(&assets.look()?)?, Affine3A::IDENTITY)?;
    if let Some(clip) = &clip {
        crowd.play(character, Playback::new(clip).repeat(Repeat::Hold))?;
    }
    arguments.modify.apply(&mut crowd, &assets.model)?;
    match arguments.fall.falls(&crowd, &assets.clip_source)? {
        Some(mut falls) => falls.run_to(&mut crowd, &mut [], arguments.time)?,
        None => crowd.set_time(arguments.time)?,
    }

    let mut stage = Stage::new(Vec3::Z, Vec3::ZERO);
    (stage.backdrop, stage.shadow_distance) = (Backdrop::Flat(Color::BLACK), None);
    // A capture does not need the character in view, and out of view it needs no fragment shader compiled.
    (stage.eye, stage.target) = (Vec3::Z * 1e9, Vec3::Z * 2e9);
    let mut offscreen = Offscreen::new(&arguments.device.open(log)?, [1, 1], 1)?;
    offscreen.set_baker(&arguments.dress.loading.baking.baker());
    let mut parts = offscreen.capture(&crowd, &stage, character)?;
    // A fall carries the character's root away from where it started.
    let moved = crowd.world_transform(character)?;
    parts.iter_mut().flat_map(|part| &mut part.positions).for_each(|point| *point = moved.transform_point3(*point));
    out.write(obj(&parts)?)
}

fn obj(parts: &[PosedPart]) -> Result<String> {
    let (mut text, mut first) = (String::new(), 1);
    for PosedPart { part, positions, .. } in parts {
        // In OBJ, a backslash at the end of a line joins it to the next.
        writeln!(text, "o {}", output::printable(part.name()).replace('\\', "/"))?;
        positions.iter().try_for_each(|Vec3 { x, y, z }| writeln!(text, "v {x} {y} {z}"))?;
        for triangle in part.indices().chunks_exact(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| first + triangle[corner] as usize);
            writeln!(text, "f {a} {b} {c}")?;
        }
        first += positions.len();
    }
    Ok(text)
}
