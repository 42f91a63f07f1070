//! A stage's scenery, as a still crowd with a renderer of its own.

use glam::Affine3A;

use super::{Gpu, painter::Painter};
use crate::{Crowd, Look, Renderer, Result, Settings};

pub(super) struct Scenery {
    pub painter: Painter,
    pub crowd: Crowd,
    pieces: Vec<(Look, Affine3A)>,
}

impl Scenery {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { painter: Painter::new(gpu)?, crowd: Crowd::new(), pieces: Vec::new() })
    }

    /// Takes the settings and the baker of the crowd's renderer too.
    pub fn follow(&mut self, pieces: &[(Look, Affine3A)], main: &Renderer) -> Result<()> {
        if self.pieces != pieces {
            let mut crowd = Crowd::new();
            pieces.iter().try_for_each(|(look, place)| crowd.spawn(look, *place).map(drop))?;
            (self.crowd, self.pieces) = (crowd, pieces.to_vec());
            self.painter.renderer.set_baker(&main.baker());
        }
        // A second visibility buffer would cost more than it saved.
        let mut settings = Settings::default();
        (settings.lod_error, settings.culling) = (main.settings().lod_error, main.settings().culling);
        (settings.compute_raster, settings.impostors, settings.timestamps) = (false, false, false);
        self.painter.renderer.set_settings(settings)
    }
}
