//! Finds the character at a pixel, on the CPU: first by bounding spheres, then by the posed triangles.

use throng::{
    CharacterId, Visibility,
    glam::{Vec2, Vec3},
};

use crate::{error::Result, world::World};

struct Ray {
    origin: Vec3,
    direction: Vec3,
}

pub fn pick(world: &World, size: [u32; 2], pixel: Vec2) -> Result<Option<CharacterId>> {
    let (camera, screen) = (world.stage.camera(size), (pixel + 0.5) / Vec2::from(size.map(|side| side as f32)));
    let in_view = camera.clip_from_view().inverse().project_point3((2.0 * screen - 1.0).extend(0.5));
    let ray =
        Ray { origin: world.stage.eye, direction: camera.world_from_view().transform_vector3(in_view).normalize() };
    let mut candidates = Vec::new();
    for (id, member) in world.members() {
        // The whole diagonal leaves room for any pose and for parts that were put on later.
        let (place, bounds) = (world.crowd.world_transform(id)?, member.rest_bounds());
        let radius = place.transform_vector3(bounds.size()).length();
        candidates.extend(ray.enters_sphere(place.transform_point3(bounds.center()), radius).map(|entry| (entry, id)));
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut nearest, mut picked) = (f32::INFINITY, None);
    for (entry, id) in candidates {
        if entry > nearest {
            break;
        }
        let (place, look) = (world.crowd.world_transform(id)?, world.crowd.look(id)?);
        let parts = world.crowd.posed_parts(id)?;
        for posed in parts.iter().filter(|posed| look.visibility(&posed.part) == Visibility::Shown) {
            let corners = |triangle: &[u32; 3]| triangle.map(|at| place.transform_point3(posed.positions[at as usize]));
            let hits = posed.part.indices().as_chunks().0.iter().filter_map(|triangle| ray.meets(corners(triangle)));
            if let Some(distance) = hits.reduce(f32::min).filter(|distance| *distance < nearest) {
                (nearest, picked) = (distance, Some(id));
            }
        }
    }
    Ok(picked)
}

impl Ray {
    fn enters_sphere(&self, center: Vec3, radius: f32) -> Option<f32> {
        let along = (center - self.origin).dot(self.direction);
        let depth = (radius * radius - center.distance_squared(self.origin + self.direction * along)).sqrt();
        (along + depth >= 0.0).then_some(along - depth)
    }

    /// Möller and Trumbore's test, from either side.
    fn meets(&self, [first, second, third]: [Vec3; 3]) -> Option<f32> {
        let (edges, from_first) = ([second - first, third - first], self.origin - first);
        let (across, up) = (self.direction.cross(edges[1]), from_first.cross(edges[0]));
        let Vec3 { x: u, y: v, z: distance } =
            Vec3::new(from_first.dot(across), self.direction.dot(up), edges[1].dot(up)) / edges[0].dot(across);
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
    }
}
