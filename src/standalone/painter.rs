//! A renderer, with the views that it has been asked for.

use super::{Gpu, shadows::SHADOW_FORMAT, targets::Format};
use crate::{Renderer, Result, Target, ViewId};

pub(super) struct Painter {
    pub renderer: Renderer,
    views: Vec<(Role, ViewId)>,
    /// Last, so that the device outlasts the renderer.
    _gpu: Gpu,
}

/// What a view is drawn into.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Picture { format: Format, is_scenery: bool },
    Cascade(usize),
}

impl Painter {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { renderer: Renderer::new(&gpu.0.lent)?, views: Vec::new(), _gpu: gpu.clone() })
    }

    pub fn view(&mut self, role: Role) -> Result<ViewId> {
        if let Some(&(_, view)) = self.views.iter().find(|known| known.0 == role) {
            return Ok(view);
        }
        let target = match role {
            Role::Picture { format, is_scenery } => format.target(is_scenery),
            Role::Cascade(_) => Target::shadow(SHADOW_FORMAT),
        };
        self.renderer.add_view(&target).inspect(|&view| self.views.push((role, view)))
    }
}
