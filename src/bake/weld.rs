//! Merges vertices twice over: those that skin alike, and those that also draw alike.

use std::{collections::HashMap, hash::Hash};

use glam::{Vec3, Vec4};

use super::{
    DrawVertex, GeometryOptions,
    body_class::{triangle_zone, vertex_regions},
    normals::{corner_tangents, position_key, smooth_normals},
    tangent_frame::{pack_direction, pack_frame, unpack_frame},
    vertices::{pack_color, pack_shares},
};
use crate::asset::{Color, MeshData};

/// Numbers values in the order they are first seen.
pub(super) struct Interner<K, V> {
    numbers: HashMap<K, u32>,
    pub values: Vec<V>,
}

impl<K: Hash + Eq, V> Interner<K, V> {
    pub fn new() -> Self {
        Self { numbers: HashMap::new(), values: Vec::new() }
    }

    pub fn number(&mut self, key: K, value: V) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }
}

/// A vertex that is skinned: a vertex of the mesh, with its packed normal and tangent.
#[derive(Clone, Copy)]
pub(super) struct Welded {
    pub source: usize,
    pub frame: u32,
}

pub(super) struct Weld {
    pub skinned: Vec<Welded>,
    pub drawn: Interner<[u32; 8], DrawVertex>,
    /// Indices into `drawn`.
    pub surfaces: Vec<Vec<u32>>,
    /// For each vertex of the mesh, an entry of `skinned` that moves as it does.
    pub skinned_of_source: Vec<u32>,
}

pub(super) fn weld(mesh: &MeshData, options: &GeometryOptions) -> Weld {
    let smooth = smooth_normals(mesh);
    let own_normal = |vertex: usize| mesh.normals.as_ref().and_then(|normals| normals[vertex].try_normalize());
    let normals: Vec<Vec3> = (0..smooth.len()).map(|vertex| own_normal(vertex).unwrap_or(smooth[vertex])).collect();
    let motions = motions(mesh);
    let (mut skinned, mut drawn) = (Interner::new(), Interner::new());
    let mut skinned_of_source = vec![None; mesh.positions.len()];

    let mut weld_surface = |indices: &Vec<u32>| {
        let tangents = options.tangent_set.map(|set| corner_tangents(mesh, &normals, indices, set));
        let zones: Vec<u8> = indices.chunks_exact(3).map(|one| triangle_zone(mesh, &options.classes, one)).collect();
        let weld_corner = |(corner, &vertex): (usize, &u32)| {
            let source = vertex as usize;
            let tangent = tangents.as_ref().map_or(Vec4::W, |tangents| tangents[corner]);
            let frame = pack_frame(normals[source], tangent.truncate());
            let skin_vertex = skinned.number((motions[source], frame), Welded { source, frame });
            skinned_of_source[source] = Some(skin_vertex);
            let (normal, along) = unpack_frame(frame);
            let smooth_in_frame = Vec3::from([along, normal.cross(along), normal].map(|axis| axis.dot(smooth[source])));
            let color = mesh.colors.as_ref().map_or(Color::WHITE, |colors| colors[source]);
            let vertex = DrawVertex {
                skin_vertex,
                details: pack_direction(smooth_in_frame) | u32::from(tangent.w < 0.0) << 31,
                color: pack_color(color.vec4()),
                regions: pack_shares(vertex_regions(mesh, &options.classes, source)),
                uvs: [0, 1].map(|set| mesh.uvs[set].as_ref().map_or([0.0; 2], |uvs| uvs[source].into())),
            }
            .with_zone(zones[corner / 3]);
            drawn.number(bytemuck::cast(vertex), vertex)
        };
        indices.iter().enumerate().map(weld_corner).collect()
    };
    let surfaces = mesh.surfaces.iter().map(&mut weld_surface).collect();

    let place_unused = |(source, known): (usize, Option<u32>)| {
        known.unwrap_or_else(|| {
            let frame = pack_direction(normals[source]);
            skinned.number((motions[source], frame), Welded { source, frame })
        })
    };
    let skinned_of_source = skinned_of_source.into_iter().enumerate().map(place_unused).collect();
    Weld { skinned: skinned.values, drawn, surfaces, skinned_of_source }
}

/// Gives one number to the vertices that have the same position, weights and morph offsets.
fn motions(mesh: &MeshData) -> Vec<u32> {
    let mut motions = Interner::new();
    let number = |vertex: usize| {
        let mut key = position_key(mesh.positions[vertex]).to_vec();
        key.extend(mesh.influences(vertex).iter().flat_map(|one| [one.joint.into(), one.weight.to_bits()]));
        key.extend(bytemuck::cast_slice::<_, u32>(mesh.morph_offsets.of(vertex)));
        motions.number(key, ())
    };
    (0..mesh.positions.len()).map(number).collect()
}
