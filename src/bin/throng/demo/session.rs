//! The demo's state, and what its keys and buttons do. A failure becomes a notice, and the demo goes on.

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use throng::{
    CharacterId, Color, DebugView, Look, NamedColor, Outfit, Settings,
    ash::vk::PhysicalDeviceType,
    builtin,
    glam::{Vec2, Vec3},
    standalone::{Offscreen, Presenter},
};

use super::{
    camera::Camera,
    meter::Meter,
    opening::{Opening, Source},
    sizing,
};
use crate::{
    error::Result,
    options::{Antialiasing, WorldOptions},
    output,
    world::World,
};

pub const MOST_CHARACTERS: usize = 100_000;
/// Each with its label, and the key to its colours.
pub const DEBUG_VIEWS: [(DebugView, &str, &str); 4] = [
    (DebugView::Off, "Colours", ""),
    (DebugView::DetailLevel, "Detail level", "Red is full detail, blue coarse, pink an impostor."),
    (DebugView::ShellCount, "Shell count", "Grey is bare, blue one shell, red 64."),
    (DebugView::Region, "Region", "A colour for each region of an outfit."),
];
/// After a longer frame the world runs slow, so that catching up does not make the next one longer still.
const LONGEST_FRAME_SECONDS: f64 = 0.25;

pub enum Action {
    SetCount(usize),
    ScaleCount(f32),
    SetSettings(Settings),
    SetAntialiasing(Antialiasing),
    NextDebugView,
    Compare,
    /// At this pixel.
    Select(Vec2),
    Dress(Look),
    DressAtRandom,
    KnockOver,
    Open(Source),
    SaveScene,
    SaveScreenshot,
    SwitchCamera,
    TogglePanel,
    TogglePause,
}

pub struct Notice {
    pub text: String,
    pub is_error: bool,
    pub since: Instant,
}

pub struct Session {
    pub presenter: Presenter,
    pub world: World,
    pub camera: Camera,
    pub meter: Meter,
    /// To be done before the next layout.
    pub actions: Vec<Action>,
    pub selected: Option<CharacterId>,
    pub notice: Option<Notice>,
    pub opening: Option<Opening>,
    pub antialiasing: Antialiasing,
    pub is_paused: bool,
    pub shows_panel: bool,
    /// Whether the comparison is out of date. The panel asks for it once the user has let go.
    pub wants_comparison: bool,
    options: WorldOptions,
    /// The size that the user asked for, if any.
    chosen_count: Option<usize>,
    outlined: Option<CharacterId>,
    looks_dealt: u64,
    last_frame: Instant,
}

impl Session {
    pub fn new(presenter: Presenter, world: World, options: &WorldOptions) -> Result<Self> {
        let mut session = Self {
            presenter,
            world,
            camera: Camera::default(),
            meter: Meter::default(),
            actions: Vec::new(),
            selected: None,
            notice: None,
            opening: None,
            antialiasing: Antialiasing::Samples(1),
            is_paused: false,
            shows_panel: true,
            wants_comparison: true,
            options: options.clone(),
            chosen_count: options.count,
            outlined: None,
            looks_dealt: 0,
            last_frame: Instant::now(),
        };
        session.presenter.offscreen_mut().resize(options.size)?;
        session.presenter.offscreen_mut().set_settings(options.settings())?;
        session.presenter.offscreen_mut().set_baker(&options.dress.loading.baking.baker());
        // Antialiasing is a large part of a software driver's frame.
        if options.msaa.is_some() || options.taa || session.presenter.gpu().info().kind != PhysicalDeviceType::CPU {
            session.set_antialiasing(options.antialiasing(Antialiasing::FOR_REAL_TIME))?;
        }
        make_ready(&mut session.world, session.presenter.offscreen_mut())?;
        session.last_frame = Instant::now();
        Ok(session)
    }

