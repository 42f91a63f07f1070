//! Fur on an animal, on the trim of a coat, and on a prop with no bones of its own. Writes `fur.png`.

use throng::{
    Color, Crowd, Fur, Image, Look, Material, Mesh, Part, Skeleton, Texture, Transform, UvSet, Wind, builtin,
    glam::{Affine3A, Quat, Vec2, Vec3},
    standalone::{Gpu, Offscreen, Stage},
};

fn main() -> throng::Result<()> {
    let mut crowd = Crowd::new();
    let place = |x: f32, z: f32, turn: f32| {
        Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), Vec3::new(x, 0.0, z))
    };

    // The default coat takes its colours from the surface.
    let animal = builtin::animal();
    let mut fox = Look::new(&animal);
    fox.set_fur("Body", Some(&Fur::for_size(1.0)))?;
    let id = crowd.spawn(&fox, place(-0.2, 0.45, -0.9))?;
    crowd.play(id, animal.clip("walk")?)?;

    let person = builtin::person();
    let mut dressed = Look::bare(person.skeleton());
    let parts = [
        ("Skin", "Honey"),
        ("Face", "#ffffff"),
        ("Hair_Bob", "Espresso"),
        ("Bottom", "Charcoal"),
        ("Shoes", "Brown"),
        ("Top", "White"),
        ("Coat_Winter", "Crimson"),
        ("Trim_Winter", "#ffffff"),
    ];
    for (name, color) in parts {
        dressed.wear(person.parts_named(name)?)?;
        dressed.set_color(name, color.parse()?)?;
    }
    dressed.set_fur("Trim_Winter", Some(&Fur::for_size(1.3)))?;
    let id = crowd.spawn(&dressed, place(-0.95, -0.9, 0.3))?;
    crowd.play(id, person.clip("wave")?)?;

    // Mould has colours of its own, and grows in patches.
    let mut mould = Fur::for_size(1.4);
    (mould.root_color, mould.tip_color) = (Color::hex(0x2f5a22), Color::hex(0xd2e8a0));
    (mould.uses_surface_color, mould.gravity) = (false, 0.1);
    mould.distribution = Some(Texture::new(&patches()?));
    let mut mouldy = crate_of(0.55)?;
    mouldy.set_fur("crate", Some(&mould))?;
    crowd.spawn(&mouldy, place(0.7, 0.2, 0.5))?;

    let mut stage = Stage::new(Vec3::new(0.0, 1.05, 2.6), Vec3::new(-0.05, 0.68, 0.0));
    stage.wind = Wind::new(Vec3::X * 0.4);
    Offscreen::new(&Gpu::new()?, [1280, 720], 4)?.render(&crowd, &stage)?.save_png("fur.png")?;
    println!("Wrote fur.png");
    Ok(())
}

fn patches() -> throng::Result<Image> {
    let texel = |index: u32| {
        let point = Vec2::new((index % 64) as f32, (index / 64) as f32) * std::f32::consts::TAU / 64.0;
        let value = 0.45 + 0.7 * (point.x + 1.3 * point.y.sin()).sin() * (point.y + (2.0 * point.x).cos()).cos();
        [(255.0 * value) as u8, 0, 0, 255]
    };
    Image::new([64, 64], (0..64 * 64).flat_map(texel).collect())
}

fn crate_of(side: f32) -> throng::Result<Look> {
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(Vec2::from);
    let (mut positions, mut normals) = (Vec::new(), Vec::new());
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let (across, up) = normal.any_orthonormal_pair();
        positions
            .extend(corners.map(|uv| (across * (uv.x - 0.5) + up * (uv.y - 0.5) + (normal + Vec3::Y) / 2.0) * side));
        normals.extend([normal; 6]);
    }
    let mesh = Mesh::builder(positions).normals(normals).uvs(UvSet::First, corners.repeat(6)).build()?;
    let wood = Material::builder("wood").base_color(Color::hex(0x8a6238)).build()?;
    let mut bones = Skeleton::builder();
    let root = bones.bone("root", None, Transform::IDENTITY);
    let skeleton = bones.build()?;
    let mut look = Look::bare(&skeleton);
    look.wear([&Part::rigid("crate", &mesh, &wood, &skeleton, root, Affine3A::IDENTITY)?])?;
    Ok(look)
}
