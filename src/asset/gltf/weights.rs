//! Repairs the skin weights that real exports get slightly wrong.

use std::collections::VecDeque;

/// Smoothing and compression leave weights this far below zero. One that is lower is damage.
const LEAST_WEIGHT: f32 = -0.25;

/// Four joints and their weights, for each vertex.
pub(super) type WeightSet = (Vec<[u16; 4]>, Vec<[f32; 4]>);

/// Returns what had to be done, to tell the user.
pub(super) fn repair(sets: &mut [WeightSet], surfaces: &[Vec<u32>], vertices: usize) -> Vec<String> {
    // The mesh's builder says what is wrong with such arrays.
    if sets.is_empty() || sets.iter().any(|(joints, weights)| joints.len() != vertices || weights.len() != vertices) {
        return Vec::new();
    }
    let weights = sets.iter_mut().flat_map(|(_, weights)| weights.as_flattened_mut());
    let negative = weights.filter(|weight| (LEAST_WEIGHT..0.0).contains(*weight)).map(|weight| *weight = 0.0).count();
    let is_weighted = |vertex: usize| sets.iter().any(|(_, weights)| weights[vertex] != [0.0; 4]);
    let is_weighted: Vec<bool> = (0..vertices).map(is_weighted).collect();
    let unweighted = is_weighted.iter().filter(|&&is_weighted| !is_weighted).count();

    let mut repairs = Vec::new();
    if negative > 0 {
        repairs.push(format!("{negative} negative weights are taken as zero"));
    }
    if unweighted > 0 {
        borrow_from_neighbours(sets, surfaces, is_weighted);
        repairs.push(format!("{unweighted} vertices have no weight, and follow a neighbour or else their first joint"));
    }
    repairs
}

/// The first joint of an unweighted vertex is usually just zero, the root, which would draw a spike from the limb.
fn borrow_from_neighbours(sets: &mut [WeightSet], surfaces: &[Vec<u32>], mut is_weighted: Vec<bool>) {
    let triangles = surfaces.iter().flat_map(|indices| indices.as_chunks::<3>().0);
    let is_loose = |vertex: u32| is_weighted.get(vertex as usize) == Some(&false);
    let edges = triangles.flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a), (b, a), (c, b), (a, c)]);
    let mut edges: Vec<(u32, u32)> = edges.filter(|&(_, to)| is_loose(to)).collect();
    edges.sort_unstable();

    let mut lenders: VecDeque<usize> = (0..is_weighted.len()).filter(|&vertex| is_weighted[vertex]).collect();
    while let Some(lender) = lenders.pop_front() {
        let first = edges.partition_point(|edge| (edge.0 as usize) < lender);
        for vertex in edges[first..].iter().take_while(|edge| edge.0 as usize == lender).map(|edge| edge.1 as usize) {
            if !std::mem::replace(&mut is_weighted[vertex], true) {
                for (joints, weights) in &mut *sets {
                    (joints[vertex], weights[vertex]) = (joints[lender], weights[lender]);
                }
                lenders.push_back(vertex);
            }
        }
    }
}
