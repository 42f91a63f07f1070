//! A mesh as the GPU skins and draws it: welded vertices, at several levels of detail.

use std::ops::Range;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    DrawVertex, GeometryOptions, SkinVertex,
    triangles::Triangles,
    weld::{Weld, weld},
};
use crate::{
    asset::{Bounds, Lists, Mesh, MeshData, MorphOffset},
    binary::array,
};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Level {
    pub error: f32,
    /// A level uses only the first so many skin vertices.
    pub vertex_count: u32,
    /// Where it has those, unless it is the finest.
    #[serde(with = "array")]
    pub positions: Vec<Vec3>,
    /// Skin vertices that it leaves out, each with the corners of the triangle that stands for it.
    #[serde(with = "array")]
    pub pairs: Vec<[u32; 4]>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Surface {
    /// A range of indices for each level.
    pub levels: Vec<Range<u32>>,
    /// The same triangles as the first of those, if the file's order suits the vertex cache badly.
    pub finest_in_cache_order: Option<Range<u32>>,
    /// For each level: the side of a square with the mean triangle's area, and the longest edge.
    pub triangle_sizes: Vec<[f32; 2]>,
    /// The middle of the surface and the joint that moves it most, for sorting.
    pub center: Vec3,
    pub center_joint: u32,
    /// Half its least width.
    pub inner_radius: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Geometry {
    #[serde(with = "array")]
    pub skin_vertices: Vec<SkinVertex>,
    /// Influences past the fourth.
    pub more_influences: Lists<u32>,
    /// For each skin vertex, the mesh's vertex that it moves as.
    #[serde(with = "array")]
    pub sources: Vec<u32>,
    #[serde(with = "array")]
    pub draw_vertices: Vec<DrawVertex>,
    #[serde(with = "array")]
    pub indices: Vec<u32>,
    /// Finest first.
    pub levels: Vec<Level>,
    pub surfaces: Vec<Surface>,
    /// For each vertex of the mesh, a skin vertex that moves as it does.
    #[serde(with = "array")]
    pub skinned_of_source: Vec<u32>,
}

impl Geometry {
    pub fn build(mesh: &Mesh, options: &GeometryOptions) -> Self {
        let mut weld = weld(&mesh.0, options);
        let full = Triangles { error: 0.0, surfaces: std::mem::take(&mut weld.surfaces) };
        #[cfg(feature = "lod")]
        let levels = super::simplify::levels(&mesh.0, &mut weld, full);
        #[cfg(not(feature = "lod"))]
        let levels = vec![full];
        let mut geometry = Self::arrange(&mesh.0, &weld, &levels);
        for index in 0..geometry.surfaces.len() {
            let sizes =
                geometry.surfaces[index].levels.iter().map(|range| geometry.triangle_sizes(geometry.indices_in(range)));
            geometry.surfaces[index].triangle_sizes = sizes.collect();
        }
        geometry
    }

    pub fn indices_in(&self, range: &Range<u32>) -> &[u32] {
        &self.indices[range.start as usize..range.end as usize]
    }

    pub(super) fn morph_offsets<'a>(&self, mesh: &'a MeshData, skin_vertex: usize) -> &'a [MorphOffset] {
        mesh.morph_offsets.of(self.sources[skin_vertex] as usize)
    }

    pub fn vertices_at(&self, level: usize) -> Vec<SkinVertex> {
        let mut vertices = self.skin_vertices[..self.levels[level].vertex_count as usize].to_vec();
        vertices
            .iter_mut()
            .zip(&self.levels[level].positions)
            .for_each(|(vertex, moved)| vertex.position = (*moved).into());
        vertices
    }

    /// For `shaders/passes/visibility_buffer/raster.comp`: each triangle's three skin vertices in 20 bits each, then its zone. `None` if
    /// there are too many vertices.
    pub fn packed_triangles(&self, indices: &[u32]) -> Option<Vec<u64>> {
        let pack = |triangle: &[u32]| {
            let corners = [0, 1, 2].map(|corner| self.draw_vertices[triangle[corner] as usize]);
            let [a, b, c] = corners.map(|vertex| u64::from(vertex.skin_vertex));
            a | b << 20 | c << 40 | u64::from(corners[0].zone()) << 60
        };
        (self.skin_vertices.len() <= 1 << 20).then(|| indices.chunks_exact(3).map(pack).collect())
    }

    fn triangle_sizes(&self, indices: &[u32]) -> [f32; 2] {
        let position = |index: u32| {
            Vec3::from(self.skin_vertices[self.draw_vertices[index as usize].skin_vertex as usize].position)
        };
        let area = |one: &[u32]| {
            (position(one[1]) - position(one[0])).cross(position(one[2]) - position(one[0])).length() / 2.0
        };
        let edges =
            |one: &[u32]| [0, 1, 2].map(|corner| position(one[corner]).distance(position(one[(corner + 1) % 3])));
        let mean_area = indices.chunks_exact(3).map(area).sum::<f32>() / (indices.len() / 3) as f32;
        [mean_area.sqrt(), indices.chunks_exact(3).flat_map(edges).fold(0.0, f32::max)]
    }

    /// Orders vertices by first use from the coarsest level on, so that each level reads a prefix of them.
    fn arrange(mesh: &MeshData, weld: &Weld, triangles: &[Triangles]) -> Self {
        let mut skin_order = Renumbering::new(weld.skinned.len());
        let mut draw_order = Renumbering::new(weld.drawn.values.len());
        let mut surfaces: Vec<_> = mesh.surfaces.iter().map(|indices| Surface::locate(mesh, indices)).collect();
        let (mut levels, mut indices) = (Vec::new(), Vec::new());
        for level in triangles.iter().rev() {
            for (surface, corners) in surfaces.iter_mut().zip(&level.surfaces) {
                surface.levels.insert(0, indices.len() as u32..(indices.len() + corners.len()) as u32);
                for &corner in corners {
                    indices.push(draw_order.number(corner));
                    skin_order.number(weld.drawn.values[corner as usize].skin_vertex);
                }
            }
            levels
                .insert(0, Level { error: level.error, vertex_count: skin_order.old.len() as u32, ..Level::default() });
        }
        #[cfg(feature = "lod")]
        for surface in &mut surfaces {
            let finest = &indices[surface.levels[0].start as usize..surface.levels[0].end as usize];
            if let Some(better) = super::simplify::in_cache_order(finest) {
                surface.finest_in_cache_order = Some(indices.len() as u32..(indices.len() + better.len()) as u32);
                indices.extend(better);
            }
        }
        let skinned_of_source = weld.skinned_of_source.iter().map(|&vertex| skin_order.number(vertex)).collect();
        levels[0].vertex_count = skin_order.old.len() as u32;
        let renumber = |&old: &u32| {
            let vertex = weld.drawn.values[old as usize];
            DrawVertex { skin_vertex: skin_order.number(vertex.skin_vertex), ..vertex }
        };
        let draw_vertices = draw_order.old.iter().map(renumber).collect();

        let skinned = || skin_order.old.iter().map(|&old| weld.skinned[old as usize]);
        let influences: Vec<_> = skinned().map(|vertex| pack_influences(mesh, vertex.source)).collect();
        let skin_vertex = |(vertex, (influences, _)): (super::weld::Welded, &([u32; 4], _))| SkinVertex {
            position: mesh.positions[vertex.source].into(),
            frame: vertex.frame,
            influences: *influences,
        };
        Self {
            skin_vertices: skinned().zip(&influences).map(skin_vertex).collect(),
            more_influences: Lists::collect(influences.iter().map(|(_, more)| more.iter().copied())),
            sources: skinned().map(|vertex| vertex.source as u32).collect(),
            draw_vertices,
            indices,
            levels,
            surfaces,
            skinned_of_source,
        }
    }
}

