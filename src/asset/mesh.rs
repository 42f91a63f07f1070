use std::{
    collections::{BTreeSet, HashMap},
    sync::atomic::{AtomicU64, Ordering},
};

use glam::{Vec2, Vec3, Vec4};

use super::{Bounds, Color, Shared, UvSet};
use crate::{
    Result,
    error::{ensure, quoted},
};

/// Squares of larger numbers would overflow when triangles are measured.
const MAX_COORDINATE: f32 = 1e12;

/// A blend shape: offsets that are added to a mesh, times a weight, before skinning.
#[derive(Clone, Debug)]
#[must_use]
pub struct Morph {
    pub(crate) name: String,
    pub(crate) positions: Vec<Vec3>,
    pub(crate) normals: Option<Vec<Vec3>>,
    pub(crate) tangents: Option<Vec<Vec3>>,
    /// A weight over a half counts as 1, and any other as 0.
    pub(crate) is_binary: bool,
}

impl Morph {
    /// Takes one position offset for each vertex.
    pub fn new(name: impl Into<String>, positions: Vec<Vec3>) -> Self {
        Self { name: name.into(), positions, normals: None, tangents: None, is_binary: false }
    }

    pub(crate) fn applied(&self, weight: f32) -> f32 {
        if self.is_binary { f32::from(weight > 0.5) } else { weight }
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

/// One joint's share of a vertex. `joint` indexes [`MeshData::joints`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Influence {
    pub joint: u16,
    pub weight: f32,
}

/// A joint that moves at least one vertex.
pub(crate) struct UsedJoint {
    /// Its number in the arrays that the mesh was built from.
    pub number: u16,
    /// Holds the vertices that it moves, before morphs.
    pub bounds: Bounds,
}

pub(crate) struct MeshData {
    /// Rises with each mesh built. Draws go in this order, so every renderer settles a tie in depth alike.
    pub serial: u64,
    pub positions: Vec<Vec3>,
    pub normals: Option<Vec<Vec3>>,
    pub tangents: Option<Vec<Vec4>>,
    pub uvs: [Option<Vec<Vec2>>; 2],
    pub colors: Option<Vec<Color>>,
    pub morphs: Vec<Morph>,
    /// Triangle lists over the one set of vertices. Parts that share a mesh are skinned together.
    pub surfaces: Vec<Vec<u32>>,
    /// A mesh with no weights has the single joint 0.
    pub joints: Vec<UsedJoint>,
    pub has_weights: bool,
    /// The furthest that all morphs together move a vertex, at weights of 1.
    pub morph_reach: f32,
    influences: Vec<Influence>,
    influence_starts: Vec<usize>,
}

impl MeshData {
    /// Heaviest first. The weights are above zero and sum to 1.
    pub fn influences(&self, vertex: usize) -> &[Influence] {
        &self.influences[self.influence_starts[vertex]..self.influence_starts[vertex + 1]]
    }
}

/// Triangles with their vertex attributes, skin weights and morphs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mesh(pub(crate) Shared<MeshData>);

impl Mesh {
    /// Starts a mesh from its vertex positions. Every other array has one entry for each of them.
    pub fn builder(positions: Vec<Vec3>) -> MeshBuilder {
        MeshBuilder { positions, ..MeshBuilder::default() }
    }

    /// The vertex positions, before morphs and skinning.
    pub fn positions(&self) -> &[Vec3] {
        &self.0.positions
    }

    /// The names of the morphs, in order.
    pub fn morph_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.morphs.iter().map(|morph| morph.name.as_str())
    }
}

type WeightSet = (Vec<[u16; 4]>, Vec<[f32; 4]>);

/// Collects the arrays of a [`Mesh`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct MeshBuilder {
    positions: Vec<Vec3>,
    normals: Option<Vec<Vec3>>,
    tangents: Option<Vec<Vec4>>,
    uvs: [Option<Vec<Vec2>>; 2],
    colors: Option<Vec<Color>>,
    weight_sets: Vec<WeightSet>,
    morphs: Vec<Morph>,
    surfaces: Vec<Vec<u32>>,
}

impl MeshBuilder {
    /// Three indices for each triangle, anticlockwise from the front. Without them, vertices are taken in threes.
    pub fn indices(self, indices: Vec<u32>) -> Self {
        self.surfaces(vec![indices])
    }

    pub(crate) fn surfaces(self, surfaces: Vec<Vec<u32>>) -> Self {
        Self { surfaces, ..self }
    }

    /// Without normals, the mesh is shaded flat.
    pub fn normals(self, normals: Vec<Vec3>) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Tangents with their handedness in `w`. Without them, a normal map uses MikkTSpace tangents.
    pub fn tangents(self, tangents: Vec<Vec4>) -> Self {
        Self { tangents: Some(tangents), ..self }
    }

    /// Texture coordinates, with (0, 0) at an image's top left.
    pub fn uvs(mut self, set: UvSet, uvs: Vec<Vec2>) -> Self {
        self.uvs[set as usize] = Some(uvs);
        self
    }

    /// Colours that multiply the material's, each channel from 0 to 1.
    pub fn colors(self, colors: Vec<Color>) -> Self {
        Self { colors: Some(colors), ..self }
    }

    /// Adds four joints and their weights to each vertex; call it again for more.
    ///
    /// A vertex's weights are divided by their sum. If that is zero, its first joint moves it.
    pub fn weights(mut self, joints: Vec<[u16; 4]>, weights: Vec<[f32; 4]>) -> Self {
        self.weight_sets.push((joints, weights));
        self
    }

