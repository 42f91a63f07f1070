//! The `throng` command: one host of the crate's public API.
#![deny(unsafe_code)]

mod animals;
mod animated;
mod assets;
mod bake;
mod baking;
mod battle;
mod bench;
mod demo;
mod destination;
mod devices;
mod error;
mod falling;
mod inspect;
mod loading;
mod modifying;
mod options;
mod output;
mod parade;
mod parse;
mod pose;
mod render;
mod world;

use std::{process::ExitCode, time::Instant};

use clap::{Parser, Subcommand};
use throng::standalone::ValidationLog;

/// Draws crowds of animated characters with Vulkan.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Opens a window on the crowd
    Demo(demo::Arguments),
    /// Writes a PNG, or an animated PNG or GIF, with no display
    Render(render::Arguments),
    /// Times frames to GPU completion
    Bench(bench::Arguments),
    /// Lists what a model holds; needs no GPU
    Inspect(inspect::Arguments),
    /// Writes one character as the GPU posed it, as an OBJ file
    Pose(pose::Arguments),
    /// Writes a model with its levels, impostors, clips and mipmaps, so that it starts at once; needs no GPU
    Bake(bake::Arguments),
    /// Lists Vulkan devices, and what an unusable one lacks
    Devices(devices::Arguments),
}

fn main() -> ExitCode {
    let launched = Instant::now();
    // Read after the command has returned, so that it also holds any leak found as the device was destroyed.
    let mut log = ValidationLog::default();
    let outcome = match Arguments::parse().command {
        Command::Demo(arguments) => demo::run(arguments, &mut log),
        Command::Render(arguments) => render::run(&arguments, &mut log),
        Command::Bench(arguments) => bench::run(&arguments, launched, &mut log),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Pose(arguments) => pose::run(&arguments, &mut log),
        Command::Bake(arguments) => bake::run(&arguments),
        Command::Devices(arguments) => devices::run(&arguments),
    };
    let complaints = log.messages();
    complaints.iter().for_each(|message| output::note(format_args!("validation: {message}")));
    if let Err(error) = &outcome {
        output::note(format_args!("error: {error}"));
    }
    if outcome.is_ok() && complaints.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
