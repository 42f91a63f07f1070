//! Crowds, meshes and materials to draw.

use std::f32::consts::{PI, TAU};

use throng::{
    CharacterId, Color, Crowd, Image, Look, Material, MaterialBuilder, Mesh, MeshBuilder, Model, Part, Playback,
    Skeleton, Transform, UvSet, builtin,
    glam::{Affine3A, Vec2, Vec3},
};

pub fn alone(look: &Look) -> (Crowd, CharacterId) {
    let mut crowd = Crowd::new();
    let id = crowd.spawn(look, Affine3A::IDENTITY).unwrap();
    (crowd, id)
}

/// Walking people in a square, 1.5 apart, that stretches away from the origin along -Z.
pub fn walkers(count: usize, look: impl Fn(usize) -> Look) -> Crowd {
    let (mut crowd, side, person) = (Crowd::new(), (count as f32).sqrt().ceil() as usize, builtin::person());
    for n in 0..count {
        let place = Vec3::new((n % side) as f32 - side as f32 / 2.0, 0.0, -((n / side) as f32)) * 1.5;
        let id = crowd.spawn(&look(n), Affine3A::from_translation(place)).unwrap();
        crowd.play(id, Playback::new(person.clip("walk").unwrap()).phase(n as f32 * 0.37)).unwrap();
    }
    crowd
}

/// Copies of a look in a square that faces +Z, with its middle at the origin.
pub fn wall_of(look: &Look, side: usize, spacing: f32) -> Crowd {
    let mut crowd = Crowd::new();
    for n in 0..side * side {
        let place = (Vec2::new((n % side) as f32, (n / side) as f32) - (side - 1) as f32 / 2.0) * spacing;
        crowd.spawn(look, Affine3A::from_translation(place.extend(0.0))).unwrap();
    }
    crowd
}

/// A few triangles would not repay a visibility buffer.
pub fn add_extras_out_of_sight(crowd: &mut Crowd, count: usize) {
    let extra = prop(ball(), unlit(Color::WHITE));
    (0..count).for_each(|_| _ = crowd.spawn(&extra, Affine3A::from_translation(Vec3::NEG_Y * 1e6)).unwrap());
}

pub fn one_bone() -> Skeleton {
    let mut bones = Skeleton::builder();
    bones.bone("root", None, Transform::IDENTITY);
    bones.build().unwrap()
}

pub const CORNERS: [Vec2; 4] = [Vec2::new(0.0, 1.0), Vec2::new(1.0, 1.0), Vec2::new(1.0, 0.0), Vec2::new(0.0, 0.0)];

/// Two units square, facing +Z, with an image the right way up on it.
pub fn square() -> MeshBuilder {
    let positions = CORNERS.map(|uv| Vec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0));
    Mesh::builder(positions.into())
        .indices(vec![0, 1, 2, 0, 2, 3])
        .normals(vec![Vec3::Z; 4])
        .uvs(UvSet::First, CORNERS.into())
}

/// Of radius 1, with its seam at the back. The second UVs are projected from the front.
pub fn ball() -> MeshBuilder {
    const STEPS: u32 = 24;
    let grid = |index: u32| Vec2::new((index % (STEPS + 1)) as f32, (index / (STEPS + 1)) as f32) / STEPS as f32;
    let uvs: Vec<_> = (0..(STEPS + 1).pow(2)).map(grid).collect();
    let point = |uv: &Vec2| {
        let (around, down) = (Vec2::from_angle(TAU * uv.x), Vec2::from_angle(PI * uv.y));
        Vec3::new(-around.y * down.y, down.x, -around.x * down.y)
    };
    let points: Vec<_> = uvs.iter().map(point).collect();
    let projected = points.iter().map(|point| Vec2::new(point.x, -point.y) * 0.5 + 0.5).collect();
    let corners = (0..STEPS * STEPS).map(|cell| cell + cell / STEPS);
    let indices = corners.flat_map(|at| [0, STEPS + 1, 1, 1, STEPS + 1, STEPS + 2].map(|step| at + step)).collect();
    Mesh::builder(points.clone()).normals(points).indices(indices).uvs(UvSet::First, uvs).uvs(UvSet::Second, projected)
}

/// One part, named `prop`.
pub fn prop(mesh: MeshBuilder, material: MaterialBuilder) -> Look {
    props([(mesh, material, Affine3A::IDENTITY)])
}

/// Parts on one bone, each in a place of its own.
pub fn props(pieces: impl IntoIterator<Item = (MeshBuilder, MaterialBuilder, Affine3A)>) -> Look {
    let skeleton = one_bone();
    let part = |(mesh, material, place): (MeshBuilder, MaterialBuilder, Affine3A)| {
        let (mesh, material) = (mesh.build().unwrap(), material.build().unwrap());
        Part::rigid("prop", &mesh, &material, &skeleton, skeleton.bone("root").unwrap(), place).unwrap()
    };
    Look::new(&Model::new(&skeleton, pieces.into_iter().map(part).collect(), Vec::new()).unwrap())
}

pub fn unlit(color: Color) -> MaterialBuilder {
    Material::builder("paint").unlit(true).base_color(color)
}

pub fn image(width: u32, pixels: &[[u8; 4]]) -> Image {
    Image::new([width, pixels.len() as u32 / width], pixels.concat()).unwrap()
}
