use std::path::PathBuf;

use throng::standalone::{Picture, ValidationLog};

use crate::{
    animated::{Animation, Format},
    destination::Destination,
    error::Result,
    options::{Antialiasing, WorldOptions},
    output,
    world::World,
};

const LARGEST_DOUBLED_SIDE: u32 = 2048;

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to write: .png, or .gif
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// More than one makes an animation
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: u32,
    /// Frames a second in an animation
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = clap::value_parser!(u16).range(1..=100))]
    fps: u16,
    #[command(flatten)]
    world: WorldOptions,
}

pub fn run(arguments: &Arguments, log: &mut ValidationLog) -> Result<()> {
    let Arguments { out, frames, fps, world: options } = arguments;
    let format = match out.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some("png" | "apng") => Format::Png,
        Some("gif") => Format::Gif,
        _ => return Err(format!("{}: the name must end in .png or .gif", out.display()).into()),
    };
    let destination = Destination::picture("--out", out)?;
    let mut world = World::new(options)?;
    destination.check_against(&options.dress.loading)?;
    let mut offscreen = options.offscreen(&options.device.open(log)?, Antialiasing::FOR_FILES)?;
    // Four samples in a pixel leave a far crowd sparkling, so that is drawn at twice the size.
    let is_chosen = options.msaa.is_some() || options.taa || options.plain;
    let is_doubled = !is_chosen && options.size.iter().all(|&side| side <= LARGEST_DOUBLED_SIDE) && world.is_far_away();
    offscreen.resize(options.size.map(|side| side << u32::from(is_doubled)))?;
    // Without timings the renderer keeps to one rasteriser, so the same arguments give the same file.
    let mut settings = options.settings();
    settings.timestamps = false;
    offscreen.set_settings(settings)?;
    let mut shoot = |world: &mut World| -> Result<Picture> {
        let (crowd, stage) = world.ready(&mut offscreen)?;
        let picture = offscreen.render(crowd, stage)?;
        Ok(if is_doubled { picture.halved() } else { picture })
    };
    let progress = output::progress("Rendering", (*frames > 1).then_some((*frames).into()));
    if (*frames, format) == (1, Format::Png) {
        return Ok(shoot(&mut world)?.save_png(out)?);
    }
    let mut bytes = Vec::new();
    let mut animation = Animation::new(
        &mut bytes,
        format,
        [options.size[0] << u32::from(options.stereo), options.size[1]],
        *frames,
        *fps,
    )?;
    for frame in 0..*frames {
        world.set_time(options.time + f64::from(frame) / f64::from(*fps))?;
        animation.add(&shoot(&mut world)?)?;
        progress.inc(1);
    }
    animation.finish()?;
    destination.write(bytes)
}
