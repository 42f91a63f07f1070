use std::collections::HashMap;

use super::{Baker, GeometryJob, geometry};
use crate::{look::Look, parallel};

/// One level of detail of a [`Part`](crate::Part).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DetailLevel {
    /// How far it may stray from the full mesh at rest, in the mesh's units. A renderer adds what bending and morphs do.
    pub error: f32,
    /// The triangles that are drawn.
    pub triangles: usize,
    /// The vertices that are skinned, for this part and any others that share its mesh.
    pub skinned_vertices: usize,
}

impl Look {
    /// Works out the levels of detail that a renderer would make: for each of [`parts`](Self::parts), its levels from
    /// the finest. Without the `lod` feature there is only one, unless the model is baked.
    pub fn detail_levels(&self) -> Vec<Vec<DetailLevel>> {
        let mut jobs = HashMap::new();
        self.parts().for_each(|part| _ = jobs.entry(part.skin()).or_insert_with(|| GeometryJob::of(part.skin(), self)));
        let (baker, jobs) = (Baker::new(), Vec::from_iter(jobs));
        let built: HashMap<_, _> =
            HashMap::from_iter(parallel::map(baker.threads, &jobs, |(skin, job)| (*skin, baker.run(job))));
        let describe = |(level, indices): (&geometry::Level, &std::ops::Range<u32>)| DetailLevel {
            error: level.error,
            triangles: indices.len() / 3,
            skinned_vertices: level.vertex_count as usize,
        };
        let levels_of = |part: &crate::Part| {
            let geometry = &built[part.skin()];
            geometry.levels.iter().zip(&geometry.surfaces[part.0.surface].levels).map(describe).collect()
        };
        self.parts().map(levels_of).collect()
    }
}