    /// Adds a blend shape.
    pub fn morph(mut self, morph: Morph) -> Self {
        self.morphs.push(morph);
        self
    }

    /// Checks that lengths agree, numbers are finite and indices are in range.
    pub fn build(mut self) -> Result<Mesh> {
        if self.surfaces.is_empty() {
            self.surfaces.push((0..self.positions.len() as u32).collect());
        }
        self.check()?;
        let (mut influences, influence_starts) = self.normalized_influences();
        let joints = compact_joints(&mut influences, &influence_starts, &self.positions);
        let reach = |vertex: usize| self.morphs.iter().map(|morph| morph.positions[vertex].length()).sum::<f32>();
        static BUILT: AtomicU64 = AtomicU64::new(0);
        Ok(Mesh(Shared::new(MeshData {
            serial: BUILT.fetch_add(1, Ordering::Relaxed),
            morph_reach: (0..self.positions.len()).map(reach).fold(0.0, f32::max),
            has_weights: !self.weight_sets.is_empty(),
            positions: self.positions,
            normals: self.normals,
            tangents: self.tangents,
            uvs: self.uvs,
            colors: self.colors,
            morphs: self.morphs,
            surfaces: self.surfaces,
            joints,
            influences,
            influence_starts,
        })))
    }

    fn check(&self) -> Result<()> {
        let count = self.positions.len();
        let in_range = |value: &Vec3| value.abs().cmple(Vec3::splat(MAX_COORDINATE)).all();
        check_array("positions", Some(&self.positions), count, in_range)?;
        check_array("normals", self.normals.as_ref(), count, in_range)?;
        check_array("tangents", self.tangents.as_ref(), count, |tangent| tangent.is_finite())?;
        check_array("colours", self.colors.as_ref(), count, |color| color.vec4().is_finite())?;
        for uvs in &self.uvs {
            check_array("texture coordinates", uvs.as_ref(), count, |uv| in_range(&uv.extend(0.0)))?;
        }
        for (joints, weights) in &self.weight_sets {
            check_array("joints", Some(joints), count, |_| true)?;
            // Exporters leave rounding errors just below zero.
            let usable = |weight: &f32| (-1e-3..MAX_COORDINATE).contains(weight);
            check_array("weights", Some(weights), count, |weights| weights.iter().all(usable))?;
        }
        for morph in &self.morphs {
            for offsets in [Some(&morph.positions), morph.normals.as_ref(), morph.tangents.as_ref()] {
                check_array(&format!("morph {}", quoted(&morph.name)), offsets, count, in_range)?;
            }
        }
        for indices in &self.surfaces {
            let length = indices.len();
            ensure!(length > 0 && length % 3 == 0, "indices", "{length} corners do not make whole triangles");
            let largest = indices.iter().copied().max().unwrap_or(0);
            ensure!((largest as usize) < count, "indices", "vertex {largest} is used, but there are {count} vertices");
        }
        Ok(())
    }

    fn normalized_influences(&self) -> (Vec<Influence>, Vec<usize>) {
        let mut all: Vec<Influence> = Vec::new();
        let mut starts = vec![0];
        for vertex in 0..self.positions.len() {
            let start = all.len();
            let pairs =
                self.weight_sets.iter().flat_map(|(joints, weights)| joints[vertex].iter().zip(weights[vertex]));
            all.extend(pairs.filter(|(_, weight)| *weight > 0.0).map(|(&joint, weight)| Influence { joint, weight }));
            if all.len() == start {
                let joint = self.weight_sets.first().map_or(0, |(joints, _)| joints[vertex][0]);
                all.push(Influence { joint, weight: 1.0 });
            }
            let own = &mut all[start..];
            let sum: f32 = own.iter().map(|influence| influence.weight).sum();
            own.iter_mut().for_each(|influence| influence.weight /= sum);
            own.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.joint.cmp(&b.joint)));
            starts.push(all.len());
        }
        (all, starts)
    }
}

/// Renumbers the joints to leave out those that move nothing, so no matrix is computed for them.
fn compact_joints(influences: &mut [Influence], starts: &[usize], positions: &[Vec3]) -> Vec<UsedJoint> {
    let numbers: BTreeSet<u16> = influences.iter().map(|influence| influence.joint).collect();
    let compact: HashMap<u16, u16> = numbers.iter().enumerate().map(|(new, &old)| (old, new as u16)).collect();
    let mut joints: Vec<_> = numbers.into_iter().map(|number| UsedJoint { number, bounds: Bounds::EMPTY }).collect();
    for (range, &position) in starts.windows(2).zip(positions) {
        for influence in &mut influences[range[0]..range[1]] {
            influence.joint = compact[&influence.joint];
            let bounds = &mut joints[usize::from(influence.joint)].bounds;
            *bounds = bounds.union(Bounds::of([position]));
        }
    }
    joints
}

fn check_array<T: std::fmt::Debug>(
    name: &str,
    values: Option<&Vec<T>>,
    count: usize,
    usable: impl Fn(&T) -> bool,
) -> Result<()> {
    let Some(values) = values else { return Ok(()) };
    ensure!(values.len() == count, name, "there are {} for {count} vertices", values.len());
    for (vertex, value) in values.iter().enumerate() {
        ensure!(usable(value), name, "vertex {vertex} has {value:?}, which is not finite or is out of range");
    }
    Ok(())
}
