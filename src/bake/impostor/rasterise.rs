//! Finds the nearest faces along a square grid of parallel rays.

use glam::{Vec2, Vec3, Vec3Swizzles};

#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// Toward the viewer.
    pub height: f32,
    pub face: usize,
    /// Of the second and third corners.
    pub weights: Vec2,
}

pub(super) const MISS: Hit = Hit { height: f32::NEG_INFINITY, face: usize::MAX, weights: Vec2::ZERO };

/// The axes of one of `count` views that are spread evenly over the sphere. The third is toward the viewer.
pub(super) fn view_axes(number: usize, count: usize) -> [Vec3; 3] {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let height = 1.0 - (2 * number + 1) as f32 / count as f32;
    let around = Vec2::from_angle(GOLDEN_ANGLE * number as f32) * (1.0 - height * height).sqrt();
    let direction = Vec3::new(around.x, height, around.y);
    let (across, up) = direction.any_orthonormal_pair();
    [across, up, direction]
}

/// Calls `hit` with the number of each ray that meets a face. The rays are at whole places, from zero.
pub(super) fn rasterise([a, b, c]: [Vec3; 3], face: usize, side: usize, mut hit: impl FnMut(usize, Hit)) {
    // Casts round toward zero, and no corner is below -1, so these are a ceiling and a floor.
    let top = side as i32;
    let low = a.min(b).min(c).xy().to_array().map(|least| (top - (top as f32 - least) as i32).max(0));
    let end = a.max(b).max(c).xy().to_array().map(|most| ((most + 1.0) as i32).min(top));
    let (along_b, along_c) = (b - a, c - a);
    let inverse_area = along_b.xy().perp_dot(along_c.xy()).recip();
    for y in low[1]..end[1] {
        for x in low[0]..end[0] {
            let offset = Vec2::new(x as f32, y as f32) - a.xy();
            let weights = Vec2::new(offset.perp_dot(along_c.xy()), along_b.xy().perp_dot(offset)) * inverse_area;
            // The slack closes cracks along shared edges.
            if weights.x >= -1e-4 && weights.y >= -1e-4 && weights.x + weights.y <= 1.0001 {
                let height = a.z + weights.x * along_b.z + weights.y * along_c.z;
                hit((y * top + x) as usize, Hit { height, face, weights });
            }
        }
    }
}

/// Keeps a ray's nearest hits in order. One within `tolerance` of another is the same surface, and takes its place.
pub(super) fn keep_nearest(layers: &mut [Hit], hit: Hit, tolerance: f32) {
    let Some(place) = layers.iter().position(|known| hit.height >= known.height - tolerance) else { return };
    if hit.height > layers[place].height + tolerance {
        layers[place..].rotate_right(1);
    }
    layers[place] = hit;
}
