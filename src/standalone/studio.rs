//! Prepares and records one frame: the crowd, the scenery, their shadows and the backdrop.

use ash::vk;
use glam::{Affine3A, Vec3, Vec3Swizzles};

use super::{
    Backdrop, Gpu, Stage,
    backdrop::OutdoorDraws,
    canvas::{Canvas, Finish},
    painter::{Painter, Role},
    resources::Use,
    scale::{Lens, Scale},
    scenery::Scenery,
    shadows::{self, CASCADES, Shadows},
    targets::{Draws, Output},
};
use crate::{Camera, CharacterId, Color, Crowd, Frame, Phase, Renderer, Result, ShadowMap, ViewId};

/// Past this many times a character's height, a cascade's texels are too coarse to hold its shadow.
const LONGEST_CASCADES: f32 = 120.0;
/// Far shadows start at this share of the cascades' distance, which is before those begin to fade.
const FAR_SHADOW_START: f32 = 0.65;

/// All that outlasts a frame, but for the pictures.
pub(super) struct Studio {
    pub painter: Painter,
    scenery: Option<Scenery>,
    shadows: Option<Shadows>,
    scale: Scale,
    pub transforms: Option<(vk::DeviceAddress, usize)>,
}

/// One frame to draw.
#[derive(Clone, Copy)]
pub(super) struct Shot<'a> {
    pub number: u64,
    pub crowd: &'a Crowd,
    pub stage: &'a Stage,
    pub capture: Option<CharacterId>,
    pub is_settling: bool,
}

/// A renderer with its view of the picture, and then of each cascade.
type Cast<'a> = (&'a Renderer, &'a [(ViewId, Camera)]);

struct Subjects<'a> {
    gpu: &'a Gpu,
    outdoors: Option<OutdoorDraws>,
    crowd: Cast<'a>,
    scenery: Option<Cast<'a>>,
}

impl Studio {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (scenery, shadows, scale, transforms) = Default::default();
        Ok(Self { painter: Painter::new(gpu)?, scenery, shadows, scale, transforms })
    }

    fn renderers(&mut self) -> impl Iterator<Item = &mut Renderer> {
        self.scenery.iter_mut().map(|scenery| &mut scenery.painter.renderer).chain([&mut self.painter.renderer])
    }

    pub fn memory_bytes(&self) -> u64 {
        let painters = self.scenery.iter().map(|scenery| &scenery.painter).chain([&self.painter]);
        let of_renderers: u64 = painters.flat_map(|painter| painter.renderer.memory()).map(|(_, bytes)| bytes).sum();
        of_renderers + self.shadows.as_ref().map_or(0, |shadows| shadows.resources.bytes)
    }

    /// # Safety
    /// As for [`Renderer::complete`].
    pub unsafe fn complete(&mut self, frame: u64) {
        // SAFETY: the caller's promise is the same.
        self.renderers().for_each(|renderer| unsafe { renderer.complete(frame) });
    }

    /// Records a whole frame, and then calls `submit`. If anything fails, the frame is abandoned.
    ///
    /// # Safety
    /// `commands` is recording outside a pass. `submit` submits it to the one queue, or fails without having done so.
    pub unsafe fn shoot(
        &mut self,
        commands: vk::CommandBuffer,
        canvas: &mut Canvas,
        shot @ Shot { crowd, stage, .. }: Shot<'_>,
        submit: impl FnOnce(&Canvas) -> Result<()>,
    ) -> Result<()> {
        let (gpu, format, unit) =
            (canvas.pipelines.gpu.clone(), canvas.targets.format, self.scale.character_height(crowd));
        let (is_lit, is_outdoors) = (format.output != Some(Output::Ids), stage.backdrop == Backdrop::Outdoors);
        let middle = stage.camera(canvas.targets.size).with_jitter(canvas.jitter());
        let background = if let Backdrop::Flat(color) = stage.backdrop { color } else { Color::BLACK };
        // Its pass makes every pixel opaque.
        let has_occlusion = is_lit
            && stage.ambient_occlusion > 0.0
            && background.to_linear()[3] == 1.0
            && canvas.allow_ambient_occlusion()?;
        let (cascade_distance, far_shadow_start) =
            if is_lit { shadow_distances(crowd, stage, unit) } else { (None, None) };
        let cascades =
            cascade_distance.map(|distance| shadows::cascades(&middle, stage.lighting.sun_direction, distance));
        if cascades.is_some() && self.shadows.is_none() {
            self.shadows = Some(Shadows::new(&gpu)?);
        }
        if !stage.scenery.is_empty() && self.scenery.is_none() {
            self.scenery = Some(Scenery::new(&gpu)?);
        }
        self.scenery.iter_mut().try_for_each(|scenery| scenery.follow(&stage.scenery, &self.painter.renderer))?;
        let views_of = |painter: &mut Painter, is_scenery: bool| {
            let camera = if format.eyes > 1 { both_eyes(middle, stage.eye_separation, canvas) } else { middle };
            let mut views = [(painter.view(Role::Picture { format, is_scenery })?, camera); 1 + CASCADES];
            for (number, &cascade) in cascades.iter().flatten().enumerate() {
                views[1 + number] = (painter.view(Role::Cascade(number))?, cascade);
            }
            Result::Ok(views)
        };
        let used = ..1 + cascades.map_or(0, |cascades| cascades.len());
        let views = &views_of(&mut self.painter, false)?[used];
        let scenery_views = self.scenery.as_mut().map(|scenery| views_of(&mut scenery.painter, true)).transpose()?;
        let builder = (&mut canvas.pipelines, &self.painter.renderer, format);
        let outdoors = is_outdoors.then(|| canvas.outdoors.plan(builder, stage, crowd.ground(), unit)).transpose()?;

        let shadows = self.shadows.as_ref().zip(cascades.as_ref());
        let map = shadows.map(|(shadows, cascades)| ShadowMap::new(shadows.map.view, Use::SAMPLED.2, cascades));
        let map = map.map(|map| if stage.soft_shadows { map.soft() } else { map });
        let depth = canvas.targets.depth_buffer(views[0].0);
        let mut frame = lit_frame(shot, views, map, has_occlusion).occlusion(depth.as_slice());
        frame = far_shadow_start.into_iter().fold(frame, Frame::far_shadows);
        frame = shot.capture.into_iter().fold(frame, Frame::capture);
        let (lens, ambient_occlusion) =
            (Lens::of(&middle, unit), if has_occlusion { stage.ambient_occlusion } else { 0.0 });
        let finish = Finish { background, lens, ambient_occlusion, is_settling: shot.is_settling };
        // SAFETY: each renderer's frame is submitted in order or else abandoned, and the passes match the views' targets.
        // Whoever set the transforms has vouched for them.
        unsafe {
            frame = self.transforms.into_iter().fold(frame, |frame, (address, count)| frame.transforms(address, count));
            self.painter.renderer.prepare(commands, crowd, &frame)?;
            let mut scenery = self.scenery.as_mut().zip(scenery_views.as_ref().map(|views| &views[used]));
            let prepared = scenery.as_mut().map_or(Ok(()), |(Scenery { painter, crowd, .. }, views)| {
                painter.renderer.prepare(commands, crowd, &lit_frame(shot, views, map, has_occlusion))
            });
            prepared.inspect_err(|_| self.painter.renderer.abandon())?;
            let scenery = scenery.map(|(scenery, views)| (&scenery.painter.renderer, views));
            let subjects = Subjects { gpu: &gpu, outdoors, crowd: (&self.painter.renderer, views), scenery };
            let cast = |cascade: usize| subjects.draw(commands, 1 + cascade, Phase::Opaque);
            let recorded = shadows.map_or(Ok(()), |(shadows, _)| shadows.record(commands, cast));
            let submitted =
                recorded.and_then(|()| canvas.record(commands, finish, &subjects)).and_then(|()| submit(canvas));
            submitted.inspect_err(|_| self.renderers().for_each(|renderer| renderer.abandon()))
        }
    }
}

