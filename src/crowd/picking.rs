//! Finds characters by a ray or a box, on the CPU.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use super::{CharacterId, Crowd};
use crate::{
    Result,
    asset::{Bounds, Skin, largest_scale},
    error::ensure,
    look::{Look, Visibility},
};

/// A character is looked at closely if the ray comes within this many times its size at rest.
const REACH: f32 = 1.25;

/// Where a ray meets a character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// Who it is.
    pub character: CharacterId,
    /// The part's place among the [`parts`](Look::parts) of its look.
    pub part: usize,
    /// In world units from the ray's origin.
    pub distance: f32,
    /// In the world.
    pub point: Vec3,
}

impl Crowd {
    /// The first shown part that a ray meets, as it is posed now. [`Camera::ray`](crate::Camera::ray) gives the ray of a
    /// pixel. The holes of a cut-out count as solid, and a character that has wholly faded is passed over.
    pub fn raycast(&self, origin: Vec3, direction: Vec3) -> Result<Option<RayHit>> {
        let is_usable = origin.is_finite() && direction.length().is_normal();
        ensure!(is_usable, "ray", "it must be finite, and have a direction");
        let (direction, mut sizes, mut candidates) = (direction.normalize(), Sizes::default(), Vec::new());
        for id in self.ids().filter(|&id| self.opacity(id).is_ok_and(|opacity| opacity > 0.0)) {
            let (world, bounds) = (self.world_transform(id)?, sizes.of(self.look(id)?));
            let radius = REACH * bounds.size().length() * largest_scale(&world.matrix3);
            let to_center = world.transform_point3(bounds.center()) - origin;
            let (along, aside) = (to_center.dot(direction), to_center.reject_from_normalized(direction).length());
            candidates.extend((aside <= radius && along >= -radius).then_some((along - radius, id, world)));
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest: Option<RayHit> = None;
        for (entry, character, world) in candidates {
            if nearest.is_some_and(|hit| hit.distance < entry) {
                break;
            }
            for (part, distance) in self.hits_on(character, Affine3A::from_translation(-origin) * world, direction)? {
                if nearest.is_none_or(|hit| distance < hit.distance) {
                    nearest = Some(RayHit { character, part, distance, point: origin + direction * distance });
                }
            }
        }
        Ok(nearest)
    }

    /// Those whose middles, as they would be at rest, are inside a box of the world.
    pub fn within(&self, bounds: Bounds) -> Vec<CharacterId> {
        self.select(|middle| middle.cmpge(bounds.min).all() && middle.cmple(bounds.max).all())
    }

    /// Those whose middles pass a test. With [`Camera::pixel_of`](crate::Camera::pixel_of), that can be a box that is
    /// dragged over the screen.
    pub fn select(&self, mut is_wanted: impl FnMut(Vec3) -> bool) -> Vec<CharacterId> {
        let mut sizes = Sizes::default();
        let mut middle =
            |id| Some(self.world_transform(id).ok()?.transform_point3(sizes.of(self.look(id).ok()?).center()));
        self.ids().filter(|&id| middle(id).is_some_and(&mut is_wanted)).collect()
    }

    /// Each part that a ray from the origin meets, and how far along.
    fn hits_on(&self, id: CharacterId, placed: Affine3A, direction: Vec3) -> Result<Vec<(usize, f32)>> {
        let (look, parts) = (self.look(id)?, self.posed_parts(id)?);
        let shown = parts.iter().enumerate().filter(|(_, posed)| look.visibility(&posed.part) == Visibility::Shown);
        let hits = shown.filter_map(|(number, posed)| {
            let corners =
                |triangle: &[u32; 3]| triangle.map(|at| placed.transform_point3(posed.positions[at as usize]));
            let distances = posed.part.indices().as_chunks().0.iter().filter_map(|one| meets(direction, corners(one)));
            Some((number, distances.reduce(f32::min)?))
        });
        Ok(hits.collect())
    }
}

/// The bounds of looks at rest. Many looks share each skin.
#[derive(Default)]
struct Sizes<'a> {
    looks: HashMap<&'a Look, Bounds>,
    skins: HashMap<&'a Skin, Bounds>,
}

impl<'a> Sizes<'a> {
    fn of(&mut self, look: &'a Look) -> Bounds {
        let rest = look.skeleton().rest_matrices();
        let of_skin =
            |skin: &'a Skin| *self.skins.entry(skin).or_insert_with(|| Bounds::of(skin.default_positions(rest)));
        let shown = look.0.worn.iter().filter(|worn| worn.visibility == Visibility::Shown).map(|worn| worn.part.skin());
        *self.looks.entry(look).or_insert_with(|| shown.map(of_skin).fold(Bounds::EMPTY, Bounds::union))
    }
}

/// Möller and Trumbore's test, from either side.
fn meets(direction: Vec3, [first, second, third]: [Vec3; 3]) -> Option<f32> {
    let edges = [second - first, third - first];
    let (across, up) = (direction.cross(edges[1]), edges[0].cross(first));
    let Vec3 { x: u, y: v, z: distance } =
        Vec3::new(-first.dot(across), direction.dot(up), edges[1].dot(up)) / edges[0].dot(across);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
}
