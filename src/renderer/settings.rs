use crate::{Result, error::ensure};

/// How a renderer trades work for exactness. Start from the default and change its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How far, in pixels, a drawn character may stray from the exact one. Zero turns off every approximation.
    /// The default is 1.
    pub lod_error: f32,
    /// Whether characters that cannot be seen are skipped. It changes no pixel. The default is on.
    pub culling: bool,
    /// The most memory, in bytes, that holds vertices skinned in compute, at 16 bytes each. What does not fit is
    /// skinned in the vertex shader, so zero skins everything there. The default is 128 MiB.
    pub skinning_budget: u64,
    /// Multiplies every coat's shells. The default is 1, and 0 draws none.
    pub fur_quality: f32,
    /// Whether shells drop out with distance. Off is only a baseline to measure against.
    pub shell_culling: bool,
    /// Whether triangles of a few pixels are rasterised in compute and shaded once a pixel. It applies to targets
    /// with one sample, on devices with 64-bit buffer atomics. The default is on.
    pub compute_raster: bool,
    /// Records a draw call for each part of each character. It is only a baseline to measure against.
    pub per_part_draws: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            lod_error: 1.0,
            culling: true,
            skinning_budget: 128 << 20,
            fur_quality: 1.0,
            shell_culling: true,
            compute_raster: true,
            per_part_draws: false,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        for (field, value) in [("lod_error", self.lod_error), ("fur_quality", self.fur_quality)] {
            ensure!((0.0..=1e6).contains(&value), field, "{value} is not from 0 to a million");
        }
        Ok(())
    }
}
