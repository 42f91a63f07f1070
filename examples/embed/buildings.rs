//! The courtyard's floor and walls, as blocks.

use std::f32::consts::PI;

use throng::{
    Color,
    glam::{Quat, Vec3, vec3},
};

use super::block::{Block, Finish};

/// The X of each arch in the arcade, and of each door in the hall behind it.
pub const GATES: [f32; 3] = [-4.0, 0.0, 4.0];
pub const HALL_FRONT: f32 = -20.0;

const ARCADE_Z: f32 = -6.0;
const ARCADE_HEIGHT: f32 = 4.4;
const ARCH_RADIUS: f32 = 1.4;
const ARCH_SPRING: f32 = 2.1;

#[derive(Clone, Copy)]
struct Paint(u32, Finish);

const FLOOR: Paint = Paint(0xb9a88f, Finish::Paving);
const SANDSTONE: Paint = Paint(0xd2ac7c, Finish::Masonry);
const BRICK: Paint = Paint(0xb96a4b, Finish::Masonry);
const TRIM: Paint = Paint(0xe3d6bd, Finish::Plain);
const TIMBER: Paint = Paint(0x7a5136, Finish::Plain);
const DARK: Paint = Paint(0x1e2430, Finish::Plain);
const HEDGE: Paint = Paint(0x587a36, Finish::Leaves);

impl Paint {
    /// A block by the middle of its underside.
    fn on(self, base: Vec3, size: Vec3) -> Block {
        Block::new(base + Vec3::Y * size.y / 2.0, size, Color::hex(self.0), self.1)
    }
}

pub fn all() -> Vec<Block> {
    let mut blocks = Vec::new();
    planter(&mut blocks, vec3(7.6, 0.0, 2.0), 3.8);
    planter(&mut blocks, vec3(10.0, 0.0, -4.9), 3.0);
    pergola(&mut blocks);
    arcade(&mut blocks);
    hall(&mut blocks);
    // Last, so that what stands on it has already filled the depth buffer.
    blocks.push(FLOOR.on(Vec3::NEG_Y, vec3(600.0, 1.0, 600.0)));
    blocks
}

fn planter(blocks: &mut Vec<Block>, base: Vec3, length: f32) {
    blocks.extend([
        BRICK.on(base, vec3(length, 0.6, 0.8)),
        TRIM.on(base.with_y(0.6), vec3(length + 0.12, 0.08, 0.92)),
        HEDGE.on(base.with_y(0.68), vec3(length - 0.2, 0.36, 0.6)),
    ]);
}

/// Along the left wall. Its slats throw stripes over whoever walks below.
fn pergola(blocks: &mut Vec<Block>) {
    blocks.extend([
        BRICK.on(vec3(-9.0, 0.0, 3.0), vec3(0.6, 3.6, 17.2)),
        TRIM.on(vec3(-9.0, 3.6, 3.0), vec3(0.8, 0.15, 17.2)),
        TIMBER.on(vec3(-2.0, 3.0, -0.6), vec3(0.2, 0.22, 10.0)),
    ]);
    for z in [-2.4, 0.8, 4.0] {
        blocks.push(TRIM.on(vec3(-2.0, 0.0, z), vec3(0.3, 3.0, 0.3)));
        blocks.extend([0.0, 2.8].map(|y| TRIM.on(vec3(-2.0, y, z), vec3(0.44, 0.19, 0.44))));
    }
    blocks.extend((0..14).map(|slat| TIMBER.on(vec3(-5.1, 3.22, slat as f32 * 0.7 - 5.0), vec3(7.2, 0.14, 0.2))));
}

fn arcade(blocks: &mut Vec<Block>) {
    let wall = |left: f32, right: f32, bottom: f32| {
        SANDSTONE.on(vec3((left + right) / 2.0, bottom, ARCADE_Z), vec3(right - left, ARCADE_HEIGHT - bottom, 0.8))
    };
    let mut left = -30.0;
    for gate in GATES {
        blocks.push(wall(left, gate - ARCH_RADIUS, 0.0));
        left = gate + ARCH_RADIUS;
        // Strips fill the wall above the arch, and its ring of stones hides their steps.
        const STRIPS: usize = 20;
        blocks.extend((0..STRIPS).map(|strip| {
            let [from, to] = [strip, strip + 1].map(|edge| -ARCH_RADIUS * (PI * edge as f32 / STRIPS as f32).cos());
            let rise = (ARCH_RADIUS.powi(2) - from.abs().min(to.abs()).powi(2)).sqrt();
            wall(gate + from, gate + to, ARCH_SPRING + rise)
        }));
        const STONES: usize = 15;
        blocks.extend((0..STONES).map(|stone| {
            let turn = Quat::from_rotation_z(PI * (stone as f32 + 0.5) / STONES as f32);
            let center = vec3(gate, ARCH_SPRING, ARCADE_Z) + turn * Vec3::X * (ARCH_RADIUS + 0.12);
            let size = vec3(0.34, 0.34, if stone % 2 == 0 { 0.92 } else { 0.98 });
            Block { center, rotation: turn.to_array(), ..TRIM.on(center, size) }
        }));
        let impost = |side: f32| vec3(gate + side * (ARCH_RADIUS + 0.12), ARCH_SPRING - 0.16, ARCADE_Z);
        blocks.extend([-1.0, 1.0].map(|side| TRIM.on(impost(side), vec3(0.48, 0.16, 1.04))));
    }
    blocks.extend([wall(left, 30.0, 0.0), TRIM.on(vec3(0.0, ARCADE_HEIGHT, ARCADE_Z), vec3(60.0, 0.2, 1.1))]);
}

/// The walkers come out of its doors and go back into them.
fn hall(blocks: &mut Vec<Block>) {
    let opening = |base: Vec3, width: f32, height: f32| {
        [
            TRIM.on(base - Vec3::Y * 0.12, vec3(width + 0.3, height + 0.27, 0.1)),
            DARK.on(base, vec3(width, height, 0.14)),
        ]
    };
    blocks.extend(GATES.into_iter().flat_map(|gate| opening(vec3(gate, 0.0, HALL_FRONT), 2.4, 3.0)));
    blocks.extend((-10..=4).flat_map(|bay| opening(vec3(bay as f32 * 2.0, 4.7, HALL_FRONT), 0.8, 1.4)));
    blocks.extend([
        BRICK.on(vec3(-6.0, 0.0, HALL_FRONT - 3.0), vec3(32.0, 7.0, 6.0)),
        TRIM.on(vec3(-6.0, 7.0, HALL_FRONT - 3.0), vec3(32.6, 0.3, 6.6)),
    ]);
}
