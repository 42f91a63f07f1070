//! Surfaces under construction, and their conversion to parts.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use super::armature::{Armature, GROUP, SLOTS};
use crate::{Color, Material, Mesh, MeshBuilder, Morph, Part, Result};

/// How much each slot of an [`Armature`] moves a vertex.
#[derive(Clone, Copy, Default)]
pub struct Weights([f32; SLOTS]);

impl Weights {
    pub fn of(slot: usize) -> Self {
        Self::default().toward(slot, 1.0)
    }

    /// Hands a share of the whole over to `slot`.
    pub fn toward(mut self, slot: usize, share: f32) -> Self {
        self.0.iter_mut().for_each(|weight| *weight *= 1.0 - share);
        self.0[slot] += share;
        self
    }

    pub fn mixed(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|slot| self.0[slot] * (1.0 - share) + other.0[slot] * share))
    }

    fn heaviest(&self) -> ([u16; 4], [f32; 4]) {
        let mut used: Vec<_> = (0..).zip(self.0).filter(|(_, weight)| *weight > 0.005).collect();
        used.sort_by(|a, b| b.1.total_cmp(&a.1));
        used.resize(4, (0, 0.0));
        (std::array::from_fn(|rank| used[rank].0), std::array::from_fn(|rank| used[rank].1))
    }
}

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    /// In linear light.
    pub color: Vec3,
    pub weights: Weights,
}

impl Vertex {
    pub fn at(position: Vec3) -> Self {
        Self { position, color: Vec3::ONE, weights: Weights::default() }
    }

    pub fn bound(self, weights: Weights) -> Self {
        Self { weights, ..self }
    }

    pub fn tinted(self, color: Vec3) -> Self {
        Self { color: self.color * color, ..self }
    }

    pub fn shaded(self, brightness: f32) -> Self {
        self.tinted(Vec3::splat(brightness))
    }

    pub fn moved(self, offset: Vec3) -> Self {
        Self { position: self.position + offset, ..self }
    }
}

/// A vertex colour from sRGB written as `0xrrggbb`.
pub fn rgb(hex: u32) -> Vec3 {
    Vec3::from_slice(&Color::hex(hex).to_linear())
}

/// Triangles whose vertices are joined wherever they coincide, so patches that share an edge shade as one surface.
#[derive(Clone, Default)]
pub struct Shape {
    vertices: Vec<Vertex>,
    triangles: Vec<[usize; 3]>,
}

impl Shape {
    /// Joins rows of equal length. From the front, each row runs to the right and the next is above it.
    pub fn sheet(rows: impl IntoIterator<Item = Vec<Vertex>>) -> Self {
        let mut shape = Self::default();
        for row in rows {
            let (start, width) = (shape.vertices.len(), row.len());
            if start > 0 {
                for above in start..start + width - 1 {
                    let below = above - width;
                    shape.triangles.extend([[below, below + 1, above + 1], [below, above + 1, above]]);
                }
            }
            shape.vertices.extend(row);
        }
        shape
    }

    /// Joins closed rings, each of which runs anticlockwise when seen from the next.
    pub fn loft(rings: impl IntoIterator<Item = Vec<Vertex>>) -> Self {
        Self::sheet(rings.into_iter().map(|mut ring| {
            ring.push(ring[0]);
            ring
        }))
    }

