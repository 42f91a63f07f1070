//! A small engine in raw ash, with a crowd dropped into it. It uses nothing from `throng::standalone`.
//!
//! The engine owns the device, the allocator, the swapchain, three frames in flight and a shadow map, and draws a
//! courtyard with its own shaders. The lines that the crowd adds are marked `throng:`; most are in `engine.rs`.
//!
//! ```sh
//! cargo run --release --example embed
//! cargo run --release --example embed --features vk-mem -- --allocator vk-mem --out embed.png
//! ```

mod allocator;
mod block;
mod buildings;
mod canvas;
mod courtyard;
mod engine;
mod frames;
mod host;
mod image;
mod instance;
mod objects;
mod options;
mod pipelines;
mod scenery;
mod shadows;
mod swapchain;
mod window;

use std::{fs::File, path::Path, process::ExitCode};

use ash::vk;
use canvas::Setup;
use courtyard::Courtyard;
use engine::Engine;
use host::{Host, Result};
use options::{Options, USAGE};
use winit::{event_loop::EventLoop, raw_window_handle::HasDisplayHandle};

fn main() -> ExitCode {
    if std::env::args().any(|word| word == "--help") {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    let (problem, status) = match Options::parse(std::env::args().skip(1)).map(|options| run(&options)) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => (error.to_string(), 1),
        Err(mistake) => (format!("{mistake}\n{USAGE}"), 2),
    };
    eprintln!("error: {problem}");
    ExitCode::from(status)
}

fn run(options: &Options) -> Result<()> {
    let host;
    if let Some(file) = &options.out {
        host = Host::new(options.allocator, options.validate, &[])?;
        save(start(&host, options.size)?, options.frames.unwrap_or(1), file)?;
    } else {
        let events = EventLoop::new().map_err(|error| format!("{error}; with no display, use --out FILE.png"))?;
        let extensions = ash_window::enumerate_required_extensions(events.display_handle()?.as_raw())?;
        host = Host::new(options.allocator, options.validate, extensions)?;
        window::run(events, &host, start(&host, options.size)?, Courtyard::new()?, options.frames)?;
    }
    host.close()
}

fn start(host: &Host, size: [u32; 2]) -> Result<Engine<'_>> {
    let setup = Setup {
        size,
        colors: &[vk::Format::R8G8B8A8_SRGB],
        samples: vk::SampleCountFlags::TYPE_4,
        reversed_depth: true,
        classic_pass: false,
    };
    let shadow_resolution = size[0].max(size[1]).next_power_of_two().clamp(512, 2048);
    Engine::new(host, setup, shadow_resolution, &buildings::all())
}

/// Draws frames a sixtieth of a second apart, and saves the last.
fn save(mut engine: Engine<'_>, frame_count: u64, file: &Path) -> Result<()> {
    let (mut courtyard, size) = (Courtyard::new()?, engine.canvas.setup.size);
    for frame in 0..frame_count {
        courtyard.set_time(frame as f64 / 60.0)?;
        let commands = engine.frames.begin()?;
        // SAFETY: the frame has just begun and is submitted next, and the camera has the canvas's size.
        unsafe { engine.record(commands, &courtyard.crowd, courtyard.camera(size), courtyard.lighting) }?;
        engine.frames.submit(&[], &[])?;
    }
    engine.frames.wait_idle()?;
    // SAFETY: an output has one sample, and every frame has been submitted.
    let pixels = unsafe { engine.canvas.output(0).download() }?;

    let output = File::create(file).map_err(|error| format!("{}: {error}", file.display()))?;
    let mut encoder = png::Encoder::new(output, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    println!("Wrote {}", file.display());
    Ok(())
}
