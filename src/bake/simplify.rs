//! Coarser levels, from meshoptimizer. Each is a subset of the one before, so every vertex keeps its own weights.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use meshopt::SimplifyOptions;

use super::{
    DrawVertex, MAX_LEVELS, normals::position_key, tangent_frame::unpack_direction, triangles::Triangles, weld::Weld,
};
use crate::{
    asset::{Bounds, MeshData},
    random::Random,
};

/// The simplifier reports a mean distance; a refitted level's silhouette strays about this much further.
const ERROR_MARGIN: f32 = 1.15;
/// Errors tried, as shares of the mesh's diagonal.
const FIRST_ERROR: f32 = 1.0 / 512.0;
const LAST_ERROR: f32 = 1.0 / 4.0;
const ERROR_STEP: f32 = 1.25;
/// A level is kept when it has at most this share of the last one's triangles.
const WORTHWHILE: f32 = 0.64;

/// A dense mesh loses nearly everything at the first error, and that level is seldom allowed close up once it bends.
/// So one with this many corners first tries a finer error, and keeps the result if it has at most this share.
const DENSE_CORNERS: f32 = 24_000.0;
const DENSE_ERROR: f32 = 1.0 / 2048.0;
const DENSE_WORTHWHILE: f32 = 0.5;

/// Refitting makes up for the curves that a level cuts across, but not for the small pieces that it drops. So no level has
/// less than this share of the full area.
const LEAST_AREA: f32 = 0.8;

const ATTRIBUTES: usize = 16;
/// Normal, first UV, colour, joint weights, island, morph distance.
const ATTRIBUTE_WEIGHTS: [f32; ATTRIBUTES] =
    [0.15, 0.15, 0.15, 1.0, 1.0, 0.8, 0.8, 0.8, 0.25, 0.25, 0.25, 0.25, 0.12, 0.12, 0.12, 0.3];

pub(super) fn levels(mesh: &MeshData, weld: &mut Weld, full: Triangles) -> Vec<Triangles> {
    let islands = islands(mesh, weld, &full);
    let input = Input::new(mesh, weld, &islands);
    let diagonal = Bounds::of(mesh.positions.iter().copied()).size().length();
    let corners = |level: &Triangles| level.surfaces.iter().map(Vec::len).sum::<usize>() as f32;
    let mut levels = vec![full];
    if corners(&levels[0]) >= DENSE_CORNERS && diagonal.is_normal() {
        let finer = input.simplify(&levels[0], DENSE_ERROR * diagonal);
        levels.extend((corners(&finer) <= DENSE_WORTHWHILE * corners(&levels[0])).then_some(finer));
    }
    let mut share = FIRST_ERROR;
    while share <= LAST_ERROR && levels.len() < MAX_LEVELS && diagonal.is_normal() {
        let last = &levels[levels.len() - 1];
        let coarser = input.simplify(last, share * diagonal);
        if input.area(&coarser) < LEAST_AREA * input.area(&levels[0]) {
            break;
        }
        if corners(&coarser) <= WORTHWHILE * corners(last) {
            levels.push(coarser);
        }
        share *= ERROR_STEP;
    }
    // The full level keeps the file's order, which decides how a blended surface overlaps itself.
    for indices in levels.iter_mut().skip(1).flat_map(|level| &mut level.surfaces) {
        indices.chunks_exact_mut(3).for_each(|triangle| give_one_island(weld, &islands, triangle));
        *indices = meshopt::optimize_vertex_cache(indices, weld.drawn.values.len());
    }
    levels
}

/// The triangles in another order, if that spares at least a tenth of the vertex shader's runs.
pub(super) fn in_cache_order(indices: &[u32]) -> Option<Vec<u32>> {
    const CACHED_VERTICES: u32 = 16;
    let count = *indices.iter().max()? as usize + 1;
    let runs = |indices: &[u32]| meshopt::analyze_vertex_cache(indices, count, CACHED_VERTICES, 0, 0).acmr;
    Some(meshopt::optimize_vertex_cache(indices, count)).filter(|better| runs(better) < 0.9 * runs(indices))
}

