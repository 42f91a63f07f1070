//! Coarser levels, from meshoptimizer. Each is a subset of the one before, so every vertex keeps its own weights.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use meshopt::{SimplifyOptions, SimplifyVertex};

use super::{DrawVertex, MAX_LEVELS, frame::unpack_direction, geometry::Triangles, normals::position_key, weld::Weld};
use crate::{
    asset::{Bounds, MeshData},
    random::Random,
};

/// The simplifier reports a mean distance; the silhouette strays about this much further.
const ERROR_MARGIN: f32 = 2.0;
/// Errors tried, as shares of the mesh's diagonal.
const FIRST_ERROR: f32 = 1.0 / 1024.0;
const LAST_ERROR: f32 = 1.0 / 4.0;
const ERROR_STEP: f32 = 1.3;
/// A level is kept when it has at most this share of the last one's triangles.
const WORTHWHILE: f32 = 0.68;

const ATTRIBUTES: usize = 13;
/// Normal, first UV, colour, joint weights, morph distance.
const ATTRIBUTE_WEIGHTS: [f32; ATTRIBUTES] = [0.25, 0.25, 0.25, 1.0, 1.0, 1.0, 1.0, 1.0, 0.5, 0.5, 0.5, 0.5, 0.3];

pub(super) fn levels(mesh: &MeshData, weld: &mut Weld, full: Triangles) -> Vec<Triangles> {
    let input = Input::new(mesh, weld);
    let diagonal = Bounds::of(mesh.positions.iter().copied()).size().length();
    let corners = |level: &Triangles| level.surfaces.iter().map(Vec::len).sum::<usize>() as f32;
    let mut levels = vec![full];
    let mut share = FIRST_ERROR;
    while share <= LAST_ERROR && levels.len() < MAX_LEVELS && diagonal.is_normal() {
        let last = &levels[levels.len() - 1];
        let coarser = input.simplify(last, share * diagonal);
        if corners(&coarser) <= WORTHWHILE * corners(last) {
            levels.push(coarser);
        }
        share *= ERROR_STEP;
    }
    for indices in levels.iter_mut().flat_map(|level| &mut level.surfaces) {
        indices.chunks_exact_mut(3).for_each(|triangle| give_one_class(weld, triangle));
    }
    // The full level keeps the file's order, which decides how a blended surface overlaps itself.
    for indices in levels.iter_mut().skip(1).flat_map(|level| &mut level.surfaces) {
        *indices = meshopt::optimize_vertex_cache(indices, weld.drawn.values.len());
    }
    levels
}

/// The vertex shader hides a zone and paints a region a vertex at a time, so a triangle's corners must agree.
fn give_one_class(weld: &mut Weld, triangle: &mut [u32]) {
    let [a, b, c] = [0, 1, 2].map(|corner| weld.drawn.values[triangle[corner] as usize].class());
    if a != b || b != c {
        for corner in triangle {
            let vertex = weld.drawn.values[*corner as usize].with_class(if b == c { b } else { a });
            *corner = weld.drawn.number(bytemuck::cast(vertex), vertex);
        }
    }
}

struct Input {
    positions: Vec<[f32; 3]>,
    attributes: Vec<[f32; ATTRIBUTES]>,
    locks: Vec<SimplifyVertex>,
}

impl Input {
    fn new(mesh: &MeshData, weld: &Weld) -> Self {
        let vertices = &weld.drawn.values;
        let welded = |vertex: &DrawVertex| weld.skinned[vertex.skin_vertex as usize];
        let position = |vertex: &DrawVertex| mesh.positions[welded(vertex).source];

        // Joints sit far apart in this space, so a collapse that changes the weights, and so the bend, is costly.
        let mut random = Random::new(0);
        let mut scatter = |_| (Vec4::from([(); 4].map(|()| random.unit())) - 0.5).normalize_or_zero();
        let joint_points: Vec<Vec4> = mesh.joints.iter().map(&mut scatter).collect();
        let attributes = |vertex: &DrawVertex| {
            let source = welded(vertex).source;
            let [x, y, z] = unpack_direction(welded(vertex).frame).to_array();
            let [u, v] = vertex.uvs[0];
            let [red, green, blue, _] = vertex.color.map(|channel| (f32::from(channel) / 65_535.0).sqrt());
            let joints = mesh.influences(source).iter().map(|one| joint_points[usize::from(one.joint)] * one.weight);
            let [j0, j1, j2, j3] = joints.sum::<Vec4>().to_array();
            let morphed: f32 = mesh.morphs.iter().map(|morph| morph.positions[source].length()).sum();
            [x, y, z, u, v, red, green, blue, j0, j1, j2, j3, morphed / mesh.morph_reach.max(f32::MIN_POSITIVE)]
        };

        // Hard edges may soften, but a triangle must not come to span a seam in UVs, colours or classes.
        let mut seen = HashMap::new();
        for vertex in vertices {
            let look = (vertex.uvs, vertex.color, vertex.class());
            let (first, is_seam) = seen.entry(position_key(position(vertex))).or_insert((look, false));
            *is_seam |= *first != look;
        }
        let lock = |vertex| {
            if seen[&position_key(position(vertex))].1 { SimplifyVertex::Protect } else { SimplifyVertex::None }
        };
        Self {
            positions: vertices.iter().map(|vertex| (position(vertex) + Vec3::ZERO).into()).collect(),
            attributes: vertices.iter().map(attributes).collect(),
            locks: vertices.iter().map(lock).collect(),
        }
    }

    fn simplify(&self, finer: &Triangles, error: f32) -> Triangles {
        // Errors of successive levels are about independent, so they add as squares.
        let allowed = (error * error - finer.error * finer.error).max(0.0).sqrt() / ERROR_MARGIN;
        let mut worst = 0.0f32;
        let simplify = |indices: &Vec<u32>| {
            let mut reached = 0.0;
            let coarser = meshopt::simplify_with_attributes_and_locks_decoder(
                indices,
                &self.positions,
                self.attributes.as_flattened(),
                &ATTRIBUTE_WEIGHTS,
                size_of::<[f32; ATTRIBUTES]>(),
                &self.locks,
                12.min(indices.len()),
                allowed,
                SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive | SimplifyOptions::Sparse,
                Some(&mut reached),
            );
            worst = worst.max(reached);
            if coarser.is_empty() { indices.clone() } else { coarser }
        };
        let surfaces = finer.surfaces.iter().map(simplify).collect();
        // An error of zero is kept for the full mesh: even a flat patch shades differently with fewer vertices.
        Triangles { error: finer.error.hypot(worst * ERROR_MARGIN).max(error / 4.0), surfaces }
    }
}
