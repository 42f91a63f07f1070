//! One picture's images, and the passes that finish it.

use ash::vk;
use glam::Vec2;

use super::{
    Gpu,
    ambient_occlusion::{self, AmbientOcclusion},
    backdrop::Outdoors,
    filter::Filter,
    resources::{Resources, Use},
    scale::Lens,
    targets::{Draws, Format, Output, Targets},
    temporal::{self, History},
};
use crate::{Color, Result};

pub(super) struct Canvas {
    pub targets: Targets,
    pub history: Option<History>,
    ambient_occlusion: Option<AmbientOcclusion>,
    /// The pipelines outlast a change of size.
    pub outdoors: Outdoors,
    temporal_filter: Option<Filter>,
    occlusion_filters: Option<[Filter; 2]>,
    pub pipelines: Resources,
}

/// How a frame is finished.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    pub background: Color,
    pub lens: Lens,
    /// Above zero only after [`Canvas::allow_ambient_occlusion`].
    pub ambient_occlusion: f32,
    /// The frame differs from the last only by its jitter.
    pub is_settling: bool,
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: [u32; 2], format: Format) -> Result<Self> {
        let mut pipelines = Resources::new(gpu);
        let temporal_filter =
            (format.output == Some(Output::Motion)).then(|| temporal::filter(&mut pipelines)).transpose()?;
        let (targets, history) = images(gpu, size, format, temporal_filter.as_ref())?;
        let (ambient_occlusion, outdoors, occlusion_filters) = Default::default();
        Ok(Self { targets, history, ambient_occlusion, outdoors, temporal_filter, occlusion_filters, pipelines })
    }

    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        if size != self.targets.size {
            (self.targets, self.history) =
                images(&self.pipelines.gpu, size, self.targets.format, self.temporal_filter.as_ref())?;
            self.ambient_occlusion = None;
        }
        Ok(())
    }

    pub fn jitter(&self) -> Vec2 {
        self.history.as_ref().map(History::jitter).unwrap_or_default()
    }

    /// Returns false if the device cannot sample this depth.
    pub fn allow_ambient_occlusion(&mut self) -> Result<bool> {
        if self.targets.can_sample_depth && self.ambient_occlusion.is_none() {
            let filters = match &mut self.occlusion_filters {
                Some(filters) => filters,
                none => none.insert(ambient_occlusion::filters(&mut self.pipelines, self.targets.format.samples)?),
            };
            self.ambient_occlusion = Some(AmbientOcclusion::new(filters, &mut self.targets)?);
        }
        Ok(self.ambient_occlusion.is_some())
    }

    /// It leaves the targets' colour ready to be copied from.
    ///
    /// # Safety
    /// `commands` is recording outside a pass, and the frame has been prepared in it.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, finish: Finish, draws: &impl Draws) -> Result<()> {
        let (targets, temporal) = (&self.targets, self.history.as_ref().zip(self.temporal_filter.as_ref()));
        let occlusion = self.ambient_occlusion.as_ref().zip(self.occlusion_filters.as_ref());
        let occlusion = occlusion.filter(|_| finish.ambient_occlusion > 0.0);
        let darkened = temporal.map_or(targets.color, |(history, _)| history.jittered);
        let lit = occlusion.map_or(darkened, |(images, _)| images.lit);
        // SAFETY: the caller's promise is that of the first call, and each leaves its images as the next needs them.
        unsafe {
            targets.record(commands, (lit.all, finish.background), occlusion.is_some() || temporal.is_some(), draws)?;
            if let Some((images, filters)) = occlusion {
                images.record(commands, filters, (targets, darkened), (finish.lens, finish.ambient_occlusion));
            }
            if let Some((history, filter)) = temporal {
                history.record(commands, filter, targets, finish.lens, finish.is_settling);
            }
            targets.color.all.transition(&self.pipelines.gpu, commands, Use::COLOR, Use::COPIED_FROM);
        }
        Ok(())
    }
}

fn images(gpu: &Gpu, size: [u32; 2], format: Format, temporal: Option<&Filter>) -> Result<(Targets, Option<History>)> {
    let mut targets = Targets::new(gpu, size, format)?;
    let history =
        temporal.zip(targets.output).map(|(filter, motion)| History::new(filter, &mut targets, motion)).transpose()?;
    Ok((targets, history))
}
