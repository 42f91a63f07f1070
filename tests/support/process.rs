//! Programs that run beside a test.

use std::{
    process::{Child, ExitStatus},
    time::{Duration, Instant},
};

/// Long enough for a software driver to build its pipelines on busy cores.
const PATIENCE: Duration = Duration::from_secs(180);

/// The command, with a bake cache that is not the user's.
#[cfg(feature = "cli")]
pub fn throng() -> std::process::Command {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_throng"));
    command.env("THRONG_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/baked"));
    command
}

/// Calls `look` until it finds something, or time runs out.
pub fn poll<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        let found = look();
        if found.is_some() || started.elapsed() > PATIENCE {
            return found;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A child that is ended when the test is, even if the test fails.
pub struct Running(pub Child);

impl Running {
    /// Calls `look` until it finds something, and fails if the program ends first.
    #[track_caller]
    pub fn wait_for<T>(&mut self, what: &str, mut look: impl FnMut() -> Option<T>) -> T {
        let outcome = poll(|| {
            let ended = self.0.try_wait().unwrap();
            look().map(Ok).or(ended.map(Err))
        });
        match outcome {
            Some(Ok(found)) => found,
            Some(Err(status)) => panic!("the program ended before {what}: {status}"),
            None => panic!("gave up waiting for {what}"),
        }
    }

    /// Waits for the program to end by itself.
    #[track_caller]
    pub fn exit_status(mut self) -> ExitStatus {
        poll(|| self.0.try_wait().unwrap()).expect("gave up waiting for the program to quit")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}
