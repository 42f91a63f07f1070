//! The demo on a display of its own, with a keyboard, a mouse and files to drop.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use tempfile::TempDir;
use x11rb::{
    CURRENT_TIME,
    connection::Connection,
    protocol::{
        Event,
        xproto::{
            ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent,
            WindowClass,
        },
    },
    wrapper::ConnectionExt as _,
};

const ADVICE: &str = "this test needs Xvfb and xdotool, which scripts/test installs";

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub struct Desktop {
    demo: Running,
    _server: Running,
    display: String,
    window: String,
    folder: TempDir,
    /// How much of the demo's standard error has been looked at.
    heard: usize,
}

impl Desktop {
    /// Runs the demo under validation, in an empty folder, and waits for it to draw.
    pub fn start(arguments: &str) -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-noreset", "-screen", "0", "800x600x24"]);
        let mut server = Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect(ADVICE));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (display, folder) = (format!(":{number}"), tempfile::tempdir().unwrap());
        let mut demo = Command::new(env!("CARGO_BIN_EXE_throng"));
        demo.args(["demo", "--validate"]).args(arguments.split_whitespace()).current_dir(&folder);
        demo.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1").env_remove("WAYLAND_DISPLAY");
        let demo = Running(demo.stderr(File::create(folder.path().join("log")).unwrap()).spawn().unwrap());
        let mut desktop = Self { demo, _server: server, display, window: String::new(), folder, heard: 0 };
        // The title gains its counts once frames are being drawn.
        desktop.window = desktop.wait_for("the window", |desktop| {
            Some(desktop.xdotool("search --name draw.calls")).filter(|id| !id.is_empty())
        });
        desktop.xdotool(&format!("windowfocus --sync {} sleep 0.3", desktop.window));
        desktop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn xdotool(&self, line: &str) -> String {
        let output = Command::new("xdotool").args(line.split_whitespace()).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect(ADVICE).stdout).unwrap().trim().into()
    }

    /// Holds the demo still meanwhile, so that all the input falls between two frames, as on a slow device.
    pub fn in_one_frame(&self, lines: &[&str]) {
        let signal = |name: &str| {
            let line = format!("kill -{name} {}", self.demo.0.id());
            assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
        };
        signal("STOP");
        for line in lines {
            self.xdotool(line);
        }
        signal("CONT");
    }

    fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap()
    }

    pub fn wait_for<T>(&mut self, what: &str, mut poll: impl FnMut(&mut Self) -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            if let Some(found) = poll(self) {
                return found;
            }
            assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting for {what}:\n{}", self.log());
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Waits for the next line of standard error that has these words, and returns what follows them.
    pub fn hear(&mut self, words: &str) -> String {
        self.wait_for(words, |desktop| {
            let log = desktop.log();
            let (rest, later) = log[desktop.heard..].split_once(words)?.1.split_once('\n')?;
            desktop.heard = log.len() - later.len();
            Some(rest.into())
        })
    }

    pub fn title(&self) -> String {
        self.xdotool(&format!("getwindowname {}", self.window))
    }

    /// Quits with the keyboard. Any validation message would make that a failure.
    pub fn quit(mut self) -> TempDir {
        self.xdotool("key Escape");
        let status = self.wait_for("the demo to quit", |desktop| desktop.demo.0.try_wait().unwrap());
        assert!(status.success(), "{}", self.log());
        self.folder
    }

    /// Plays a file manager's side of the XDND protocol.
    pub fn drop_file(&mut self, path: &Path) {
        let (x, screen) = x11rb::connect(Some(&self.display)).unwrap();
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let (source, target) = (x.generate_id().unwrap(), self.window.parse().unwrap());
        let root = x.setup().roots[screen].root;
        x.create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default()).unwrap();
        x.set_selection_owner(source, atom("XdndSelection"), CURRENT_TIME).unwrap();
        let send = |message: &str, data: [u32; 5]| {
            let event = ClientMessageEvent::new(32, target, atom(message), data);
            x.send_event(false, target, EventMask::NO_EVENT, event).unwrap().check().unwrap();
        };
        send("XdndEnter", [source, 5 << 24, atom("text/uri-list"), 0, 0]);
        send("XdndPosition", [source, 0, 400 << 16 | 100, CURRENT_TIME, atom("XdndActionCopy")]);
        let asked = self.wait_for("the demo to ask for the file", |_| match x.poll_for_event().unwrap()? {
            Event::SelectionRequest(request) => Some(request),
            _ => None,
        });
        let list = format!("file://{}\r\n", path.display());
        x.change_property8(PropMode::REPLACE, asked.requestor, asked.property, asked.target, list.as_bytes()).unwrap();
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: asked.time,
            requestor: asked.requestor,
            selection: asked.selection,
            target: asked.target,
            property: asked.property,
        };
        x.send_event(false, asked.requestor, EventMask::NO_EVENT, answer).unwrap();
        send("XdndDrop", [source, 0, CURRENT_TIME, 0, 0]);
        let finished = atom("XdndFinished");
        self.wait_for("the demo to take the file", |_| match x.poll_for_event().unwrap()? {
            Event::ClientMessage(message) if message.type_ == finished => Some(()),
            _ => None,
        });
    }
}
