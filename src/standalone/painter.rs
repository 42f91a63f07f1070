//! A renderer, with the views that it has been asked for.

use super::Gpu;
use crate::{Renderer, Result, Target, ViewId};

pub(super) struct Painter {
    pub renderer: Renderer,
    views: Vec<(Target, usize, ViewId)>,
    /// Last, so that the device outlasts the renderer.
    _gpu: Gpu,
}

impl Painter {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { renderer: Renderer::new(&gpu.0.lent)?, views: Vec::new(), _gpu: gpu.clone() })
    }

    /// `number` tells apart the views that have one target.
    pub fn view(&mut self, target: Target, number: usize) -> Result<ViewId> {
        if let Some(&(.., view)) = self.views.iter().find(|known| known.0 == target && known.1 == number) {
            return Ok(view);
        }
        self.renderer.add_view(&target).inspect(|&view| self.views.push((target, number, view)))
    }
}