    pub fn and(mut self, other: Self) -> Self {
        let start = self.vertices.len();
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|corner| corner + start)));
        self.vertices.extend(other.vertices);
        self
    }

    pub fn map(mut self, change: impl Fn(Vertex) -> Vertex) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = change(*vertex));
        self
    }

    pub fn bound(self, weights: Weights) -> Self {
        self.map(|vertex| vertex.bound(weights))
    }

    pub fn tinted(self, color: Vec3) -> Self {
        self.map(|vertex| vertex.tinted(color))
    }

    pub fn shaded(self, brightness: f32) -> Self {
        self.tinted(Vec3::splat(brightness))
    }

    pub fn moved(self, offset: Vec3) -> Self {
        self.map(|vertex| vertex.moved(offset))
    }

    pub fn placed(self, placement: Affine3A) -> Self {
        self.map(|vertex| Vertex { position: placement.transform_point3(vertex.position), ..vertex })
    }

    /// Adds the right half to a left half.
    pub fn symmetric(self) -> Self {
        let left = self.map(|mut vertex| {
            if vertex.position.x.abs() < 1e-5 {
                vertex.position.x = 0.0;
            }
            vertex
        });
        let mut right = left.clone().map(|mut vertex| {
            vertex.position.x *= -1.0;
            vertex.weights.0[GROUP..].rotate_left(GROUP);
            vertex
        });
        right.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        left.and(right)
    }

    /// A part that follows its vertices' weights. Each morph is the same shape with its vertices elsewhere.
    pub fn skinned(&self, material: &Material, armature: &Armature, morphs: &[(&str, Self)]) -> Result<Part> {
        let (mut mesh, kept) = self.welded();
        for (name, target) in morphs {
            let offsets = kept.iter().map(|&index| target.vertices[index].position - self.vertices[index].position);
            mesh = mesh.morph(Morph::new(*name, offsets.collect()));
        }
        let (joints, weights) = kept.iter().map(|&index| self.vertices[index].weights.heaviest()).unzip();
        let mesh = mesh.weights(joints, weights).build()?;
        Part::skinned(material.name(), &mesh, material, &armature.skeleton, &armature.bindings)
    }

    /// A part that follows one slot.
    pub fn rigid(&self, material: &Material, armature: &Armature, slot: usize) -> Result<Part> {
        let (bone, bone_from_model) = armature.bindings[slot];
        Part::rigid(material.name(), &self.welded().0.build()?, material, &armature.skeleton, bone, bone_from_model)
    }

    /// For scenery, whose edges are either all hard or all smooth.
    pub fn mesh(&self, is_smooth: bool) -> Result<Mesh> {
        if is_smooth {
            return self.welded().0.build();
        }
        let triangles = self.triangles.iter().map(|corners| corners.map(|corner| self.vertices[corner]));
        let facet = |[a, b, c]: [Vertex; 3]| {
            Some([a, b, c]).zip((b.position - a.position).cross(c.position - a.position).try_normalize())
        };
        let corners: Vec<_> =
            triangles.filter_map(facet).flat_map(|(corners, normal)| corners.map(|one| (one, normal))).collect();
        Mesh::builder(corners.iter().map(|(one, _)| one.position).collect())
            .normals(corners.iter().map(|&(_, normal)| normal).collect())
            .colors(corners.iter().map(|(Vertex { color, .. }, _)| Color::linear(color.x, color.y, color.z)).collect())
            .build()
    }

    /// The mesh with smooth normals, and the vertex of this shape that each of its own came from.
    fn welded(&self) -> (MeshBuilder, Vec<usize>) {
        // Adding zero makes the two signs of zero one key.
        let key = |value: Vec3| (value + 0.0).to_array().map(f32::to_bits);
        let mut first_at = HashMap::with_capacity(self.vertices.len());
        let points: Vec<usize> = (self.vertices.iter().enumerate())
            .map(|(index, vertex)| *first_at.entry(key(vertex.position)).or_insert(index))
            .collect();
        let mut normals = vec![Vec3::ZERO; points.len()];
        let mut numbers = vec![None; points.len()];
        let (mut kept, mut indices) = (Vec::new(), Vec::new());
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| self.vertices[corner].position);
            if a == b || b == c || c == a {
                continue;
            }
            for &corner in corners {
                let point = points[corner];
                normals[point] += (b - a).cross(c - a);
                let source = if self.vertices[point].color == self.vertices[corner].color { point } else { corner };
                indices.push(*numbers[source].get_or_insert_with(|| {
                    kept.push(source);
                    kept.len() as u32 - 1
                }));
            }
        }
        let vertices = || kept.iter().map(|&index| &self.vertices[index]);
        let mesh = Mesh::builder(vertices().map(|vertex| vertex.position).collect())
            .normals(kept.iter().map(|&index| normals[points[index]].normalize_or(Vec3::Y)).collect())
            .colors(vertices().map(|Vertex { color, .. }| Color::linear(color.x, color.y, color.z)).collect())
            .indices(indices);
        (mesh, kept)
    }
}

impl FromIterator<Shape> for Shape {
    fn from_iter<I: IntoIterator<Item = Shape>>(shapes: I) -> Self {
        shapes.into_iter().fold(Self::default(), Self::and)
    }
}

/// A white material. The part that is made with it takes its name.
pub fn material(name: &str, roughness: f32) -> Result<Material> {
    Material::builder(name).roughness(roughness).build()
}
