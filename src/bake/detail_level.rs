use std::collections::HashMap;

use super::{Geometry, GeometryOptions, geometry};
use crate::look::Look;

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
    /// the finest. There is only one without the `lod` feature.
    pub fn detail_levels(&self) -> Vec<Vec<DetailLevel>> {
        let mut built = HashMap::new();
        let describe = |(level, indices): (&geometry::Level, &std::ops::Range<u32>)| DetailLevel {
            error: level.error,
            triangles: indices.len() / 3,
            skinned_vertices: level.vertex_count as usize,
        };
        let levels_of = |part: &crate::Part| {
            let geometry = built
                .entry(part.skin().clone())
                .or_insert_with(|| Geometry::build(part.mesh(), &GeometryOptions::new(part.skin(), self)));
            geometry.levels.iter().zip(&geometry.surfaces[part.0.surface].levels).map(describe).collect()
        };
        self.parts().map(levels_of).collect()
    }
}
