//! Draws a [`Crowd`](crate::Crowd) into a host's command buffers. [`passes`] lists the frame.

mod camera;
mod draw;
mod frame;
mod in_flight;
mod lighting;
mod local_light;
mod mirror;
mod motion;
mod occlusion;
mod passes;
mod pipelines;
mod prepare;
mod recorder;
mod records;
mod scratch;
mod settings;
mod shader;
mod slice;
mod spirv;
mod statistics;
mod stream;
mod target;

use std::{
    collections::HashMap,
    fmt,
    sync::atomic::{AtomicU64, Ordering},
};

use ash::vk;
pub use camera::Camera;
pub use draw::Phase;
pub use frame::Frame;
pub use lighting::{Lighting, ShadowMap};
pub use local_light::LocalLight;
pub use occlusion::DepthBuffer;
pub use settings::{DebugView, Settings};
pub use shader::Shader;
#[cfg(feature = "shaderc")]
pub use shader::ShaderFile;
pub use statistics::Statistics;
pub use target::Target;

use self::{draw::PreparedView, in_flight::InFlight, mirror::Mirror, pipelines::Layouts, scratch::Scratch};
use crate::{
    Error, Result,
    asset::Image,
    crowd::PosedPart,
    gpu::{Borrowed, Device, Growable, MemoryLocation, Owned, Retired, Textures},
};

/// A camera or a shadow cascade that lasts from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewId(u64);

struct View {
    target: Target,
    /// What occlusion last found hidden.
    history: Growable,
    has_new_history: bool,
    /// The number of the last frame that it was in, and its camera then.
    last_seen: Option<(u64, Camera)>,
}

/// Mirrors one crowd on a borrowed device, and records the commands that draw it.
///
/// It never submits or waits. Each frame, call [`prepare`](Self::prepare) outside your render passes, then
/// [`draw`](Self::draw) inside them. Given another crowd, it starts over with that one.
pub struct Renderer {
    device: Device,
    settings: Settings,
    mirror: Mirror,
    scratch: Scratch,
    in_flight: Vec<InFlight>,
    retired: Retired,
    views: HashMap<ViewId, View>,
    pipelines: HashMap<Target, Vec<Owned<vk::Pipeline>>>,
    /// `None` for a pass that the device cannot run.
    compute_pipelines: Vec<Option<Owned<vk::Pipeline>>>,
    layouts: Layouts,
    textures: Textures,
    /// The slot of the frame that may be drawn, and then what `draw` needs to know of it.
    current: Option<usize>,
    prepared: Vec<PreparedView>,
    uniforms: Box<records::Frame>,
    has_per_part_draws: bool,
    last_motion: Option<motion::Moment>,
    statistics: Statistics,
    capture: Option<Vec<PosedPart>>,
}

impl Renderer {
    /// Builds the compute pipelines. It allocates no device memory until the first frame.
    pub fn new(device: &Device) -> Result<Self> {
        let device = device.with_own_ledger();
        let textures = Textures::new(&device)?;
        let layouts = Layouts::new(&device, *textures.layout)?;
        let build = |pass: &passes::Pass| {
            let can_run = pass.atomics_64.is_none_or(|needed| needed == device.info().features.atomics_64);
            can_run.then(|| layouts.compute(&device, &pass.name.to_string_lossy(), pass.spirv)).transpose()
        };
        Ok(Self {
            compute_pipelines: passes::PASSES.iter().map(build).collect::<Result<_>>()?,
            device,
            settings: Settings::default(),
            mirror: Mirror::new(),
            scratch: Scratch::new(),
            in_flight: Vec::new(),
            retired: Retired::default(),
            views: HashMap::new(),
            pipelines: HashMap::new(),
            layouts,
            textures,
            current: None,
            prepared: Vec::new(),
            uniforms: Box::default(),
            has_per_part_draws: false,
            last_motion: None,
            statistics: Statistics::default(),
            capture: None,
        })
    }

