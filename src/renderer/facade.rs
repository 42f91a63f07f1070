//! The calls that a host makes.

use std::{fmt, sync::atomic::Ordering};

use ash::vk;

use super::{
    api::{ExportedPart, Frame, Phase, Settings, Statistics, Target, ViewId},
    frame::{Plan, Recorder, Resources, describe},
    passes::{self, drawing::Drawing, upload},
    records::{NONE, VIEW_OCCLUDES},
};
use crate::{
    Error, Result,
    asset::Image,
    bake::Baker,
    crowd::{Crowd, PosedPart},
    error::ensure,
    gpu::{Borrowed, Capabilities, Device, Staging},
};

/// Mirrors one crowd on a borrowed device, and records the commands that draw it.
///
/// It never submits or waits. Each frame, call [`prepare`](Self::prepare) outside your render passes, then
/// [`draw`](Self::draw) inside them. Given another crowd, it starts over with that one.
pub struct Renderer {
    resources: Resources,
    settings: Settings,
    /// That of the frame that may be drawn.
    plan: Box<Option<Plan>>,
    statistics: Statistics,
    capture: Option<Vec<PosedPart>>,
}

impl Renderer {
    /// Builds the compute pipelines. It allocates no device memory until the first frame.
    pub fn new(device: &Device) -> Result<Self> {
        let resources = Resources::new(device.with_own_ledger())?;
        Ok(Self {
            resources,
            settings: Settings::default(),
            plan: Box::default(),
            statistics: Statistics::default(),
            capture: None,
        })
    }

