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
            event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
            event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
            keyboard::{Key, NamedKey},
            window::{Window, WindowId},
        },
    },
};

use crate::{Result, options::ShowOptions, orbit, output, show::Show};

const HELP: &str = "Drag to orbit, drag with the right button to pan, scroll to zoom. P pauses; Escape quits.";

#[derive(clap::Args)]
pub struct Arguments {
    /// Quit after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    #[command(flatten)]
    show: ShowOptions,
}

pub fn run(arguments: Arguments, log: &mut ValidationLog) -> Result<()> {
    let show = Show::new(&arguments.show)?;
    let no_display =
        |error| format!("cannot open a window ({error}); `throng render --out crowd.png` needs no display");
    let events = EventLoop::new().map_err(no_display)?;
    let now = Instant::now();
    let mut demo = Demo {
        arguments,
        show,
        log,
        open: None,
        input: Input::default(),
        last_frame: now,
        title_set: (now, 0),
        frames: 0,
        outcome: Ok(()),
    };
    events.run_app(&mut demo)?;
    demo.outcome
}

#[derive(Default)]
struct Input {
    pointer: Vec2,
    dragging: Option<MouseButton>,
    is_paused: bool,
}

struct Demo<'a> {
    arguments: Arguments,
    show: Show,
    log: &'a mut ValidationLog,
    open: Option<(Presenter, Arc<Window>)>,
    input: Input,
    last_frame: Instant,
    /// When, and after how many frames.
    title_set: (Instant, u64),
    frames: u64,
    outcome: Result<()>,
}

impl Demo<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let options = &self.arguments.show;
        let attributes =
            Window::default_attributes().with_title("throng").with_inner_size(PhysicalSize::<u32>::from(options.size));
        let window = Arc::new(events.create_window(attributes)?);
        let mut presenter =
            Presenter::new(window.clone(), &options.device.gpu_options(), options.samples(), !options.no_vsync)?;
        *self.log = presenter.gpu().validation_log();
        presenter.offscreen().set_settings(options.settings())?;
        output::note(format_args!("Drawing on {}. {HELP}", presenter.gpu().info().name));
        self.open = Some((presenter, window));
        Ok(())
    }

    fn redraw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some((presenter, window)) = &mut self.open else { return Ok(()) };
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        if !self.input.is_paused {
            self.show.set_time(self.show.crowd.time() + elapsed.as_secs_f64().min(0.5))?;
        }
        if !presenter.present(&self.show.crowd, &self.show.stage)? {
            // Not every system says when a minimised window comes back, so look again now and then.
            events.set_control_flow(ControlFlow::wait_duration(Duration::from_millis(200)));
            return Ok(());
        }
        events.set_control_flow(ControlFlow::Poll);
        self.frames += 1;
        let (since, frames_then) = self.title_set;
        if let Some(statistics) =
            presenter.offscreen().renderer().statistics().filter(|_| since.elapsed().as_secs() >= 1)
        {
            let rate = (self.frames - frames_then) as f64 / since.elapsed().as_secs_f64();
            window.set_title(&format!(
                "throng: {} in view, {} draw calls, {rate:.1} frames a second",
                statistics.visible, statistics.draw_calls
            ));
            self.title_set = (Instant::now(), self.frames);
        }
        if self.arguments.frames.is_some_and(|last| self.frames >= last) {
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
        let outcome = if self.open.is_none() { self.open(events) } else { Ok(()) };
        self.stop_on_error(events, outcome);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let outcome = if events.exiting() { Ok(()) } else { self.redraw(events) };
        self.stop_on_error(events, outcome);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the connection to the display is still there.
        self.open = None;
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let (stage, input) = (&mut self.show.stage, &mut self.input);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, repeat: false, .. },
                is_synthetic: false,
                ..
            } => match logical_key.as_ref() {
                Key::Named(NamedKey::Escape) => events.exit(),
                Key::Character("p" | "P") => input.is_paused = !input.is_paused,
                _ => {}
            },
            WindowEvent::MouseInput { state, button, .. } => input.dragging = state.is_pressed().then_some(button),
            WindowEvent::CursorMoved { position, .. } => {
                let pointer = Vec2::new(position.x as f32, position.y as f32);
                let moved = pointer - std::mem::replace(&mut input.pointer, pointer);
                match (input.dragging, &self.open) {
                    (Some(MouseButton::Left), _) => orbit::turn(stage, moved),
                    (Some(_), Some((_, window))) => orbit::pan(stage, moved, window.inner_size().height as f32),
                    _ => {}
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                orbit::zoom(stage, notches)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                orbit::zoom(stage, pixels.y as f32 / 50.0)
            }
            _ => {}
        }
    }
}
