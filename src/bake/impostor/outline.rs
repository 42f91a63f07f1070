//! A billboard at rest, seen from directions that all of a character's parts share. That shows what hides what.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{
    cut::Chunk,
    rasterise::{rasterise, view_axes},
};
use crate::binary::array;

const DIRECTIONS: usize = 16;
const MOST_RAYS_ACROSS: f32 = 128.0;

#[derive(Serialize, Deserialize)]
pub(crate) struct Outline {
    /// Between rays, in model units. It is a power of two, so that the rays of different parts line up.
    pub spacing: f32,
    pub hit_count: usize,
    views: Vec<Heights>,
}

#[derive(Serialize, Deserialize)]
struct Heights {
    first: Vec2,
    side: usize,
    /// Toward the viewer, or minus infinity.
    #[serde(with = "array")]
    heights: Vec<f32>,
}

/// A direction's number, and a place across it in model units.
#[derive(Clone, Copy)]
pub(crate) struct Ray(usize, Vec2);

impl Outline {
    pub(super) fn new(chunk: &Chunk, model_from_bone: &Affine3A, texel: f32, shows_backs: bool) -> Self {
        let spacing = (texel / 2.0).log2().floor().exp2();
        let side = model_from_bone.matrix3.determinant().signum();
        let view = |number: usize| {
            let [across, up, direction] = view_axes(number, DIRECTIONS);
            let place = |point: Vec3| {
                let point = model_from_bone.transform_point3(point);
                Vec3::new(point.dot(across) / spacing, point.dot(up) / spacing, point.dot(direction))
            };
            let faces: Vec<_> = chunk.faces.iter().map(|face| face.positions.map(place)).collect();
            let corners = || faces.iter().flatten().map(|corner| corner.xy());
            let (low, high) = (corners().reduce(Vec2::min)?.floor(), corners().reduce(Vec2::max)?);
            let width = Some((high - low).max_element() + 1.0).filter(|width| *width <= MOST_RAYS_ACROSS)? as usize;
            let mut heights = vec![f32::NEG_INFINITY; width * width];
            let is_seen = |[a, b, c]: &&[Vec3; 3]| shows_backs || (b - a).cross(c - a).z * side > 0.0;
            for corners in faces.iter().filter(is_seen) {
                let corners = corners.map(|corner| corner - low.extend(0.0));
                rasterise(corners, 0, width, |at, hit| heights[at] = heights[at].max(hit.height));
            }
            (low.abs().max_element() < 1e6).then_some(Heights { first: low, side: width, heights })
        };
        let views: Vec<Heights> = (0..DIRECTIONS).map(view).collect::<Option<_>>().unwrap_or_default();
        let hit_count = views.iter().flat_map(|view| &view.heights).filter(|height| height.is_finite()).count();
        Self { spacing, hit_count, views }
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_square =
            |view: &Heights| view.side <= MOST_RAYS_ACROSS as usize && view.heights.len() == view.side * view.side;
        self.views.len() <= DIRECTIONS && self.views.iter().all(is_square)
    }

    /// False if the billboard is too large for the rays.
    pub fn is_known(&self) -> bool {
        !self.views.is_empty()
    }

    /// Each ray that meets it, with the height there.
    pub fn hits(&self) -> impl Iterator<Item = (Ray, f32)> {
        self.views.iter().enumerate().flat_map(move |(number, view)| {
            let ray = move |at: usize| {
                Ray(number, (view.first + Vec2::new((at % view.side) as f32, (at / view.side) as f32)) * self.spacing)
            };
            view.heights
                .iter()
                .enumerate()
                .filter(|(_, height)| height.is_finite())
                .map(move |(at, height)| (ray(at), *height))
        })
    }

    /// Whether it is in front of this height.
    pub fn covers(&self, Ray(number, place): Ray, height: f32) -> bool {
        self.views.get(number).is_some_and(|view| {
            let [x, y] = (place / self.spacing - view.first).round().to_array().map(|step| step as i32 as usize);
            x.max(y) < view.side && view.heights[y * view.side + x] > height + 0.01 * self.spacing
        })
    }
}
