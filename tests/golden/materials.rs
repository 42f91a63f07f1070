//! Each texture slot, alpha mode and way of shading, on meshes and images that are made here.

use throng::{
    AlphaMode, Color, Crowd, Material, MaterialBuilder, MeshBuilder, Texture, TextureSlot, Toon, UvSet,
    glam::{Affine2, Affine3A, Vec2, Vec3},
};

use super::{
    comparison::{assert_caught, assert_golden},
    shot::{outdoors, ran},
};
use crate::support::drawing::{CORNERS, Studio, ball, image, prop, square};

/// So that a change to the levels of detail, which the crowds show, leaves these pictures alone.
fn in_full_detail(samples: u32, eye: [f32; 3], target: [f32; 3]) -> Studio {
    let mut studio = outdoors(samples, eye, target);
    studio.set(|settings| settings.lod_error = 0.0);
    studio
}

/// 64 texels square, with channels from 0 to 1 for each UV.
fn painted(texel: impl Fn(Vec2) -> [f32; 4]) -> Texture {
    let uvs = (0..64 * 64).map(|index| Vec2::new((index % 64) as f32 + 0.5, (index / 64) as f32 + 0.5) / 64.0);
    let texels: Vec<_> = uvs.map(|uv| texel(uv).map(|channel| (255.0 * channel).round() as u8)).collect();
    Texture::new(&image(64, &texels))
}

/// From -1 to 1 across each of `count` by `count` cells.
fn in_cell(uv: Vec2, count: f32) -> Vec2 {
    (uv * count).fract() * 2.0 - 1.0
}

fn checks(even: [f32; 4], odd: [f32; 4]) -> Texture {
    painted(|uv| if (uv * 4.0).floor().element_sum() % 2.0 == 0.0 { even } else { odd })
}

/// Props in a row along X, each two units across, standing on the ground.
fn row(props: impl IntoIterator<Item = (MeshBuilder, MaterialBuilder)>, spacing: f32) -> Crowd {
    let (mut crowd, props) = (Crowd::new(), Vec::from_iter(props));
    let middle = (props.len() - 1) as f32 / 2.0;
    for (index, (mesh, material)) in props.into_iter().enumerate() {
        let place = Vec3::new((index as f32 - middle) * spacing, 1.0, 0.0);
        crowd.spawn(&prop(mesh, material), Affine3A::from_translation(place)).unwrap();
    }
    crowd
}

/// Round studs. `green` is 1 for glTF's convention, and -1 for DirectX's.
fn studs(green: f32) -> Texture {
    painted(|uv| {
        let slope = Some(in_cell(uv, 4.0)).filter(|offset| offset.length() < 0.85).unwrap_or_default();
        let normal = Vec3::new(slope.x, -slope.y * green, 0.8).normalize();
        (normal * 0.5 + 0.5).extend(1.0).into()
    })
}

fn every_slot(normals: Texture) -> Crowd {
    let turned = Affine2::from_scale_angle_translation(Vec2::new(1.5, 0.75), 0.4, Vec2::new(0.1, 0.3));
    let colors = checks([0.9, 0.5, 0.2, 1.0], [0.7, 0.75, 0.8, 1.0]).with_transform(turned);
    let finish = painted(|uv| [0.0, 0.25 + 0.7 * uv.y, f32::from(uv.x > 0.5), 1.0]);
    let grooves = painted(|uv| [f32::from((uv.y * 3.0).fract() > 0.3), 1.0, 1.0, 1.0]);
    let ring = painted(|uv| [0.0, f32::from((uv.distance(Vec2::new(0.3, 0.35)) - 0.2).abs() < 0.025), 1.0 - uv.y, 1.0]);
    let material = Material::builder("everything")
        .metallic(1.0)
        .emissive(Color::linear(1.0, 0.8, 0.08))
        .texture(TextureSlot::BaseColor, colors)
        .texture(TextureSlot::Normal, normals)
        .texture(TextureSlot::MetallicRoughness, finish)
        .texture(TextureSlot::Occlusion, grooves.with_uv_set(UvSet::Second))
        .texture(TextureSlot::Emissive, ring.with_uv_set(UvSet::Second));
    let panel = square().uvs(UvSet::Second, CORNERS.map(|uv| Vec2::new(uv.y, 1.0 - uv.x)).into());
    row([(panel, material.clone()), (ball(), material)], 2.1)
}

#[test]
fn every_texture_slot_with_a_uv_transform_and_a_second_uv_set() {
    let mut studio = in_full_detail(4, [0.0, 1.3, 3.3], [0.0, 1.0, 0.0]);
    let picture = studio.render(&every_slot(studs(1.0)));
    assert_eq!((studio.statistics().visible, studio.statistics().impostors), (2, 0));
    assert_golden(&studio, &picture, "texture-slots");

    let picture = studio.render(&every_slot(studs(-1.0)));
    assert_caught(&studio, &picture, "texture-slots", "flipped-normal-map");
}

#[test]
fn cut_out_and_blended_surfaces_and_their_shadows() {
    let holes = painted(|uv| [0.2, 0.7, 0.3, in_cell(uv, 4.0).length().min(1.0)]);
    let sieve = Material::builder("sieve").alpha_mode(AlphaMode::Cutout(0.7)).double_sided(true);
    let sieve = sieve.texture(TextureSlot::BaseColor, holes);
    let fading = |color| {
        let material = Material::builder("veil").base_color(Color::hex(color)).alpha_mode(AlphaMode::Blended);
        material.texture(TextureSlot::BaseColor, painted(|uv| [1.0, 1.0, 1.0, 0.15 + 0.75 * uv.y]))
    };
    let mut crowd = row([(ball(), sieve.clone()), (square(), sieve), (ball(), fading(0xe03020))], 2.05);
    let in_front = Affine3A::from_translation(Vec3::new(1.0, 0.7, 1.3)) * Affine3A::from_scale(Vec3::splat(0.7));
    crowd.spawn(&prop(square(), fading(0x2050ff)), in_front).unwrap();
    // From one side, since a level edge can lie on a whole row of pixel centres, which drivers round either way.
    let mut studio = in_full_detail(1, [0.5, 2.2, 4.9], [0.0, 0.7, 0.0]);
    let (picture, statistics) = (studio.render(&crowd), studio.statistics());
    assert!(statistics.visible == 4 && statistics.impostors == 0 && ran(&statistics, "sort"), "{statistics:?}");
    assert_golden(&studio, &picture, "cut-out-and-blended");
}

#[test]
fn toon_shading_hard_soft_and_with_a_shade_texture() {
    let toon = |shift, sharpness| {
        let mut toon = Toon::new(Color::hex(0x8040a0));
        (toon.shift, toon.sharpness) = (shift, sharpness);
        Material::builder("cel").base_color(Color::hex(0xffc890)).toon(toon)
    };
    let patterned = toon(-0.6, 0.9).texture(TextureSlot::Shade, checks([1.0; 4], [0.2, 0.9, 0.5, 1.0]));
    let crowd = row([toon(-0.2, 1.0), toon(-0.2, 0.3), patterned].map(|material| (ball(), material)), 2.05);
    let mut studio = in_full_detail(4, [0.0, 1.6, 4.8], [0.0, 0.9, 0.0]);
    let picture = studio.render(&crowd);
    assert_eq!((studio.statistics().visible, studio.statistics().impostors), (3, 0));
    assert_golden(&studio, &picture, "toon");
}