    /// The settings in force.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Changes the settings from the next frame on.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        self.settings = settings;
        Ok(())
    }

    /// Adds a view, and builds its target's pipelines if no other view has them.
    pub fn add_view(&mut self, target: &Target) -> Result<ViewId> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        self.build_pipelines(target)?;
        let id = ViewId(NEXT.fetch_add(1, Ordering::Relaxed));
        let history = Growable::new("occlusion", MemoryLocation::Device);
        self.views.insert(id, View { target: target.clone(), history, has_new_history: false, last_seen: None });
        Ok(id)
    }

    /// Points a view at another kind of target. No asset is loaded again. A new size alone needs no call.
    pub fn set_target(&mut self, view: ViewId, target: &Target) -> Result<()> {
        self.target(view)?;
        self.build_pipelines(target)?;
        self.views.entry(view).and_modify(|view| view.target = target.clone());
        self.forget_view(view);
        Ok(())
    }

    /// Removes a view. Its pipelines go once the frames that use them have completed.
    pub fn remove_view(&mut self, view: ViewId) -> Result<()> {
        self.retired.push(self.views.remove(&view).ok_or(Error::StaleHandle("view"))?.history);
        self.forget_view(view);
        Ok(())
    }

    /// Makes an image that stands for one of yours, to use in any material. Other renderers draw it grey.
    ///
    /// It is read as its format says, so a colour needs an `_SRGB` or float one. `size` is that of the view's
    /// first level, and helps to choose among its mipmaps.
    ///
    /// # Safety
    /// `view` is a 2D view of the device's that can be sampled with linear filtering. It is in `layout`, and visible to
    /// compute and fragment shaders, whenever a frame that draws it runs. It lives until those frames have completed.
    pub unsafe fn borrow_image(&mut self, view: vk::ImageView, layout: vk::ImageLayout, size: [u32; 2]) -> Image {
        self.textures.borrow(Borrowed { view, layout, size })
    }

    /// Says that the frame last prepared will never be submitted. Its uploads are recorded again by the next one,
    /// whose motion vectors are zero.
    ///
    /// # Safety
    /// None of that frame's commands has been or will be submitted.
    pub unsafe fn abandon(&mut self) {
        if let Some(slot) = self.in_flight.iter_mut().find(|slot| slot.frame == Some(self.retired.frame)) {
            (slot.frame, slot.capture, self.current) = (None, None, None);
            self.last_motion = None;
            self.mirror.mark_all();
            self.textures.abandon_last_frame();
        }
    }

    /// Reads the results of the frames up to `frame`, and frees what only they used. `prepare` does this too, so
    /// call it only to get results without starting another frame.
    ///
    /// # Safety
    /// The GPU has finished that frame and all before it.
    pub unsafe fn complete(&mut self, frame: u64) {
        let is_done = |slot: &&mut InFlight| slot.frame.is_some_and(|number| number <= frame);
        while let Some(slot) = self.in_flight.iter_mut().filter(is_done).min_by_key(|slot| slot.frame) {
            // SAFETY: the caller says that it has completed, and an abandoned frame holds no slot.
            self.capture = unsafe { slot.finish(&self.device, &mut self.statistics) }.or(self.capture.take());
        }
        self.current = self.current.filter(|&slot| self.in_flight[slot].frame.is_some());
        self.retired.release(frame);
        self.textures.release(frame);
    }

    /// The counts and timings of the newest frame that has completed.
    pub fn statistics(&self) -> Option<&Statistics> {
        (self.statistics.frame > 0).then_some(&self.statistics)
    }

    /// The result of the newest completed [`Frame::capture`], once. Hidden parts are left out.
    pub fn take_capture(&mut self) -> Option<Vec<PosedPart>> {
        self.capture.take()
    }

    /// The bytes of device memory that it holds, by purpose.
    pub fn memory(&self) -> Vec<(&'static str, u64)> {
        self.device.ledger().iter().map(|(&purpose, &bytes)| (purpose, bytes)).filter(|(_, bytes)| *bytes > 0).collect()
    }

    fn target(&self, view: ViewId) -> Result<&Target> {
        self.views.get(&view).map(|view| &view.target).ok_or(Error::StaleHandle("view"))
    }

    fn build_pipelines(&mut self, target: &Target) -> Result<()> {
        if !self.pipelines.contains_key(target) {
            self.pipelines.insert(target.clone(), self.layouts.graphics(&self.device, target)?);
        }
        Ok(())
    }

    /// The view must be prepared again before it is drawn.
    fn forget_view(&mut self, view: ViewId) {
        self.prepared
            .iter_mut()
            .filter(|prepared| prepared.id == view)
            .for_each(|prepared| prepared.id = ViewId(u64::MAX));
        let unused = self.pipelines.extract_if(|target, _| self.views.values().all(|view| view.target != *target));
        unused.for_each(|(_, pipelines)| self.retired.push(pipelines));
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer")
            .field("settings", &self.settings)
            .field("views", &self.views.keys())
            .finish_non_exhaustive()
    }
}
