//! The demo on a display of its own, with a keyboard, a mouse and files to drop.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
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

use crate::support::{
    display::Display,
    process::{Running, poll},
};

pub struct Desktop {
    demo: Running,
    display: Display,
    window: String,
    folder: TempDir,
    /// How much of the demo's standard error has been looked at.
    heard: usize,
}

impl Desktop {
    /// Runs the demo under validation, in an empty folder, and waits for it to draw.
    pub fn start(arguments: &str) -> Self {
        let (display, folder) = (Display::new([800, 600]), tempfile::tempdir().unwrap());
        let mut demo = crate::support::process::throng();
        demo.args(["demo", "--validate"]).args(arguments.split_whitespace()).current_dir(&folder);
        demo.env("WINIT_X11_SCALE_FACTOR", "1");
        let demo = display.spawn(demo.stderr(File::create(folder.path().join("log")).unwrap()));
        let mut desktop = Self { demo, display, window: String::new(), folder, heard: 0 };
        // The title gains its counts once frames are being drawn.
        desktop.window = desktop.wait_for("the window", |desktop| desktop.display.find_window("--name draw.calls"));
        desktop.xdotool(&format!("windowfocus --sync {} sleep 0.3", desktop.window));
        desktop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn xdotool(&self, line: &str) -> String {
        self.display.xdotool(line)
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

    pub fn wait_for<T>(&mut self, what: &str, mut look: impl FnMut(&mut Self) -> Option<T>) -> T {
        poll(|| look(self)).unwrap_or_else(|| panic!("gave up waiting for {what}:\n{}", self.log()))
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
        let (x, screen) = x11rb::connect(Some(&self.display.name)).unwrap();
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
