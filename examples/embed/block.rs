//! The engine's one shape.

use bytemuck::{Pod, Zeroable};
use throng::{
    Color,
    glam::{Quat, Vec3},
};

/// The pattern on a block. `shaders/block.frag` has these numbers too.
#[derive(Clone, Copy)]
pub enum Finish {
    Plain = 0,
    Masonry = 1,
    Paving = 2,
    Leaves = 3,
}

/// A box, as `shaders/block.vert` reads it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Block {
    pub center: Vec3,
    pub half_size: Vec3,
    pub rotation: [f32; 4],
    pub color: [f32; 4],
    pub finish: u32,
}

impl Block {
    pub fn new(center: Vec3, size: Vec3, color: Color, finish: Finish) -> Self {
        let rotation = Quat::IDENTITY.to_array();
        Self { center, half_size: size / 2.0, rotation, color: color.to_linear(), finish: finish as u32 }
    }
}
