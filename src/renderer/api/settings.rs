use crate::{Result, error::ensure};

/// How a renderer trades work for exactness. Start from the default and change its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How far, in pixels, a drawn character may stray from the exact one. Zero turns off every approximation.
    /// Shadows, which are blurred, may stray twice as many texels. The default is 1.
    pub lod_error: f32,
    /// Whether characters that cannot be seen are skipped. It changes no pixel. The default is on.
    pub culling: bool,
    /// The most memory, in bytes, that holds vertices skinned in compute, at 16 bytes each. What does not fit is
    /// skinned in the vertex shader, so zero skins everything there. The default is 256 MiB.
    pub skinning_budget: u64,
    /// Multiplies every coat's shells. The default is 1, and 0 draws none.
    pub fur_quality: f32,
    /// Whether shells drop out with distance. Off is only a baseline to measure against.
    pub shell_culling: bool,
    /// Whether triangles of a few pixels are rasterised in compute and shaded once a pixel. It applies to targets
    /// with up to eight samples, on devices with 64-bit buffer atomics. The default is on.
    pub compute_raster: bool,
    /// A part is rasterised in compute if its mean triangle is under this many pixels across. With `None`, the default,
    /// the renderer starts at 12 and finds what is fastest from its [`timestamps`](Self::timestamps). The two rasterisers
    /// differ by rounding and texture filtering, so fix it if pictures must repeat bit for bit.
    pub small_triangle_size: Option<f32>,
    /// Whether characters that are a few pixels tall are drawn as impostors in place of triangles. The default is on.
    pub impostors: bool,
    /// The most characters in a frame that get triangles, which bounds a frame's memory. Past it, those that are
    /// smallest on screen become impostors, still doing what they were, and are counted in
    /// [`Statistics::over_limit`](super::Statistics::over_limit). It does not apply when nothing can be an impostor.
    /// The default is 20,000.
    pub detail_limit: u32,
    /// Turns on streaming, with about this many bytes of meshes, clips and textures in a frame. One asset is never
    /// split, so a frame may go over by one.
    ///
    /// Baking is then done on other threads. Until its assets are in, a character keeps its
    /// old look if that has the same skeleton, and is not drawn otherwise. With `None`, the default, a frame builds and uploads all that it needs.
    pub upload_budget: Option<u64>,
    /// Whether each pass is timed. A timestamp keeps a GPU from overlapping one pass with the next, so turn them off if
    /// you do not read them, once [`small_triangle_size`](Self::small_triangle_size) has settled. The default is on.
    pub timestamps: bool,
    /// Colours that show how each part is drawn, in place of its own.
    pub debug_view: DebugView,
    /// Records a draw call for each part of each character, with no impostors, occlusion or rasterising in
    /// compute. It is only a baseline to measure against.
    pub per_part_draws: bool,
}

/// What [`Settings::debug_view`] shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugView {
    /// The usual picture.
    #[default]
    Off,
    /// Red for full detail, then through yellow, green and blue, to pink for impostors.
    DetailLevel,
    /// Grey for no fur, then from blue for one shell to red for 64.
    ShellCount,
    /// A colour for each region of an outfit.
    Region,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            lod_error: 1.0,
            culling: true,
            skinning_budget: 256 << 20,
            fur_quality: 1.0,
            shell_culling: true,
            compute_raster: true,
            small_triangle_size: None,
            impostors: true,
            detail_limit: 20_000,
            upload_budget: None,
            timestamps: true,
            debug_view: DebugView::Off,
            per_part_draws: false,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        for (field, value) in [
            ("lod_error", self.lod_error),
            ("fur_quality", self.fur_quality),
            ("small_triangle_size", self.small_triangle_size.unwrap_or(0.0)),
        ] {
            ensure!((0.0..=1e6).contains(&value), field, "{value} is not from 0 to a million");
        }
        Ok(())
    }
}