/// Numbers the patches of the mesh over which the UVs are continuous and the zone is the same.
fn islands(mesh: &MeshData, weld: &Weld, full: &Triangles) -> Vec<usize> {
    fn root(parents: &mut [usize], mut vertex: usize) -> usize {
        while parents[vertex] != vertex {
            parents[vertex] = parents[parents[vertex]];
            vertex = parents[vertex];
        }
        vertex
    }
    let mut twins = HashMap::new();
    let first_twin = |(index, vertex): (usize, &DrawVertex)| {
        let position = position_key(mesh.positions[weld.skinned[vertex.skin_vertex as usize].source]);
        *twins.entry((position, bytemuck::cast::<_, [u32; 4]>(vertex.uvs), vertex.zone())).or_insert(index)
    };
    let mut parents: Vec<usize> = weld.drawn.values.iter().enumerate().map(first_twin).collect();
    for pair in
        full.surfaces.iter().flat_map(|indices| indices.chunks_exact(3)).flat_map(|triangle| triangle.windows(2))
    {
        let (kept, joined) = (root(&mut parents, pair[0] as usize), root(&mut parents, pair[1] as usize));
        parents[joined] = kept;
    }
    (0..parents.len()).map(|vertex| root(&mut parents, vertex)).collect()
}

/// A triangle that spans two islands would show whatever lies between them in the texture, and its corners might
/// disagree about their zone. So a stray corner borrows the UVs and zone of another.
fn give_one_island(weld: &mut Weld, islands: &[usize], triangle: &mut [u32]) {
    let [a, b, c] = [0, 1, 2].map(|corner| triangle[corner] as usize);
    let leader = if islands[b] == islands[c] { b } else { a };
    let lender = weld.drawn.values[leader];
    for corner in triangle.iter_mut().filter(|corner| islands[**corner as usize] != islands[leader]) {
        let vertex = DrawVertex { uvs: lender.uvs, ..weld.drawn.values[*corner as usize] }.with_zone(lender.zone());
        *corner = weld.drawn.number(bytemuck::cast(vertex), vertex);
    }
}

/// Numbers get points that are far apart, so that mixing any two is about as costly.
fn scattered(number: usize) -> Vec4 {
    let mut random = Random::new(number as u64);
    (Vec4::from([(); 4].map(|()| random.unit())) - 0.5).normalize_or_zero()
}

struct Input {
    positions: Vec<[f32; 3]>,
    attributes: Vec<[f32; ATTRIBUTES]>,
    no_locks: Vec<bool>,
}

impl Input {
    fn new(mesh: &MeshData, weld: &Weld, islands: &[usize]) -> Self {
        let vertices = &weld.drawn.values;
        let welded = |vertex: &DrawVertex| weld.skinned[vertex.skin_vertex as usize];
        let attributes = |(vertex, &island): (&DrawVertex, &usize)| {
            let source = welded(vertex).source;
            let [x, y, z] = unpack_direction(welded(vertex).frame).to_array();
            let [u, v] = vertex.uvs[0];
            let [red, green, blue, _] = vertex.color.map(|channel| f32::from(channel) / 255.0);
            // A collapse that changes the weights changes how the surface bends.
            let joints = mesh.influences(source).iter().map(|one| scattered(one.joint.into()) * one.weight);
            let [j0, j1, j2, j3] = joints.sum::<Vec4>().to_array();
            let [i0, i1, i2, _] = scattered(island).to_array();
            let morphed: f32 = mesh.morph_offsets.of(source).iter().map(|offset| offset.position.length()).sum();
            let morphed = morphed / mesh.morph_reach.max(f32::MIN_POSITIVE);
            [x, y, z, u, v, red, green, blue, j0, j1, j2, j3, i0, i1, i2, morphed]
        };
        Self {
            positions: vertices.iter().map(|vertex| (mesh.positions[welded(vertex).source] + 0.0).into()).collect(),
            attributes: vertices.iter().zip(islands).map(attributes).collect(),
            no_locks: vec![false; vertices.len()],
        }
    }

    fn area(&self, level: &Triangles) -> f32 {
        let area = |triangle: &[u32]| {
            let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(self.positions[triangle[corner] as usize]));
            (b - a).cross(c - a).length() / 2.0
        };
        level.surfaces.iter().flat_map(|indices| indices.chunks_exact(3)).map(area).sum()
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
                &self.no_locks,
                indices.len().min(24),
                allowed,
                SimplifyOptions::ErrorAbsolute
                    | SimplifyOptions::Permissive
                    | SimplifyOptions::Sparse
                    | SimplifyOptions::Prune,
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
