//! Runs the engine in a window.

use std::time::Instant;

use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::NamedKey,
    window::{Window, WindowId},
};

use super::{
    courtyard::Courtyard,
    engine::Engine,
    host::{Host, Result},
    swapchain::{Surface, Swapchain},
};

/// Runs until the window is closed, or `frame_limit` frames have been shown.
pub fn run<'a>(
    events: EventLoop<()>,
    host: &'a Host,
    engine: Engine<'a>,
    courtyard: Courtyard,
    frame_limit: Option<u64>,
) -> Result<()> {
    let frames_left = frame_limit.unwrap_or(u64::MAX);
    let mut app = App {
        host,
        swapchain: None,
        surface: None,
        engine,
        courtyard,
        started: Instant::now(),
        frames_left,
        outcome: Ok(()),
    };
    events.run_app(&mut app)?;
    app.outcome
}

struct App<'a> {
    host: &'a Host,
    /// Before the surface, which must outlive it.
    swapchain: Option<Swapchain<'a>>,
    surface: Option<Surface<'a>>,
    engine: Engine<'a>,
    courtyard: Courtyard,
    started: Instant,
    frames_left: u64,
    outcome: Result<()>,
}

impl App<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let size = PhysicalSize::<u32>::from(self.engine.canvas.setup.size);
        let window =
            events.create_window(Window::default_attributes().with_title("throng embed").with_inner_size(size))?;
        self.surface.insert(Surface::new(self.host, window)?).window.request_redraw();
        Ok(())
    }

    fn close(&mut self) {
        self.swapchain = None;
        self.surface = None;
    }

    fn draw(&mut self) -> Result<()> {
        let (Some(surface), engine) = (&self.surface, &mut self.engine) else { return Ok(()) };
        if self.swapchain.as_ref().is_none_or(|swapchain| swapchain.is_stale) {
            self.swapchain = None;
            // SAFETY: the last one has just gone, and this one goes before the surface.
            self.swapchain = unsafe { Swapchain::new(surface) }?;
        }
        // A window with no area is drawn again when it is resized.
        let Some(swapchain) = &mut self.swapchain else { return Ok(()) };
        surface.window.request_redraw();
        if engine.canvas.setup.size != swapchain.size {
            engine.resize(swapchain.size)?;
        }
        self.courtyard.set_time(self.started.elapsed().as_secs_f64())?;
        let (courtyard, commands) = (&self.courtyard, engine.frames.begin()?);
        // SAFETY: the frame has just begun, and `present` submits it. Canvas, camera and swapchain have one size.
        unsafe {
            // Acquiring first means that no frame is prepared and then abandoned.
            let Some(image) = swapchain.acquire(&engine.frames)? else { return Ok(()) };
            engine.record(commands, &courtyard.crowd, courtyard.camera(swapchain.size), courtyard.lighting)?;
            surface.window.pre_present_notify();
            swapchain.present(&mut engine.frames, commands, engine.canvas.output(0), image)?;
        }
        self.frames_left -= 1;
        Ok(())
    }

    fn step(&mut self, events: &ActiveEventLoop, step: impl FnOnce(&mut Self) -> Result<()>) {
        if !events.exiting() {
            self.outcome = step(self);
        }
        if self.outcome.is_err() || self.frames_left == 0 {
            events.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.surface.is_none() {
            self.step(events, |app| app.open(events));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Escape => events.exit(),
            WindowEvent::Resized(_) => {
                self.swapchain.iter_mut().for_each(|swapchain| swapchain.is_stale = true);
                self.surface.iter().for_each(|surface| surface.window.request_redraw());
            }
            WindowEvent::RedrawRequested => self.step(events, Self::draw),
            _ => {}
        }
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.close();
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close();
    }
}
