//! The crowd among geometry that the engine draws with its own shaders, layout and shadow map.

use std::f32::consts::FRAC_PI_2;

use throng::{
    AlphaMode, Camera, Color, Crowd, Lighting, Material,
    ash::vk,
    glam::{Affine3A, Vec3, vec3},
};

use crate::support::{
    drawing::*,
    harness::{
        PLAIN, Pixels,
        block::{Block, Finish},
        canvas::Setup,
        engine::Engine,
        with_each_allocator, with_host,
    },
};

const SIZE: [u32; 2] = [128, 128];

/// Under a white sun and no other light, with three frames in flight.
fn shoot(engine: &mut Engine<'_>, crowd: &Crowd, camera: Camera, sun_direction: Vec3) -> Pixels {
    let mut light = Lighting::default();
    (light.sun_direction, light.sun_color, light.tone_mapping) = (sun_direction, Color::WHITE, false);
    [light.sky_color, light.ground_color, light.fog_color] = [Color::BLACK; 3];
    for _ in 0..3 {
        let commands = engine.frames.begin().unwrap();
        // SAFETY: the frame has just begun and is submitted next, and every camera here fills the canvas.
        unsafe { engine.record(commands, crowd, camera, light) }.unwrap();
        engine.frames.submit(&[], &[]).unwrap();
    }
    // SAFETY: an output has one sample, and every frame has been submitted.
    unsafe { Pixels::of(engine.canvas.output(0)) }
}

#[test]
fn a_wall_hides_the_crowd_and_is_hidden_by_it() {
    let (red, blue) = (Color::linear(1.0, 0.0, 0.0), Color::linear(0.0, 0.0, 1.0));
    let wall = [Block::new(Vec3::ZERO, vec3(3.0, 6.0, 0.2), blue, Finish::Plain)];
    // Each square lies across an edge of the wall: those on the left before it, and those on the right behind.
    // The blended ones are too faint to shade it.
    let mut crowd = Crowd::new();
    for (y, paint) in [(1.5, unlit(red)), (-1.5, unlit(red.with_alpha(0.4)).alpha_mode(AlphaMode::Blended))] {
        let look = prop(square(), paint);
        for (x, z) in [(-1.5, 0.3), (1.5, -0.3)] {
            crowd.spawn(&look, Affine3A::from_translation(vec3(x, y, z))).unwrap();
        }
    }
    let expected = [
        ("bare wall", vec3(0.0, 1.5, 0.0), Vec3::Z),
        ("opaque, before the wall", vec3(-1.0, 1.5, 0.0), Vec3::X),
        ("opaque, behind the wall", vec3(1.0, 1.5, 0.0), Vec3::Z),
        ("opaque, past its edge", vec3(2.0, 1.5, 0.0), Vec3::X),
        ("blended, before the wall", vec3(-1.0, -1.5, 0.0), vec3(0.4, 0.0, 0.6)),
        ("blended, behind the wall", vec3(1.0, -1.5, 0.0), Vec3::Z),
        ("blended, past its edge", vec3(2.0, -1.5, 0.0), Vec3::X * 0.4),
    ];
    let camera = Camera::look_at(Vec3::Z * 8.0, Vec3::ZERO, SIZE);
    with_host(|host| {
        for setup in [PLAIN, Setup { samples: vk::SampleCountFlags::TYPE_4, classic_pass: true, ..PLAIN }] {
            let mut engine = Engine::new(host, setup, 256, &wall).unwrap();
            engine.resize(SIZE).unwrap();
            let picture = shoot(&mut engine, &crowd, camera, Vec3::NEG_Z);
            for (what, point, color) in expected {
                let seen = picture.seen_at(&camera, point).truncate();
                assert!(seen.distance(color) < 0.03, "{what}: {seen} with {setup:?}");
            }
        }
    });
}

#[test]
fn shadows_fall_both_ways_through_the_engines_map() {
    let slab = |center, size| Block::new(center, size, Color::WHITE, Finish::Plain);
    let (tile, flat) = (prop(square(), Material::builder("tile")), Affine3A::from_rotation_x(-FRAC_PI_2));
    // The engine's floor is on the left and the crowd's on the right. The other's caster is over each, out of sight.
    let blocks = [slab(vec3(-2.0, -0.1, 0.0), vec3(4.0, 0.2, 4.0)), slab(vec3(2.0, 12.0, 1.0), vec3(2.0, 0.1, 2.0))];
    let mut crowd = Crowd::new();
    for (place, scale) in [(Vec3::X * 2.0, 2.0), (vec3(-2.0, 12.0, 1.0), 1.0)] {
        crowd
            .spawn(&tile, Affine3A::from_translation(place) * Affine3A::from_scale(Vec3::splat(scale)) * flat)
            .unwrap();
    }
    with_each_allocator(|host| {
        let mut engine = Engine::new(host, Setup { size: SIZE, ..PLAIN }, 512, &blocks).unwrap();
        // The eyes put the floors in the first cascade, then the second. Tilting the sun moves the shadows.
        for eye in [vec3(0.0, 6.0, 7.0), vec3(0.0, 10.0, 17.0)] {
            for (sun_direction, shaded_z) in [(Vec3::NEG_Y, 1.0), (vec3(0.0, -12.0, -2.0), -1.0)] {
                let camera = Camera::look_at(eye, Vec3::ZERO, SIZE);
                let picture = shoot(&mut engine, &crowd, camera, sun_direction);
                for (floor, x) in [("the engine's", -2.0), ("the crowd's", 2.0)] {
                    let [shade, sun] = [shaded_z, -shaded_z].map(|z| picture.seen_at(&camera, vec3(x, 0.0, z)).y);
                    assert!(shade < 0.05 && sun > 0.8, "{shade} and {sun} on {floor} floor, from {eye}");
                }
            }
        }
    });
}
