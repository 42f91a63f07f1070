//! A house and a tree.

use glam::{Affine3A, Vec3, vec3};

use super::{
    primitives::{ellipsoid, lathe},
    shape::{Shape, Vertex, material, rgb},
};
use crate::{Model, Part, Result, Skeleton, Transform, random::Random};

const HALF_WIDTH: f32 = 3.3;
const HALF_DEPTH: f32 = 4.0;
const EAVES: f32 = 9.0;
const RIDGE: f32 = 12.6;
const PAINT: u32 = 0xf4efe4;

pub fn house() -> Result<Model> {
    // It goes on below the ground, to stand on a slope.
    let gable = [(-HALF_WIDTH, -2.0), (HALF_WIDTH, -2.0), (HALF_WIDTH, EAVES), (0.0, RIDGE), (-HALF_WIDTH, EAVES)];
    let walls = prism(&gable, HALF_DEPTH).and(block(vec3(1.6, 11.6, -1.5), vec3(0.4, 1.5, 0.55)).shaded(0.7));
    let slope = |side: f32| {
        let (x, y) = (side * (HALF_WIDTH + 0.2), EAVES - 0.22);
        let mut corners = [(0.0, RIDGE), (x, y), (x, y + 0.3), (0.0, RIDGE + 0.3)];
        if side < 0.0 {
            corners.reverse();
        }
        prism(&corners, HALF_DEPTH + 0.35)
    };
    let front = facade().moved(Vec3::Z * HALF_DEPTH);
    let trim = front.clone().and(front.placed(Affine3A::from_rotation_y(std::f32::consts::PI)));
    model(
        [("Walls", 0.95, walls), ("Roof", 0.8, slope(1.0).and(slope(-1.0)).tinted(rgb(0xa8533a))), ("Trim", 0.5, trim)],
        false,
    )
}

/// In the plane of a wall that faces +Z.
fn facade() -> Shape {
    let painted = |center: Vec3, half_size: Vec3| block(center, half_size).tinted(rgb(PAINT));
    let window = |(x, y): (f32, f32)| {
        let at = vec3(x, y, 0.0);
        let bars = painted(at, vec3(0.03, 0.8, 0.11)).and(painted(at + Vec3::Y * 0.25, vec3(0.5, 0.03, 0.11)));
        let glass = block(at, vec3(0.5, 0.8, 0.08)).tinted(rgb(0x2b3a4a));
        painted(at, vec3(0.62, 0.92, 0.05))
            .and(glass)
            .and(bars)
            .and(painted(at - Vec3::Y * 0.95, vec3(0.72, 0.06, 0.2)))
    };
    let upper = [4.7, 7.4].into_iter().flat_map(|y| [-2.0, 0.0, 2.0].map(|x| (x, y)));
    let windows: Shape = upper.chain([(0.0, 1.8), (2.0, 1.8), (0.0, 10.2)]).map(window).collect();
    let door = painted(vec3(-2.0, 1.3, 0.0), vec3(0.72, 1.35, 0.06))
        .and(block(vec3(-2.0, 1.2, 0.0), vec3(0.56, 1.25, 0.09)).tinted(rgb(0x2f4a3c)));
    let plinth = block(Vec3::Y * -0.75, vec3(HALF_WIDTH, 1.25, 0.04)).tinted(rgb(0x77716a));
    windows.and(door).and(plinth).and(painted(Vec3::Y * 3.25, vec3(HALF_WIDTH, 0.1, 0.14)))
}

pub fn tree() -> Result<Model> {
    let trunk = lathe(&[(0.42, -1.0, 0.8), (0.36, 0.0, 0.8), (0.24, 0.6, 1.0), (0.18, 3.6, 1.0), (0.0, 4.5, 1.0)], 8);
    let mut random = Random::new(3);
    let clump = |number: usize| {
        let (angle, share) = (2.4 * number as f32, number as f32 / 12.0);
        let center = vec3(angle.cos(), 0.0, angle.sin()) * 1.7 * (1.0 - share * share) + Vec3::Y * (3.9 + 2.9 * share);
        ellipsoid(vec3(1.0, 0.82, 1.0) * (1.15 + 0.45 * random.unit()), 10)
            .moved(center)
            .shaded(0.62 + 0.25 * share + 0.13 * random.unit())
    };
    let leaves = (0..13).map(clump).collect::<Shape>().tinted(rgb(0x5f8f3a));
    model([("Trunk", 0.95, trunk.tinted(rgb(0x6b4a30))), ("Leaves", 0.9, leaves)], true)
}

fn block(center: Vec3, Vec3 { x, y, z }: Vec3) -> Shape {
    prism(&[(-x, -y), (x, -y), (x, y), (-x, y)], z).moved(center)
}

/// Draws a convex outline, which runs anticlockwise, out along Z both ways.
fn prism(outline: &[(f32, f32)], half_depth: f32) -> Shape {
    let ring = |z: f32| outline.iter().map(|&(x, y)| Vertex::at(vec3(x, y, z))).collect::<Vec<_>>();
    let [back, front] = [-half_depth, half_depth].map(ring);
    Shape::loft([vec![back[0]; outline.len()], back, front.clone(), vec![front[0]; outline.len()]])
}

fn model<const N: usize>(pieces: [(&str, f32, Shape); N], is_smooth: bool) -> Result<Model> {
    let mut bones = Skeleton::builder();
    let root = bones.bone("Root", None, Transform::IDENTITY);
    let skeleton = bones.build()?;
    let part = |(name, roughness, shape): (&str, f32, Shape)| {
        Part::rigid(name, &shape.mesh(is_smooth)?, &material(name, roughness)?, &skeleton, root, Affine3A::IDENTITY)
    };
    Model::new(&skeleton, pieces.into_iter().map(part).collect::<Result<_>>()?, Vec::new())
}