    /// Does what was asked, and moves the camera and the crowd on.
    pub fn update(&mut self) {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let seconds = elapsed.as_secs_f64().min(LONGEST_FRAME_SECONDS);
        self.perform_actions();
        if let Some(opening) = self.opening.take_if(|opening| opening.is_finished()) {
            self.attempt(|session| session.adopt(opening));
        }
        self.outline_selected();
        self.camera.advance(&mut self.world.stage, seconds as f32);
        if !self.is_paused {
            self.attempt(|session| session.world.set_time(session.world.crowd.time() + seconds));
        }
    }

    pub fn perform_actions(&mut self) {
        for action in std::mem::take(&mut self.actions) {
            self.attempt(|session| session.perform(action));
        }
    }

    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = work(self) {
            self.announce(error.to_string(), true);
        }
    }

    fn announce(&mut self, text: String, is_error: bool) {
        let text = output::printable(&output::in_flags(text));
        let is_repeat = |last: &Notice| is_error && last.text == text && last.since.elapsed().as_secs() < 1;
        if !self.notice.as_ref().is_some_and(is_repeat) {
            output::note(format_args!("{}{text}", if is_error { "error: " } else { "" }));
        }
        self.notice = Some(Notice { text, is_error, since: Instant::now() });
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        let selected = self.selected.ok_or("click a character first");
        match action {
            Action::SetCount(count) => self.set_count(count)?,
            Action::ScaleCount(factor) => {
                let count = self.world.crowd.len();
                self.set_count(((count as f32 * factor) as usize).clamp(1, MOST_CHARACTERS.max(count)))?;
            }
            Action::SetSettings(settings) => {
                self.presenter.offscreen_mut().set_settings(settings)?;
                self.wants_comparison = true;
            }
            Action::SetAntialiasing(choice) => self.set_antialiasing(choice)?,
            Action::NextDebugView => {
                let mut settings = self.presenter.offscreen().renderer().settings();
                let now = DEBUG_VIEWS.iter().position(|(view, ..)| *view == settings.debug_view).unwrap_or(0);
                settings.debug_view = DEBUG_VIEWS[(now + 1) % DEBUG_VIEWS.len()].0;
                self.presenter.offscreen_mut().set_settings(settings)?;
            }
            Action::Compare => {
                let both = self.meter.compare(self.presenter.offscreen_mut(), &mut self.world)?;
                let (batched, per_part) = (both.batched.gpu.draw_calls, both.per_part.gpu.draw_calls);
                output::note(format_args!("Draw calls: {batched} batched, {per_part} part by part"));
            }
            Action::Select(pixel) => self.selected = self.pick(pixel)?,
            Action::Dress(look) => self.world.crowd.set_look(selected?, &look)?,
            Action::DressAtRandom => {
                self.looks_dealt += 1;
                let look = random_look(self.world.crowd.look(selected?)?, self.looks_dealt)?;
                self.world.crowd.set_look(selected?, &look)?;
            }
            Action::KnockOver => {
                let away = Vec3::from(self.world.crowd.transform(selected?)?.translation) - self.world.stage.eye;
                if !crate::falling::can_fall(self.world.crowd.look(selected?)?) {
                    return Err("it has no skin to fit a ragdoll to".into());
                }
                self.world.knock_over(selected?, away.with_y(0.0).normalize_or(Vec3::NEG_Z))?;
            }
            // One that is still loading is left to finish unseen.
            Action::Open(source) => {
                let baker = self.presenter.offscreen().renderer().baker();
                self.opening = Some(Opening::start(source, &self.options, self.chosen_count, baker)?);
            }
            Action::SaveScene => {
                // A scene's paths are relative to its folder, so it is saved beside the one that was opened.
                let scene = self.world.to_scene()?;
                let path = unused_path(&scene.folder, "toml")?;
                scene.save(&path)?;
                self.announce(format!("Saved {}", path.display()), false);
            }
            Action::SaveScreenshot => {
                let path = unused_path(Path::new(""), "png")?;
                let (crowd, stage) = self.world.ready(self.presenter.offscreen_mut())?;
                self.presenter.offscreen_mut().render(crowd, stage)?.save_png(&path)?;
                self.announce(format!("Saved {}", path.display()), false);
            }
            Action::SwitchCamera => self.camera.flies = !self.camera.flies,
            Action::TogglePanel => self.shows_panel = !self.shows_panel,
            Action::TogglePause => self.is_paused = !self.is_paused,
        }
        Ok(())
    }

    fn pick(&mut self, pixel: Vec2) -> Result<Option<CharacterId>> {
        let (is_steered, offscreen) = (self.world.is_steered(), self.presenter.offscreen_mut());
        let (crowd, stage) = self.world.ready(offscreen)?;
        if is_steered {
            return Ok(offscreen.ids(crowd, stage)?.at([pixel.x as u32, pixel.y as u32]).map(|(id, _)| id));
        }
        let (origin, direction) = stage.camera(offscreen.size()).ray(pixel + 0.5);
        Ok(crowd.raycast(origin, direction)?.map(|hit| hit.character))
    }

    /// A character that has gone needs no change.
    fn outline_selected(&mut self) {
        if self.outlined != self.selected {
            let old = std::mem::replace(&mut self.outlined, self.selected);
            for (id, color) in [(old, None), (self.selected, Some(Color::hex(0xffd24a)))] {
                let _ = id.map(|id| self.world.crowd.set_outline(id, color));
            }
        }
    }

    fn set_count(&mut self, count: usize) -> Result<()> {
        let before = self.world.crowd.len();
        (self.selected, self.wants_comparison) = (None, true);
        self.world.set_count(count)?;
        if let Err(error) = self.world.draw(self.presenter.offscreen_mut()) {
            self.world.set_count(before)?;
            return Err(format!("{count} characters: {error}").into());
        }
        self.chosen_count = Some(count);
        Ok(())
    }

    fn set_antialiasing(&mut self, choice: Antialiasing) -> Result<()> {
        if choice != self.antialiasing {
            let mut offscreen = choice.offscreen(self.presenter.gpu(), self.presenter.offscreen().size(), false)?;
            offscreen.set_settings(self.presenter.offscreen().renderer().settings())?;
            offscreen.set_baker(&self.presenter.offscreen().renderer().baker());
            *self.presenter.offscreen_mut() = offscreen;
            // The new renderer numbers its frames from the start.
            (self.antialiasing, self.meter, self.wants_comparison) = (choice, Meter::default(), true);
        }
        Ok(())
    }

    fn adopt(&mut self, opening: Opening) -> Result<()> {
        let name = opening.name.clone();
        let (mut world, _baked) = opening.finish()?;
        make_ready(&mut world, self.presenter.offscreen_mut()).map_err(|error| format!("{name}: {error}"))?;
        self.announce(format!("Opened {name}: a crowd of {}", world.crowd.len()), false);
        (self.world, self.selected, self.wants_comparison) = (world, None, true);
        Ok(())
    }
}

