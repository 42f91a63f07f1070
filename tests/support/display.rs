//! An X display of a test's own.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use super::process::Running;

const ADVICE: &str = "this test needs Xvfb, xdotool and xwd, which scripts/test installs";

pub struct Display {
    /// As `DISPLAY` gives it.
    pub name: String,
    _server: Running,
}

impl Display {
    pub fn new([width, height]: [u32; 2]) -> Self {
        let mut server = Command::new("Xvfb");
        // Without `-noreset` the server restarts whenever its last client leaves, and refuses the next meanwhile.
        server.args(["-displayfd", "1", "-noreset", "-screen", "0", &format!("{width}x{height}x24")]);
        let mut server = Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect(ADVICE));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { name: format!(":{number}"), _server: server }
    }

    pub fn spawn(&self, command: &mut Command) -> Running {
        Running(command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").spawn().unwrap())
    }

    /// Returns what it prints, trimmed.
    pub fn xdotool(&self, arguments: &str) -> String {
        String::from_utf8(self.run("xdotool", arguments)).unwrap().trim().into()
    }

    /// The id of the window that `xdotool search` finds with these arguments.
    pub fn find_window(&self, arguments: &str) -> Option<String> {
        Some(self.xdotool(&format!("search {arguments}"))).filter(|id| !id.is_empty())
    }

    /// An XWD file, which is empty if the window is not on the screen.
    pub fn screenshot(&self, window: &str) -> Vec<u8> {
        self.run("xwd", &format!("-silent -id {window}"))
    }

    fn run(&self, program: &str, arguments: &str) -> Vec<u8> {
        let output = Command::new(program).args(arguments.split_whitespace()).env("DISPLAY", &self.name).output();
        output.expect(ADVICE).stdout
    }
}
