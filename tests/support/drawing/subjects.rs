//! Crowds, meshes and materials to draw.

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

/// One part, named `prop`.
pub fn prop(mesh: MeshBuilder, material: MaterialBuilder) -> Look {
    let (skeleton, mesh, material) = (one_bone(), mesh.build().unwrap(), material.build().unwrap());
    let part =
        Part::rigid("prop", &mesh, &material, &skeleton, skeleton.bone("root").unwrap(), Affine3A::IDENTITY).unwrap();
    Look::new(&Model::new(&skeleton, vec![part], Vec::new()).unwrap())
}

pub fn unlit(color: Color) -> MaterialBuilder {
    Material::builder("paint").unlit(true).base_color(color)
}

pub fn image(width: u32, pixels: &[[u8; 4]]) -> Image {
    Image::new([width, pixels.len() as u32 / width], pixels.concat()).unwrap()
}
