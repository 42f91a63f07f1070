use crate::renderer::draw_streams::Stream;

/// The most that some characters can ask of a frame's buffers, in one view.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Demand {
    pub characters: u64,
    /// Those of them whose modifiers have operations.
    pub modified: u64,
    pub sprung: u64,
    pub pose_vectors: u64,
    pub bone_span: u64,
    pub vertices: u64,
    pub chunks: u64,
    pub triangles: u64,
    /// Runs of triangles for the compute rasteriser.
    pub small_parts: u64,
    /// For each stream, mirrored ones counted with the others.
    pub instances: [u64; Stream::COUNT],
}

impl Demand {
    pub fn combine(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        let mut other = *other;
        self.amounts().zip(other.amounts()).for_each(|(total, amount)| *total = combine(*total, *amount));
    }

    fn amounts(&mut self) -> impl Iterator<Item = &mut u64> {
        let Self {
            characters,
            modified,
            sprung,
            pose_vectors,
            bone_span,
            vertices,
            chunks,
            triangles,
            small_parts,
            instances,
        } = self;
        [characters, modified, sprung, pose_vectors, bone_span, vertices, chunks, triangles, small_parts]
            .into_iter()
            .chain(instances)
    }
}
