//! `throng demo`: the window and its events.

mod camera;
mod card;
mod graph;
mod interface;
mod meter;
mod opening;
mod orbit;
mod panel;
mod session;
mod sizing;
mod style;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use throng::{
    glam::Vec2,
    standalone::{
        Presenter, ValidationLog,
        winit::{
            application::ApplicationHandler,
            dpi::PhysicalSize,
            event::{KeyEvent, MouseButton, MouseScrollDelta, StartCause, WindowEvent},
            event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
            keyboard::{Key, NamedKey},
            window::{Window, WindowId},
        },
    },
};

use self::{
    interface::Interface,
    opening::Source,
    session::{Action, Session},
};
use crate::{error::Result, options::WorldOptions, output, world::World};

/// A press that moves no further than this, in pixels, is a click.
const CLICK_SLACK: f32 = 4.0;
/// In a narrower window, in points, the panel starts hidden.
const ROOM_FOR_PANEL: f64 = 640.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// Quit after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Start paused at --time, until P is pressed
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    world: WorldOptions,
}

pub fn run(arguments: Arguments, log: &mut ValidationLog) -> Result<()> {
    if arguments.world.stereo {
        return Err("--stereo: a window has one eye; use it with `render` or `bench`".into());
    }
    let world = Some(opening::open(arguments.world.clone())?);
    let no_display =
        |error| format!("cannot open a window ({error}); `throng render --out crowd.png` needs no display");
    let events = EventLoop::new().map_err(no_display)?;
    let mut demo = Demo { arguments, world, log, open: None, outcome: Ok(()) };
    events.run_app(&mut demo)?;
    demo.outcome
}

struct Demo<'a> {
    arguments: Arguments,
    /// Waits here until there is a window.
    world: Option<World>,
    log: &'a mut ValidationLog,
    open: Option<Open>,
    outcome: Result<()>,
}

struct Open {
    interface: Interface,
    session: Session,
    window: Arc<Window>,
    pointer: Vec2,
    /// The button that went down on the crowd, and where, until it has moved too far for a click.
    press: Option<(MouseButton, Option<Vec2>)>,
    frames: u64,
    title_set: Instant,
}

impl Demo<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let (options, Some(world)) = (&self.arguments.world, self.world.take()) else { return Ok(()) };
        let attributes =
            Window::default_attributes().with_title("throng").with_inner_size(PhysicalSize::<u32>::from(options.size));
        let window = Arc::new(events.create_window(attributes)?);
        let presenter = Presenter::new(window.clone(), &options.device.gpu_options(), 1, !options.no_vsync)?;
        *self.log = presenter.gpu().validation_log();
        output::note(format_args!(
            "Drawing on {}. H shows or hides the panel; Escape quits.",
            presenter.gpu().info().name
        ));
        let interface = Interface::new(window.clone(), presenter.gpu())?;
        let mut session = Session::new(presenter, world, options)?;
        session.is_paused = self.arguments.paused;
        session.shows_panel = f64::from(options.size[0]) / window.scale_factor() >= ROOM_FOR_PANEL;
        let (pointer, press, frames, title_set) = (Vec2::ZERO, None, 0, Instant::now());
        window.request_redraw();
        self.open = Some(Open { interface, session, window, pointer, press, frames, title_set });
        Ok(())
    }

    fn redraw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some(open) = &mut self.open else { return Ok(()) };
        open.session.update();
        open.lay_out()?;
        let Session { presenter, world, .. } = &mut open.session;
        if !open.interface.present(presenter, world)? {
            // Not every system says when a minimised window comes back, so look again now and then.
            events.set_control_flow(ControlFlow::wait_duration(Duration::from_millis(200)));
            return Ok(());
        }
        open.window.request_redraw();
        open.frames += 1;
        open.session.meter.record(open.session.presenter.offscreen());
        if let Some(last) = open.session.meter.frames.back().filter(|_| open.title_set.elapsed().as_secs() >= 1) {
            open.window.set_title(&format!(
                "throng: {} of {} in view, {} draw calls, {:.1} frames a second",
                last.gpu.visible,
                open.session.world.crowd.len(),
                last.gpu.draw_calls,
                open.session.meter.frames_a_second()
            ));
            open.title_set = Instant::now();
        }
        if self.arguments.frames.is_some_and(|last| open.frames >= last) {
            events.exit();
        }
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for Demo<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = self.open(events);
        self.stop_on_error(events, outcome);
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(open)) = (cause, &self.open) {
            events.set_control_flow(ControlFlow::Wait);
            open.window.request_redraw();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the connection to the display is still there.
        self.open = None;
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::RedrawRequested && !events.exiting() {
            let outcome = self.redraw(events);
            return self.stop_on_error(events, outcome);
        }
        let Some(open) = &mut self.open else { return };
        let is_typing = open.interface.is_typing();
        open.interface.take(&event);
        let cannot_wait = changes_who_gets_input(&event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                let is_press = event.state.is_pressed() && !is_synthetic && !is_typing;
                open.session.camera.set_key(event.physical_key, is_press);
                match event {
                    _ if !is_press || event.repeat => {}
                    KeyEvent { logical_key: Key::Named(NamedKey::Escape), .. } => events.exit(),
                    KeyEvent { logical_key, .. } => open.session.actions.extend(shortcut(&logical_key)),
                }
            }
            WindowEvent::DroppedFile(path) => open.session.actions.push(Action::Open(Source::File(path))),
            other => open.point(&other),
        }
        if cannot_wait && !events.exiting() {
            let outcome = open.lay_out();
            self.stop_on_error(events, outcome);
        }
    }
}

