//! A cut through a solid leaves openings, and any gap between two billboards would show straight through them. So back
//! faces are drawn, but not those that the whole part leaves in sight, as a sheet or an open tube does.

use std::sync::LazyLock;

use glam::{Affine3A, Vec3};

use super::{
    cut::Chunk,
    rasterise::{rasterise, view_axes},
};
use crate::asset::Bounds;

const DIRECTIONS: usize = u32::BITS as usize;
const RAYS_ACROSS: usize = 96;

/// The bit of [`Face::fills_gaps`](super::cut::Face::fills_gaps) for a viewer in this direction, in the model at rest.
pub(super) fn direction_bit(direction: Vec3) -> u32 {
    static ALL: LazyLock<[Vec3; DIRECTIONS]> =
        LazyLock::new(|| std::array::from_fn(|number| view_axes(number, DIRECTIONS)[2]));
    let nearness = |number: &usize| ALL[*number].dot(direction);
    1 << (0..DIRECTIONS).max_by(|a, b| nearness(a).total_cmp(&nearness(b))).unwrap_or(0)
}

/// Marks the directions from which each face is behind a front face.
pub(super) fn mark_inner_faces(chunks: &mut [Chunk], rest: &[Affine3A]) {
    let in_model = |chunk: &Chunk| {
        let matrix = rest[chunk.bone];
        let order = if matrix.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        chunk
            .faces
            .iter()
            .map(|face| order.map(|corner| matrix.transform_point3(face.positions[corner])))
            .collect::<Vec<_>>()
    };
    let faces: Vec<_> = chunks.iter().flat_map(in_model).collect();
    let bounds = Bounds::of(faces.iter().flatten().copied());
    // The margin keeps every face's neighbours inside the grid.
    let scale = (RAYS_ACROSS - 4) as f32 / bounds.size().length();
    let mut masks = vec![u32::MAX; faces.len()];
    for number in (0..DIRECTIONS).filter(|_| scale.is_normal()) {
        let axes = view_axes(number, DIRECTIONS);
        let place = |point: Vec3| {
            Vec3::from(axes.map(|axis| axis.dot(point - bounds.center()))) * scale + (RAYS_ACROSS / 2) as f32
        };
        let (mut is_covered, mut backs) = (vec![false; RAYS_ACROSS * RAYS_ACROSS], Vec::new());
        for (face, corners @ [a, b, c]) in faces.iter().map(|corners| corners.map(place)).enumerate() {
            if (b - a).cross(c - a).z > 0.0 {
                rasterise(corners, face, RAYS_ACROSS, |at, _| is_covered[at] = true);
            } else {
                backs.push((face, (a + b + c) / 3.0));
            }
        }
        for (face, middle) in backs {
            let first = usize::from(middle.y as u8) * RAYS_ACROSS + usize::from(middle.x as u8);
            let around = [0, 1, RAYS_ACROSS, RAYS_ACROSS + 1];
            if around.iter().all(|step| is_covered.get(first + step) != Some(&true)) {
                masks[face] &= !(1 << number);
            }
        }
    }
    chunks.iter_mut().flat_map(|chunk| &mut chunk.faces).zip(masks).for_each(|(face, mask)| face.fills_gaps = mask);
}
