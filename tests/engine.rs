//! Runs the `embed` example, which fails on any validation message or leak.

use std::{
    collections::HashSet,
    env,
    fs::File,
    io::BufReader,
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
        let mut pixels = vec![0; 160 * 90 * 4];
        let mut reader = png::Decoder::new(BufReader::new(File::open(file).unwrap())).read_info().unwrap();
        assert_eq!(reader.next_frame(&mut pixels).unwrap().width, 160);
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
    use std::{
        io::BufRead,
        process::{Child, Stdio},
        time::{Duration, Instant},
    };

    use super::*;

    const ADVICE: &str = "this test needs Xvfb, xdotool and xwd, which scripts/test installs";

    struct Running(Child);

    impl Drop for Running {
        fn drop(&mut self) {
            let _ = (self.0.kill(), self.0.wait());
        }
    }

    impl Running {
        /// Calls `poll` until it finds something, failing if the program ends first.
        fn until<T>(&mut self, what: &str, mut poll: impl FnMut(&mut Child) -> Option<T>) -> T {
            let deadline = Instant::now() + Duration::from_secs(180);
            loop {
                let has_ended = self.0.try_wait().unwrap().is_some();
                if let Some(found) = poll(&mut self.0) {
                    return found;
                }
                assert!(!has_ended && Instant::now() < deadline, "gave up waiting for {what}");
                std::thread::sleep(Duration::from_millis(100));
            }
        }
    }

    /// The size and the last row of an XWD screenshot.
    fn bottom_row(file: &[u8]) -> Option<([u32; 2], &[u8])> {
        let field = |index: usize| file.as_chunks().0.get(index).copied().map(u32::from_be_bytes);
        Some(([field(4)?, field(5)?], &file[file.len().checked_sub(field(12)? as usize)?..]))
    }

    #[test]
    fn it_shows_resizes_and_quits_with_each_allocator() {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-noreset", "-screen", "0", "320x240x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut xvfb = Running(xvfb.spawn().expect(ADVICE));
        let display = format!(":{}", BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let run = |line: &str| {
            let mut words = line.split_whitespace();
            Command::new(words.next().unwrap()).args(words).env("DISPLAY", &display).output().expect(ADVICE).stdout
        };
        let start = |arguments: &str| Running(embed(arguments).env("DISPLAY", &display).spawn().unwrap());
        let assert_quits =
            |mut engine: Running| assert!(engine.until("it to quit", |child| child.try_wait().unwrap()).success());

        for allocator in ALLOCATORS {
            let mut engine = start(&format!("--validate --allocator {allocator} --size 160x90"));
            let window = engine.until("the window", |_| {
                String::from_utf8(run("xdotool search --onlyvisible --name throng.embed"))
                    .ok()
                    .filter(|id| !id.is_empty())
            });
            for [width, height] in [[160, 90], [240, 160], [96, 200]] {
                run(&format!("xdotool windowsize {window} {width} {height}"));
                engine.until("a picture that fills the window", |_| {
                    let file = run(&format!("xwd -silent -id {window}"));
                    bottom_row(&file).filter(|(size, row)| *size == [width, height] && color_count(row) > 8).map(drop)
                });
            }
            run(&format!("xdotool mousemove 20 20 windowfocus --sync {window} sleep 0.5 key Escape"));
            assert_quits(engine);
        }
        // More frames than the swapchain has images, so that every semaphore is used again.
        assert_quits(start("--validate --frames 10 --size 64x36"));
    }

    #[test]
    fn with_no_display_it_says_what_to_do() {
        assert_exit(embed("").output().unwrap(), 1, "--out FILE.png");
    }
}
