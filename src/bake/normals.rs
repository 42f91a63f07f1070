//! Fills in the normals and tangents that a mesh lacks.

use std::collections::HashMap;

use bevy_mikktspace::TangentSpace;
use glam::{Vec2, Vec3, Vec4};

use crate::asset::{MeshData, UvSet};

/// MikkTSpace takes time in the square of the triangles that meet at a point.
const MAX_TRIANGLES_AT_A_POINT: u32 = 256;

pub(super) fn position_key(position: Vec3) -> [u32; 3] {
    // Adding zero makes -0 and 0 one key.
    (position + 0.0).to_array().map(f32::to_bits)
}

/// For each vertex, a normal shared by all the vertices at its position, so that hard edges do not split along it.
pub(super) fn smooth_normals(mesh: &MeshData) -> Vec<Vec3> {
    let mut sums: HashMap<[u32; 3], Vec3> = HashMap::new();
    for triangle in mesh.surfaces.iter().flat_map(|indices| indices.chunks_exact(3)) {
        for corner in 0..3 {
            let [here, next, last] = [0, 1, 2].map(|step| mesh.positions[triangle[(corner + step) % 3] as usize]);
            let (out, back) = ((next - here).normalize_or_zero(), (last - here).normalize_or_zero());
            let normal = mesh.normals.as_ref().map_or(out.cross(back), |normals| normals[triangle[corner] as usize]);
            let angle = out.dot(back).clamp(-1.0, 1.0).acos();
            *sums.entry(position_key(here)).or_default() += normal.normalize_or_zero() * angle;
        }
    }
    let smooth = |(vertex, position): (usize, &Vec3)| {
        // The two faces of a sheet cancel out.
        let sum = sums.get(&position_key(*position)).filter(|sum| sum.length() > 1e-2);
        sum.or(mesh.normals.as_ref().map(|normals| &normals[vertex])).map_or(Vec3::Y, |sum| sum.normalize_or(Vec3::Y))
    };
    mesh.positions.iter().enumerate().map(smooth).collect()
}

/// A tangent for each corner of each triangle: the mesh's own, or else MikkTSpace's, as glTF asks.
pub(super) fn corner_tangents(mesh: &MeshData, normals: &[Vec3], indices: &[u32], set: UvSet) -> Vec<Vec4> {
    if let Some(tangents) = &mesh.tangents {
        return indices.iter().map(|&vertex| tangents[vertex as usize]).collect();
    }
    let mut tangents = vec![Vec4::W; indices.len()];
    let Some(uvs) = &mesh.uvs[set as usize] else { return tangents };
    let key = |vertex: u32| position_key(mesh.positions[vertex as usize]);
    let mut meeting: HashMap<[u32; 3], u32> = HashMap::new();
    indices.iter().for_each(|&vertex| *meeting.entry(key(vertex)).or_default() += 1);
    let triangles = indices.as_chunks::<3>().0;
    let (faces, crowded): (Vec<usize>, Vec<usize>) = (0..triangles.len())
        .partition(|&face| triangles[face].iter().all(|&vertex| meeting[&key(vertex)] <= MAX_TRIANGLES_AT_A_POINT));
    for faces in crowded.chunks(1).chain([faces.as_slice()]) {
        let mut surface = Surface { positions: &mesh.positions, normals, uvs, indices, faces, tangents: &mut tangents };
        // Corners that it cannot solve keep a zero tangent, which packs as an arbitrary one.
        let _ = bevy_mikktspace::generate_tangents(&mut surface);
    }
    tangents
}

struct Surface<'a> {
    positions: &'a [Vec3],
    normals: &'a [Vec3],
    uvs: &'a [Vec2],
    indices: &'a [u32],
    /// The triangles to solve together.
    faces: &'a [usize],
    tangents: &'a mut [Vec4],
}

impl Surface<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.indices[3 * self.faces[face] + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Surface<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[self.vertex(face, corner)].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // MikkTSpace has V going up the image, and glTF has it going down.
        let uv = self.uvs[self.vertex(face, corner)];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[3 * self.faces[face] + corner] = space.tangent_encoded().into();
        }
    }
}
