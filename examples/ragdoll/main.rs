//! A crowd that can be knocked down.
//!
//! Space makes the character in front go limp, and gets it up again. W sends a shock wave through everyone.
//! With no display, or given the name of a PNG file, it writes a filmstrip of two falls instead.

mod filmstrip;

use std::{error::Error, sync::Arc, time::Instant};

use throng::{
    CharacterId, Crowd, GetUp, HumanBone, Playback, Stance, builtin,
    glam::{Affine3A, Vec3},
    ragdoll::{Hit, Ragdolls},
    standalone::{
        GpuOptions, Presenter, Stage,
        winit::{
            application::ApplicationHandler,
            event::{ElementState, KeyEvent, WindowEvent},
            event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
            keyboard::{KeyCode, PhysicalKey},
            window::{Window, WindowId},
        },
    },
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const WAVE_CENTER: Vec3 = Vec3::new(0.0, 0.0, -5.0);
/// In metres a second.
const WAVE_SPEED: f32 = 12.0;

fn main() -> Result {
    if let Some(path) = std::env::args().nth(1) {
        return filmstrip::write(&path);
    }
    let Ok(events) = EventLoop::new() else { return filmstrip::write("ragdoll.png") };
    events.set_control_flow(ControlFlow::Poll);
    let mut app = App { yard: Yard::new()?, presenter: None, last_frame: Instant::now(), outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

fn get_up() -> Result<GetUp> {
    let person = builtin::person();
    Ok(GetUp::new([person.clip("get_up_front")?, person.clip("get_up_back")?]))
}

/// A blow to the top of the chest.
fn shove(crowd: &Crowd, id: CharacterId, impulse: Vec3) -> Result<Hit> {
    let neck = crowd.look(id)?.rig().bone(HumanBone::Neck).ok_or("the character has no neck")?;
    Ok(Hit::new().impulse(impulse, crowd.bone_transform(id, neck)?.translation.into()))
}

struct Yard {
    crowd: Crowd,
    ragdolls: Ragdolls,
    get_up: GetUp,
    hero: CharacterId,
    /// Knocked down with Space, so it waits for Space to get up.
    hero_stays_down: bool,
    /// How far the shock wave has gone.
    wave: Option<f32>,
}

impl Yard {
    fn new() -> Result<Self> {
        let (person, mut crowd) = (builtin::person(), Crowd::new());
        let hero = crowd.spawn(&builtin::look(2), Affine3A::from_translation(Vec3::Z * 3.0))?;
        crowd.play(hero, person.clip("wave")?)?;
        for index in 0..48 {
            let place = Vec3::new((index % 8) as f32 - 3.5, 0.0, -((index / 8) as f32)) * 1.8;
            let id = crowd.spawn(&builtin::look(10 + index), Affine3A::from_translation(place))?;
            let clip = person.clip(["idle", "cheer", "idle"][index as usize % 3])?;
            crowd.play(id, Playback::new(clip).phase(index as f32 * 0.618))?;
        }
        Ok(Self { crowd, ragdolls: Ragdolls::new(), get_up: get_up()?, hero, hero_stays_down: false, wave: None })
    }

    fn toggle_hero(&mut self) -> Result {
        self.hero_stays_down = self.crowd.stance(self.hero)? != Stance::Limp;
        if self.hero_stays_down {
            let angle = self.crowd.time() as f32;
            let hit = shove(&self.crowd, self.hero, 90.0 * Vec3::new(angle.sin(), 0.0, angle.cos()))?;
            self.ragdolls.go_limp(&mut self.crowd, self.hero, hit)?;
        } else {
            self.ragdolls.get_up(&mut self.crowd, self.hero, &self.get_up)?;
        }
        Ok(())
    }

    fn advance(&mut self, seconds: f32) -> Result {
        self.crowd.advance(seconds.into())?;
        self.ragdolls.update(&mut self.crowd)?;
        let front = self.wave.map_or(0.0..0.0, |reach| reach..reach + WAVE_SPEED * seconds);
        self.wave = self.wave.map(|_| front.end).filter(|reach| *reach < 30.0);
        for id in self.crowd.ids().collect::<Vec<_>>() {
            let away = Vec3::from(self.crowd.transform(id)?.translation) - WAVE_CENTER;
            if front.contains(&away.length()) {
                let impulse = (away.normalize_or_zero() + 0.6 * Vec3::Y) * 1200.0 / (3.0 + away.length());
                let hit = shove(&self.crowd, id, impulse)?;
                self.ragdolls.go_limp(&mut self.crowd, id, hit)?;
            } else if self.ragdolls.is_at_rest(id) && !(id == self.hero && self.hero_stays_down) {
                self.ragdolls.get_up(&mut self.crowd, id, &self.get_up)?;
            }
        }
        Ok(())
    }
}

struct App {
    yard: Yard,
    presenter: Option<Presenter>,
    last_frame: Instant,
    outcome: Result,
}

impl App {
    fn frame(&mut self, events: &ActiveEventLoop) -> Result {
        let presenter = match &mut self.presenter {
            Some(presenter) => presenter,
            None => {
                let attributes = Window::default_attributes().with_title("Space: fall and get up. W: shock wave.");
                let window = Arc::new(events.create_window(attributes)?);
                self.presenter.insert(Presenter::new(window, &GpuOptions::default(), 4, true)?)
            }
        };
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.yard.advance(elapsed.as_secs_f32().min(0.1))?;
        presenter.present(&self.yard.crowd, &Stage::new(Vec3::new(0.0, 4.0, 10.0), Vec3::new(0.0, 0.5, -1.0)))?;
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Result) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let outcome = if events.exiting() { Ok(()) } else { self.frame(events) };
        self.stop_on_error(events, outcome);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the connection to the display is still there.
        self.presenter = None;
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput {
                event:
                    KeyEvent { physical_key: PhysicalKey::Code(key), state: ElementState::Pressed, repeat: false, .. },
                ..
            } => match key {
                KeyCode::Space => {
                    let outcome = self.yard.toggle_hero();
                    self.stop_on_error(events, outcome);
                }
                KeyCode::KeyW => self.yard.wave = Some(0.0),
                KeyCode::Escape => events.exit(),
                _ => {}
            },
            _ => {}
        }
    }
}