impl Surface {
    fn locate(mesh: &MeshData, indices: &[u32]) -> Self {
        let mut weights = vec![0.0f32; mesh.joints.len()];
        for influence in indices.iter().flat_map(|&vertex| mesh.influences(vertex as usize)) {
            weights[usize::from(influence.joint)] += influence.weight;
        }
        let bounds = Bounds::of(indices.iter().map(|&vertex| mesh.positions[vertex as usize]));
        Self {
            levels: Vec::new(),
            finest_in_cache_order: None,
            triangle_sizes: Vec::new(),
            center: bounds.center(),
            inner_radius: bounds.size().min_element() / 2.0,
            center_joint: (0..weights.len()).max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or(0) as u32,
        }
    }
}

/// The four heaviest, then the rest. It rounds the running total, so that the 16-bit weights sum to exactly one.
pub(super) fn pack_influences(mesh: &MeshData, vertex: usize) -> ([u32; 4], Vec<u32>) {
    let influences = mesh.influences(vertex);
    let (mut total, mut given) = (0.0, 0);
    let pack = |(place, influence): (usize, &crate::asset::Influence)| {
        total += f64::from(influence.weight);
        let due = if place + 1 == influences.len() { 65_535 } else { ((total * 65_535.0).round() as u32).min(65_535) };
        u32::from(influence.joint) << 16 | (due - std::mem::replace(&mut given, due))
    };
    let (mut packed, unused) = (influences.iter().enumerate().map(pack).fuse(), u32::from(influences[0].joint) << 16);
    (std::array::from_fn(|_| packed.next().unwrap_or(unused)), packed.collect())
}

struct Renumbering {
    new: Vec<Option<u32>>,
    old: Vec<u32>,
}

impl Renumbering {
    fn new(count: usize) -> Self {
        Self { new: vec![None; count], old: Vec::new() }
    }

    fn number(&mut self, old: u32) -> u32 {
        *self.new[old as usize].get_or_insert_with(|| {
            self.old.push(old);
            self.old.len() as u32 - 1
        })
    }
}
