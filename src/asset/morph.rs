//! Blend shapes: as they are given, and as a mesh keeps them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// A blend shape: offsets that are added to a mesh, times a weight, before skinning.
#[derive(Clone, Debug)]
#[must_use]
pub struct Morph {
    pub(crate) name: String,
    pub(crate) positions: Vec<Vec3>,
    pub(crate) normals: Option<Vec<Vec3>>,
    pub(crate) tangents: Option<Vec<Vec3>>,
    pub(crate) is_binary: bool,
}

impl Morph {
    /// Takes one position offset for each vertex.
    pub fn new(name: impl Into<String>, positions: Vec<Vec3>) -> Self {
        Self { name: name.into(), positions, normals: None, tangents: None, is_binary: false }
    }

    /// Adds one normal offset for each vertex.
    pub fn with_normals(self, normals: Vec<Vec3>) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Adds one tangent offset for each vertex.
    pub fn with_tangents(self, tangents: Vec<Vec3>) -> Self {
        Self { tangents: Some(tangents), ..self }
    }
}

/// A morph of a mesh, without its offsets.
pub(crate) struct MorphTarget {
    pub name: String,
    /// A weight over a half counts as 1, and any other as 0.
    pub is_binary: bool,
}

impl MorphTarget {
    pub fn applied(&self, weight: f32) -> f32 {
        if self.is_binary { f32::from(weight > 0.5) } else { weight }
    }
}

/// What one morph does to one vertex. Baked models hold these as they are.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MorphOffset {
    pub morph: u32,
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec3,
}

impl MorphOffset {
    /// Those that are not zero. Most morphs move only a face, or a part of one.
    pub(super) fn of(morphs: &[Morph], vertex: usize) -> impl Iterator<Item = Self> {
        morphs.iter().zip(0..).filter_map(move |(source, morph)| {
            let position = source.positions[vertex];
            let [normal, tangent] =
                [&source.normals, &source.tangents].map(|all| all.as_ref().map_or(Vec3::ZERO, |all| all[vertex]));
            ([position, normal, tangent] != [Vec3::ZERO; 3]).then_some(Self { morph, position, normal, tangent })
        })
    }
}

/// What VRM 1.0 calls an expression that VRM 0.x calls `name`. Any other name stays as it is.
pub(crate) fn current_expression_name(name: &str) -> &str {
    match name {
        "joy" => "happy",
        "sorrow" => "sad",
        "fun" => "relaxed",
        "a" => "aa",
        "i" => "ih",
        "u" => "ou",
        "e" => "ee",
        "o" => "oh",
        "blink_l" => "blinkLeft",
        "blink_r" => "blinkRight",
        "lookup" => "lookUp",
        "lookdown" => "lookDown",
        "lookleft" => "lookLeft",
        "lookright" => "lookRight",
        other => other,
    }
}
