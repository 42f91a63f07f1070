//! Rounded solids to build with.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::{
    curve::steps,
    shape::{Shape, Vertex},
};

/// Points round the unit circle, starting at +X and passing +Y.
pub fn circle(sides: usize) -> impl Iterator<Item = Vec2> {
    steps(sides).take(sides).map(|t| Vec2::from_angle(t * TAU))
}

/// An ellipse with two half axes, for a loft that advances along their cross product.
pub fn ring(centre: Vertex, first: Vec3, second: Vec3, sides: usize) -> Vec<Vertex> {
    circle(sides).map(|point| centre.moved(first * point.x + second * point.y)).collect()
}

/// Spins (radius, height, brightness) points about Y. The outside is on the right as the profile climbs.
pub fn lathe(profile: &[(f32, f32, f32)], sides: usize) -> Shape {
    Shape::loft(profile.iter().map(|&(radius, height, brightness)| {
        ring(Vertex::at(Vec3::Y * height).shaded(brightness), Vec3::Z * radius, Vec3::X * radius, sides)
    }))
}

pub fn ellipsoid(radii: Vec3, sides: usize) -> Shape {
    rounded_box(radii, 1.0, sides)
}

/// A superellipsoid. A `roundness` of 1 is an ellipsoid, and it nears a box toward 0.
pub fn rounded_box(half_size: Vec3, roundness: f32, sides: usize) -> Shape {
    let square = |value: f32| if value.abs() < 1e-5 { 0.0 } else { value.abs().powf(roundness).copysign(value) };
    Shape::loft(steps(sides / 2).map(|t| {
        let (radius, height) = (square((t * PI).sin()), square(-(t * PI).cos()));
        let point = |around: Vec2| vec3(square(around.y) * radius, height, square(around.x) * radius);
        circle(sides).map(|around| Vertex::at(point(around) * half_size)).collect()
    }))
}

/// A tube through (centre, radius) points, with blunt closed ends.
pub fn tube(path: &[(Vec3, f32)], sides: usize) -> Shape {
    let last = path.len() - 1;
    let heading = |index: usize| (path[(index + 1).min(last)].0 - path[index.saturating_sub(1)].0).normalize();
    let tip = |index: usize, sign: f32| vec![Vertex::at(path[index].0 + heading(index) * path[index].1 * sign); sides];
    let mut across = heading(0).any_orthonormal_vector();
    let mut rings = vec![tip(0, -0.6)];
    for (index, &(centre, radius)) in path.iter().enumerate() {
        across = Quat::from_rotation_arc(heading(index.saturating_sub(1)), heading(index)) * across;
        rings.push(ring(Vertex::at(centre), across * radius, heading(index).cross(across) * radius, sides));
    }
    rings.push(tip(last, 0.6));
    Shape::loft(rings)
}

/// A tube of one thickness.
pub fn rod(path: impl IntoIterator<Item = Vec3>, radius: f32, sides: usize) -> Shape {
    tube(&path.into_iter().map(|point| (point, radius)).collect::<Vec<_>>(), sides)
}

/// A closed roll of padding along a ring that runs anticlockwise about `axis`.
pub fn hoop(path: &[Vertex], axis: Vec3, thickness: Vec2, sides: usize) -> Shape {
    let centre = path.iter().map(|vertex| vertex.position).sum::<Vec3>() / path.len() as f32;
    let offsets = circle(sides).chain([vec2(1.0, 0.0)]).map(|point| point * thickness);
    Shape::loft(offsets.map(|offset| {
        let outward = |vertex: &Vertex| (vertex.position - centre).reject_from(axis).normalize();
        path.iter().map(|vertex| vertex.moved(outward(vertex) * offset.x + axis * offset.y)).collect()
    }))
}
