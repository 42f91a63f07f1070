pub(crate) const MAX_LEVELS: usize = 8;

/// The triangles of every surface at one level.
pub(super) struct Triangles {
    pub error: f32,
    pub surfaces: Vec<Vec<u32>>,
}