/// Sizes a crowd whose size nobody has chosen, and makes sure that the device can draw it.
fn make_ready(world: &mut World, offscreen: &mut Offscreen) -> Result<()> {
    if world.options().count.is_none() && world.options().scene_file().is_none() && world.crowd.len() > 1 {
        sizing::fit(world, offscreen)?;
    }
    offscreen.cut();
    world.draw(offscreen)
}

fn unused_path(folder: &Path, extension: &str) -> Result<PathBuf> {
    let mut paths = (1..100_000).map(|number| folder.join(format!("throng-{number}.{extension}")));
    paths.find(|path| path.symlink_metadata().is_err()).ok_or_else(|| "there is no free name to save under".into())
}

/// New clothes for a built-in person, an outfit for any other humanoid, and a tint for the rest.
fn random_look(look: &Look, seed: u64) -> Result<Look> {
    // Far from the seeds that the crowd already wears.
    let (mut look, seed) = (look.clone(), seed + (1 << 32));
    if look.skeleton() == builtin::person().skeleton() {
        look = builtin::look(seed);
    } else if look.rig().is_humanoid() {
        look.set_outfit(Some(Outfit::from_seed(seed)))?;
    } else {
        look.set_tint(NamedColor::CLOTH[seed as usize % NamedColor::CLOTH.len()].color())?;
    }
    Ok(look)
}