/// egui takes all the input since its last layout as simultaneous, and a slow frame can gather a click, a path and
/// Enter. So each of these events gets a layout of its own.
fn changes_who_gets_input(event: &WindowEvent) -> bool {
    match event {
        WindowEvent::MouseInput { .. } => true,
        WindowEvent::KeyboardInput { event, .. } => {
            event.state.is_pressed()
                && matches!(event.logical_key, Key::Named(NamedKey::Enter | NamedKey::Escape | NamedKey::Tab))
        }
        _ => false,
    }
}

impl Open {
    fn lay_out(&mut self) -> Result<()> {
        // The widgets edit copies of the state, which must hold every earlier edit.
        self.session.perform_actions();
        self.interface.lay_out(|context| panel::show(context, &mut self.session))
    }

    fn point(&mut self, event: &WindowEvent) {
        let (session, is_on_crowd) = (&mut self.session, !self.interface.covers(self.pointer));
        match *event {
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                self.press = is_on_crowd.then_some((button, Some(self.pointer)));
            }
            WindowEvent::MouseInput { .. } => {
                if let Some((MouseButton::Left, Some(pixel))) = self.press.take() {
                    session.actions.push(Action::Select(pixel));
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                let pointer = Vec2::new(position.x as f32, position.y as f32);
                let last = std::mem::replace(&mut self.pointer, pointer);
                if let Some((button, click)) = &mut self.press
                    && click.is_none_or(|start| start.distance(pointer) > CLICK_SLACK)
                {
                    let (moved, height) = (pointer - click.take().unwrap_or(last), self.window.inner_size().height);
                    session.camera.drag(&mut session.world.stage, *button, moved, height as f32);
                }
            }
            WindowEvent::MouseWheel { delta, .. } if is_on_crowd => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 50.0,
                };
                session.camera.scroll(&mut session.world.stage, notches);
            }
            _ => {}
        }
    }
}

fn shortcut(key: &Key) -> Option<Action> {
    Some(match key {
        Key::Named(NamedKey::F5) => Action::SaveScene,
        Key::Named(NamedKey::F12) => Action::SaveScreenshot,
        Key::Character(text) => match text.to_lowercase().as_str() {
            "+" | "=" => Action::ScaleCount(2.0),
            "-" => Action::ScaleCount(0.5),
            "b" => Action::Compare,
            "c" => Action::SwitchCamera,
            "h" => Action::TogglePanel,
            "k" => Action::KnockOver,
            "p" => Action::TogglePause,
            "r" => Action::DressAtRandom,
            "v" => Action::NextDebugView,
            _ => return None,
        },
        _ => return None,
    })
}