    /// What it knows of its device.
    pub fn capabilities(&self) -> Capabilities {
        self.resources.device.info().capabilities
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

    /// What it takes baked assets from. Bake with it on threads of your own, and frames need not.
    pub fn baker(&self) -> Baker {
        self.resources.scene.stores.assets.baker.clone()
    }

    /// Takes baked assets from this baker from now on: one with a cache, one that was filled beforehand, or one that other
    /// renderers share.
    pub fn set_baker(&mut self, baker: &Baker) {
        self.resources.scene.stores.assets.set_baker(baker);
    }

    /// Adds a view, and builds its target's pipelines if no other view has them.
    pub fn add_view(&mut self, target: &Target) -> Result<ViewId> {
        let Resources { views, device, layouts, .. } = &mut self.resources;
        views.add(target, device, layouts)
    }

    /// Points a view at another kind of target. No asset is loaded again. A new size alone needs no call.
    pub fn set_target(&mut self, view: ViewId, target: &Target) -> Result<()> {
        let Resources { views, device, layouts, retired, .. } = &mut self.resources;
        views.set_target(view, target, device, layouts, retired)
    }

    /// Removes a view. Its pipelines go once the frames that use them have completed.
    pub fn remove_view(&mut self, view: ViewId) -> Result<()> {
        self.resources.views.remove(view, &mut self.resources.retired)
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
        self.resources.textures.borrow(Borrowed { view, layout, size })
    }

    /// Records a frame's uploads, culling, posing and skinning. After an error nothing has been recorded, nothing is
    /// lost, and the same frame number may be tried again.
    ///
    /// # Safety
    /// - `commands` is recording, outside a render pass, for the queue family that the device was borrowed with, or
    ///   for that of [`Device::with_compute_family`].
    /// - It is submitted once, or else [`abandon`](Self::abandon) is called before the next frame.
    /// - Frames are submitted in order, each after the draws of the one before: to one queue, or with semaphores between.
    /// - The GPU has really finished the frame that `frame` says is completed.
    /// - The renderer is not dropped until its last frame has completed.
    /// - A lent shadow map is as [`ShadowMap::new`](crate::ShadowMap::new) describes, until the frame completes.
    /// - A lent depth buffer is as [`DepthBuffer::new`](crate::DepthBuffer::new) describes, until then too.
    pub unsafe fn prepare(&mut self, commands: vk::CommandBuffer, crowd: &Crowd, frame: &Frame<'_>) -> Result<()> {
        *self.plan = None;
        let Resources { retired, views, device, tuner, .. } = &mut self.resources;
        let plan = describe(crowd, frame, retired.frame, &self.settings, (views, tuner), device)?;
        // SAFETY: the caller vouches for `completed`.
        unsafe { self.complete(frame.completed) };
        self.resources.follow(crowd, frame, &self.settings);
        let plan = &*self.plan.insert(self.resources.make_room(crowd, frame, &self.settings, plan)?);
        self.resources.commit(crowd, frame, plan);

        let Resources { device, scene, scratch, in_flight, retired, views, compute, layouts, textures, .. } =
            &mut self.resources;
        let slot = &mut in_flight[plan.in_flight];
        // Any history gives the same picture. With none, everything is drawn early.
        let histories = views.take_new_histories().map(|history| (history, 0));
        let pasts = (plan.uniforms.pose_count == 2
            && plan.uniforms.row_count > 0
            && std::mem::take(&mut scratch.has_new_pasts))
        .then(|| (scratch.pasts.raw(), NONE));
        // SAFETY: the buffer is recording outside a render pass, no frame in flight uses this slot, and `make_room`
        // has sized every buffer for the plan.
        unsafe {
            slot.describe(device, layouts, frame, plan);
            slot.timer.reset(device, commands, self.settings.timestamps);
            let mut recorder = Recorder::new(
                device,
                commands,
                (&slot.timer, &slot.dispatches),
                (compute, layouts),
                [textures.set, slot.set],
                (plan, device.preparing_stages()),
            );
            let staging = Staging::new(slot.staging.raw(), slot.staging.bytes());
            let sources = upload::Sources { crowd, scene, textures, retired, staging };
            upload::record(&mut recorder, plan, sources, histories.chain(pasts));
            passes::record(&mut recorder, plan, *slot.counters.raw, NONE);
        }
        Ok(())
    }

    /// Tests a view's characters against its [`DepthBuffer`](crate::DepthBuffer), and gets ready those that its late phase must draw.
    ///
    /// It overwrites what [`prepare`](Self::prepare) does.
    ///
    /// # Safety
    /// - `commands` is recording, outside a render pass, and runs once, after the view's opaque phase and before its
    ///   late one.
    /// - The depth buffer holds the camera's viewport, has the target's samples, is in its layout, and is visible to
    ///   compute shaders.
    pub unsafe fn cull_hidden(&self, commands: vk::CommandBuffer, view: ViewId) -> Result<()> {
        let (Drawing { device, plan, in_flight: slot, index, sets, .. }, lends_depth) = self.drawing(commands, view)?;
        ensure!(lends_depth, "view", "the frame was not lent its depth buffer");
        let culled = slot.culled_views.fetch_or(1 << index, Ordering::Relaxed);
        ensure!(culled >> index & 1 == 0, "view", "it has been culled already in this frame");
        if plan.uniforms.views[index].flags & VIEW_OCCLUDES != 0 {
            let pipelines = (&self.resources.compute, &self.resources.layouts);
            // SAFETY: the buffer is recording outside a render pass, after the `prepare` that made this plan.
            let mut recorder = unsafe {
                Recorder::new(
                    device,
                    commands,
                    (&slot.timer, &slot.dispatches),
                    pipelines,
                    sets,
                    (plan, !vk::PipelineStageFlags2::empty()),
                )
            };
            passes::record(&mut recorder, plan, *slot.counters.raw, index as u32);
        }
        Ok(())
    }

    /// Draws one phase of a view of the frame last prepared.
    ///
    /// It overwrites the graphics pipeline, descriptor sets 0 and 1, push constants, the index buffer, vertex buffers
    /// 0 and 1, the viewport, the scissor, the cull mode and the front face.
    ///
    /// # Safety
    /// - `commands` is recording, inside a render pass that matches the view's [`Target`], with multiview exactly if
    ///   that is stereo, and whose render area holds the camera's viewport.
    /// - It runs after the frame's `prepare`, and before the next frame's.
    /// - For a colour target, the frame's shadow map is in its layout, and visible to fragment shaders.
    pub unsafe fn draw(&self, commands: vk::CommandBuffer, view: ViewId, phase: Phase) -> Result<()> {
        let (drawing, lends_depth) = self.drawing(commands, view)?;
        let is_culled = drawing.in_flight.culled_views.load(Ordering::Relaxed) >> drawing.index & 1 == 1;
        let is_ready = phase == Phase::Opaque || !lends_depth || is_culled;
        ensure!(is_ready, "view", "it lent its depth, so `cull_hidden` must come before its {phase:?} phase");
        // SAFETY: the caller's promise is the same.
        unsafe { drawing.draw(phase) };
        Ok(())
    }

    /// Binds a view's descriptor sets, viewport and scissor, and pushes its index as the first constant.
    ///
    /// A host's pipeline with [`pipeline_layout`](Self::pipeline_layout) can then include `shaders/lighting.glsl`, and
    /// light its own geometry as the crowd is lit.
    ///
    /// # Safety
    /// As for [`draw`](Self::draw).
    pub unsafe fn bind(&self, commands: vk::CommandBuffer, view: ViewId) -> Result<()> {
        let (drawing, _) = self.drawing(commands, view)?;
        // SAFETY: the caller's promise is the same.
        unsafe { drawing.bind() };
        Ok(())
    }

    /// The layout of every pipeline. It has 128 bytes of push constants for the vertex, fragment and compute stages.
    pub fn pipeline_layout(&self) -> vk::PipelineLayout {
        *self.resources.layouts.pipeline
    }

    /// The layouts of sets 0 and 1, for [`Shader::with_layout`](crate::Shader::with_layout).
    pub fn descriptor_set_layouts(&self) -> [vk::DescriptorSetLayout; 2] {
        [*self.resources.textures.layout, *self.resources.layouts.frame]
    }

    /// Says that the frame last prepared will never be submitted. Its uploads are recorded again by the next one,
    /// whose motion vectors are zero.
    ///
    /// # Safety
    /// None of that frame's commands has been or will be submitted.
    pub unsafe fn abandon(&mut self) {
        let Resources { in_flight, retired, views, scene, scratch, textures, .. } = &mut self.resources;
        if let Some(slot) = in_flight.iter_mut().find(|slot| slot.frame == Some(retired.frame)) {
            (slot.frame, slot.capture, *self.plan) = (None, None, None);
            views.forget_motion();
            // The frame may have been the one to clear them.
            scratch.has_new_pasts = true;
            scene.abandon_last_frame(retired);
            textures.abandon_last_frame();
        }
    }

    /// Reads the results of the frames up to `frame`, and frees what only they used. `prepare` does this too, so
    /// call it only to get results without starting another frame.
    ///
    /// # Safety
    /// The GPU has finished that frame and all before it.
    pub unsafe fn complete(&mut self, frame: u64) {
        let Resources { device, in_flight, retired, textures, tuner, .. } = &mut self.resources;
        while let Some(slot) = in_flight
            .iter_mut()
            .filter(|slot| slot.frame.is_some_and(|number| number <= frame))
            .min_by_key(|slot| slot.frame)
        {
            // SAFETY: the caller says that it has completed, and an abandoned frame holds no slot.
            self.capture = unsafe { slot.finish(device, &mut self.statistics) }.or(self.capture.take());
            if let Some(sizes) = slot.raster_sizes.filter(|_| self.settings.small_triangle_size.is_none()) {
                tuner.learn(sizes, &self.statistics);
            }
        }
        self.plan.take_if(|plan| in_flight[plan.in_flight].frame.is_none());
        retired.release(frame);
        textures.release(frame);
    }

    /// The counts and timings of the newest frame that has completed.
    pub fn statistics(&self) -> Option<&Statistics> {
        (self.statistics.frame > 0).then_some(&self.statistics)
    }

    /// The result of the newest completed [`Frame::capture`], once. Hidden parts are left out.
    pub fn take_capture(&mut self) -> Option<Vec<PosedPart>> {
        self.capture.take()
    }

    /// The parts of the characters that the frame last prepared was to [export](Frame::export), in that order. Hidden
    /// parts are left out, and so is a character that waits for its first look to stream in.
    ///
    /// Put a barrier from compute shaders' writes before you read them, and have the next `prepare` wait for your reads.
    pub fn exported(&self) -> &[ExportedPart] {
        (*self.plan).as_ref().map_or(&[], |plan| &plan.exports.parts)
    }

    /// The bytes of device memory that it holds, by purpose.
    pub fn memory(&self) -> Vec<(&'static str, u64)> {
        self.resources
            .device
            .ledger()
            .iter()
            .map(|(&purpose, &bytes)| (purpose, bytes))
            .filter(|(_, bytes)| *bytes > 0)
            .collect()
    }

    /// Also says whether the view lent its depth.
    fn drawing(&self, commands: vk::CommandBuffer, view: ViewId) -> Result<(Drawing<'_>, bool)> {
        let Resources { device, views, in_flight, layouts, textures, .. } = &self.resources;
        let found = (*self.plan).as_ref().and_then(|plan| {
            let index = views.place_in(plan, view)?;
            Some((plan, index, plan.views[index].as_ref()?))
        });
        let (plan, index, planned) =
            found.ok_or_else(|| Error::invalid("view", "it is not among those of a frame that is prepared"))?;
        let (in_flight, target) = (&in_flight[plan.in_flight], views.target(view)?);
        let (pipelines, layout, sets) = (views.pipelines(target), *layouts.pipeline, [textures.set, in_flight.set]);
        let drawing = Drawing {
            device,
            commands,
            plan,
            in_flight,
            index,
            camera: &planned.camera,
            target,
            pipelines,
            layout,
            sets,
        };
        Ok((drawing, planned.lends_depth))
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer")
            .field("settings", &self.settings)
            .field("views", &self.resources.views.ids())
            .finish_non_exhaustive()
    }
}
