use glam::{Quat, Vec3};
use rapier3d::prelude::{ColliderBuilder, TriMeshFlags};

use super::{
    Capsule,
    capsule::MAX_LENGTH,
    physics::{Place, vector},
};
use crate::{Error, Result, error::ensure};

/// Something of the host's that never moves, for bodies to land on. It is in world space and units.
#[derive(Clone, Debug)]
pub struct Obstacle(Shape);

#[derive(Clone, Debug)]
enum Shape {
    Cuboid { center: Vec3, size: Vec3, rotation: Quat },
    Capsule(Capsule),
    Mesh { positions: Vec<Vec3>, triangles: Vec<[u32; 3]> },
}

/// An obstacle that was added to [`Ragdolls`](super::Ragdolls).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObstacleId(pub(super) u64);

impl Obstacle {
    /// A box, with the full length of each side.
    pub fn cuboid(center: Vec3, size: Vec3, rotation: Quat) -> Self {
        Self(Shape::Cuboid { center, size, rotation })
    }

    /// A capsule or a ball.
    pub fn capsule(capsule: Capsule) -> Self {
        Self(Shape::Capsule(capsule))
    }

    /// Triangles, such as terrain or a whole level.
    pub fn mesh(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self(Shape::Mesh { positions, triangles })
    }

    pub(super) fn collider(&self, meters_per_unit: f32) -> Result<ColliderBuilder> {
        let meters = |point: Vec3| vector(point * meters_per_unit);
        match &self.0 {
            &Shape::Cuboid { center, size, rotation } => {
                let is_usable = center.length() + size.length() <= MAX_LENGTH && size.min_element() > 0.0;
                ensure!(is_usable, "cuboid", "its centre {center} and size {size} must be finite, the size above zero");
                ensure!(rotation.length().is_normal(), "cuboid", "{rotation} is not a rotation");
                let place = Place { position: center * meters_per_unit, rotation: rotation.normalize() };
                let half = meters(size / 2.0);
                Ok(ColliderBuilder::cuboid(half.x, half.y, half.z).position(place.into()))
            }
            Shape::Capsule(capsule) => {
                capsule.check()?;
                let radius = capsule.radius * meters_per_unit;
                Ok(ColliderBuilder::capsule_from_endpoints(meters(capsule.start), meters(capsule.end), radius))
            }
            Shape::Mesh { positions, triangles } => {
                let count = positions.len();
                ensure!(positions.iter().all(|point| point.length() <= MAX_LENGTH), "mesh", "a position is not finite");
                let is_indexed = triangles.as_flattened().iter().all(|&index| (index as usize) < count);
                ensure!(is_indexed, "mesh", "an index is past its {count} positions");
                let positions = positions.iter().copied().map(meters).collect();
                let flags = TriMeshFlags::MERGE_DUPLICATE_VERTICES | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
                ColliderBuilder::trimesh_with_flags(positions, triangles.clone(), flags)
                    .map_err(|cause| Error::invalid("mesh", cause))
            }
        }
    }
}
