//! Runs the `embed` example and the C++ one, which fail on any validation message or leak.

mod support;

#[cfg(all(target_os = "linux", feature = "files"))]
#[path = "cpp/run.rs"]
mod cpp;

use std::{
    collections::HashSet,
    env,
    process::{Command, Output},
};

const ALLOCATORS: &[&str] = &[
    "gpu-allocator",
    #[cfg(feature = "vk-mem")]
    "vk-mem",
];

fn embed(arguments: &str) -> Command {
    let profile = env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    let program = profile.join(format!("examples/embed{}", env::consts::EXE_SUFFIX));
    assert!(program.exists(), "`cargo test --test engine` builds no example: run `cargo build --example embed` first");
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

#[track_caller]
fn assert_exit(output: Output, code: i32, words: &str) {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && errors.contains(words), "{}: {errors}", output.status);
}

fn color_count(pixels: &[u8]) -> usize {
    pixels.chunks(4).collect::<HashSet<_>>().len()
}

#[test]
fn it_draws_the_same_picture_with_each_allocator_and_no_display() {
    let folder = tempfile::tempdir().unwrap();
    let draw = |allocator: &&str| {
        let file = folder.path().join(format!("{allocator}.png"));
        let mut command = embed(&format!("--validate --allocator {allocator} --frames 5 --size 160x90 --out"));
        assert_exit(command.arg(&file).output().unwrap(), 0, "");
        let (size, pixels) = support::files::read_png(&file);
        assert_eq!(size, [160, 90]);
        pixels
    };
    let pictures: Vec<_> = ALLOCATORS.iter().map(draw).collect();
    assert!(color_count(&pictures[0]) > 2000 && pictures.iter().all(|picture| *picture == pictures[0]));
}

#[test]
fn mistakes_are_explained() {
    for (arguments, words) in [
        ("--allocator malloc", "no allocator named malloc"),
        ("--frames 0", "1 or more"),
        ("--size 0x9", "1280x720"),
        ("--out", "needs a value"),
    ] {
        assert_exit(embed(arguments).output().unwrap(), 2, words);
    }
}

#[cfg(target_os = "linux")]
mod windowed {
    use super::*;
    use crate::support::display::Display;

    /// The size and the last row of an XWD screenshot.
    fn bottom_row(file: &[u8]) -> Option<([u32; 2], &[u8])> {
        let field = |index: usize| file.as_chunks().0.get(index).copied().map(u32::from_be_bytes);
        Some(([field(4)?, field(5)?], &file[file.len().checked_sub(field(12)? as usize)?..]))
    }

    #[test]
    fn it_shows_resizes_and_quits_with_each_allocator() {
        let display = Display::new([320, 240]);
        let start = |arguments: &str| display.spawn(&mut embed(arguments));
        for allocator in ALLOCATORS {
            let mut engine = start(&format!("--validate --allocator {allocator} --size 160x90"));
            let window = engine.wait_for("the window", || display.find_window("--onlyvisible --name throng.embed"));
            for [width, height] in [[160, 90], [240, 160], [96, 200]] {
                display.xdotool(&format!("windowsize {window} {width} {height}"));
                engine.wait_for("a picture that fills the window", || {
                    let file = display.screenshot(&window);
                    bottom_row(&file).filter(|(size, row)| *size == [width, height] && color_count(row) > 8).map(drop)
                });
            }
            display.xdotool(&format!("mousemove 20 20 windowfocus --sync {window} sleep 0.5 key Escape"));
            assert!(engine.exit_status().success());
        }
        // More frames than the swapchain has images, so that every semaphore is used again.
        assert!(start("--validate --frames 10 --size 64x36").exit_status().success());
    }

    #[test]
    fn with_no_display_it_says_what_to_do() {
        assert_exit(embed("").output().unwrap(), 1, "--out FILE.png");
    }
}
