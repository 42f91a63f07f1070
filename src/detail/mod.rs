//! Turns a mesh into what the GPU skins and draws: welded vertices, at several levels of detail.
#![forbid(unsafe_code)]

mod class;
mod frame;
mod geometry;
mod normals;
#[cfg(feature = "lod")]
mod simplify;
mod weld;

#[cfg(test)]
pub(crate) use geometry::SkinVertex;
pub(crate) use geometry::{DrawVertex, Geometry, MAX_LEVELS, MorphDelta, Recipe, Surface};

use crate::asset::Part;

/// One level of detail of a [`Part`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DetailLevel {
    /// How far it may stray from the full mesh, in the mesh's units.
    pub error: f32,
    /// The triangles that are drawn.
    pub triangles: usize,
    /// The vertices that are skinned, for this part and any others that share its mesh.
    pub skinned_vertices: usize,
}

impl Part {
    /// Works out the levels of detail that a renderer would make, finest first. There is only one without the `lod`
    /// feature.
    pub fn detail_levels(&self, rig: &crate::Rig) -> Vec<DetailLevel> {
        let geometry = Geometry::build(self.mesh(), &Recipe::new(self.skin(), rig, [self]));
        let levels = geometry.levels.iter().zip(&geometry.surfaces[self.0.surface].levels);
        let describe = |(level, indices): (&geometry::Level, &std::ops::Range<u32>)| DetailLevel {
            error: level.error,
            triangles: indices.len() / 3,
            skinned_vertices: level.vertex_count as usize,
        };
        levels.map(describe).collect()
    }
}