/// Its renderer is told apart from this which frames have completed.
fn lit_frame<'a>(
    shot: Shot<'a>,
    views: &'a [(ViewId, Camera)],
    map: Option<ShadowMap<'a>>,
    has_occlusion: bool,
) -> Frame<'a> {
    let (stage, mut lighting) = (shot.stage, shot.stage.lighting);
    lighting.ambient_in_alpha = has_occlusion;
    let frame = Frame::new(shot.number, 0, views).lighting(lighting).local_lights(&stage.lamps).wind(stage.wind);
    stage.environment.iter().fold(map.into_iter().fold(frame, Frame::shadow_map), Frame::environment)
}

/// How far the cascades reach, and where the far shadows start.
fn shadow_distances(crowd: &Crowd, stage: &Stage, unit: f32) -> (Option<f32>, Option<f32>) {
    let Some(distance) = stage.shadow_distance else { return (None, None) };
    if stage.backdrop != Backdrop::Outdoors {
        return (Some(distance), None);
    }
    // Scenery is large enough for any cascade.
    let reach = if stage.scenery.is_empty() { distance.min(LONGEST_CASCADES * unit) } else { distance };
    let height = stage.eye.y - crowd.ground().map_or(0.0, |ground| ground.height_at(stage.eye.xz()));
    (Some(reach).filter(|_| reach == distance || height < FAR_SHADOW_START * reach), Some(FAR_SHADOW_START * reach))
}

fn both_eyes(middle: Camera, separation: f32, canvas: &Canvas) -> Camera {
    let [left, right] = [-0.5, 0.5].map(|side| {
        let place = middle.world_from_view() * Affine3A::from_translation(Vec3::X * side * separation);
        Camera::new(place, middle.clip_from_view(), canvas.targets.size).with_jitter(canvas.jitter())
    });
    Camera::stereo(left, right)
}

impl Subjects<'_> {
    /// The scenery's, and then the crowd's.
    ///
    /// # Safety
    /// As for [`Renderer::draw`].
    unsafe fn draw(&self, commands: vk::CommandBuffer, view: usize, phase: Phase) -> Result<()> {
        let mut both = self.scenery.iter().chain([&self.crowd]);
        // SAFETY: the caller's promise is the same.
        both.try_for_each(|(renderer, views)| unsafe { renderer.draw(commands, views[view].0, phase) })
    }
}

impl Draws for Subjects<'_> {
    unsafe fn early(&self, commands: vk::CommandBuffer) -> Result<()> {
        let (renderer, views) = self.crowd;
        // SAFETY: the caller vouches for the pass.
        unsafe {
            self.outdoors.iter().try_for_each(|outdoors| outdoors.record(self.gpu, commands, renderer, views[0].0))?;
            self.draw(commands, 0, Phase::Opaque)
        }
    }

    unsafe fn cull(&self, commands: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller vouches for the depth, which the frame was lent.
        unsafe { self.crowd.0.cull_hidden(commands, self.crowd.1[0].0) }
    }

    unsafe fn late(&self, commands: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller vouches for the pass.
        unsafe { self.draw(commands, 0, Phase::Late).and_then(|()| self.draw(commands, 0, Phase::Blended)) }
    }
}
