use std::{
    collections::{BTreeSet, HashMap},
    sync::atomic::{AtomicU64, Ordering},
};

use glam::{Vec2, Vec3, Vec4};

use super::{Bounds, Color, Lists, Morph, MorphOffset, MorphTarget, Prebaked, Shared, UvSet, transform::is_one};
use crate::{
    Result,
    error::{ensure, quoted},
};

/// Squares of larger numbers would overflow when triangles are measured.
const MAX_COORDINATE: f32 = 1e12;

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
    pub morphs: Vec<MorphTarget>,
    /// For each vertex, in the order of the morphs.
    pub morph_offsets: Lists<MorphOffset>,
    /// Triangle lists over the one set of vertices. Parts that share a mesh are skinned together.
    pub surfaces: Vec<Vec<u32>>,
    /// A mesh with no weights has the single joint 0.
    pub joints: Vec<UsedJoint>,
    pub has_weights: bool,
    /// The furthest that all morphs together move a vertex, at weights of 1.
    pub morph_reach: f32,
    pub prebaked: Prebaked,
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
    pub(super) positions: Vec<Vec3>,
    pub(super) normals: Option<Vec<Vec3>>,
    pub(super) tangents: Option<Vec<Vec4>>,
    pub(super) uvs: [Option<Vec<Vec2>>; 2],
    pub(super) colors: Option<Vec<Color>>,
    pub(super) weight_sets: Vec<WeightSet>,
    pub(super) morphs: Vec<Morph>,
    pub(super) surfaces: Vec<Vec<u32>>,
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
        let morphs = std::mem::take(&mut self.morphs);
        let offsets = Lists::collect((0..self.positions.len()).map(|vertex| MorphOffset::of(&morphs, vertex)));
        let targets = morphs.into_iter().map(|Morph { name, is_binary, .. }| MorphTarget { name, is_binary });
        Ok(self.finish(targets.collect(), offsets, Prebaked::default()))
    }

    /// With morphs as a mesh keeps them.
    pub(super) fn build_stored(
        self,
        morphs: Vec<MorphTarget>,
        offsets: Lists<MorphOffset>,
        prebaked: Prebaked,
    ) -> Result<Mesh> {
        self.check()?;
        let count = self.positions.len();
        let is_usable = |one: &MorphOffset| {
            (one.morph as usize) < morphs.len() && [one.position, one.normal, one.tangent].iter().all(in_range)
        };
        let is_in_order = |vertex: usize| offsets.of(vertex).is_sorted_by(|a, b| a.morph < b.morph);
        let fits = offsets.is_whole(count) && offsets.items.iter().all(is_usable) && (0..count).all(is_in_order);
        ensure!(fits, "morphs", "their offsets do not fit the mesh");
        ensure!(!self.surfaces.is_empty(), "indices", "there are none");
        Ok(self.finish(morphs, offsets, prebaked))
    }

    fn finish(self, morphs: Vec<MorphTarget>, morph_offsets: Lists<MorphOffset>, prebaked: Prebaked) -> Mesh {
        let (mut influences, influence_starts) = self.normalized_influences();
        let joints = compact_joints(&mut influences, &influence_starts, &self.positions);
        let reach = |vertex: usize| morph_offsets.of(vertex).iter().map(|offset| offset.position.length()).sum::<f32>();
        static BUILT: AtomicU64 = AtomicU64::new(0);
        Mesh(Shared::new(MeshData {
            serial: BUILT.fetch_add(1, Ordering::Relaxed),
            morph_reach: (0..self.positions.len()).map(reach).fold(0.0, f32::max),
            has_weights: !self.weight_sets.is_empty(),
            positions: self.positions,
            normals: self.normals,
            tangents: self.tangents,
            uvs: self.uvs,
            colors: self.colors,
            morphs,
            morph_offsets,
            prebaked,
            surfaces: self.surfaces,
            joints,
            influences,
            influence_starts,
        }))
    }

    fn check(&self) -> Result<()> {
        let count = self.positions.len();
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
            own.iter_mut().filter(|_| !is_one(sum)).for_each(|influence| influence.weight /= sum);
            own.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.joint.cmp(&b.joint)));
            starts.push(all.len());
        }
        (all, starts)
    }
}

fn in_range(value: &Vec3) -> bool {
    value.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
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
