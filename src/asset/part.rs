use std::sync::Arc;

use glam::Affine3A;

use super::{BoneId, Bounds, Material, Mesh, PartBoxes, Shared, Skeleton, largest_scale};
use crate::{
    Result,
    error::{ensure, quoted},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Joint {
    pub bone: BoneId,
    pub bone_from_mesh: Affine3A,
}

/// A mesh bound to a skeleton: what one skinning job deforms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Skin(pub Shared<SkinData>);

#[derive(Clone)]
pub(crate) struct SkinData {
    pub skeleton: Skeleton,
    pub mesh: Mesh,
    /// One for each joint that the mesh uses.
    pub joints: Vec<Joint>,
    pub is_rigid: bool,
    /// It was made for another skeleton, and bound to this one.
    pub is_attached: bool,
    pub default_morph_weights: Vec<f32>,
    /// The glTF node, which tells apart meshes whose morphs have the same names.
    pub node: Option<usize>,
    /// The parts of one file share an allowance for their impostors.
    pub parts_in_file: usize,
}

impl SkinData {
    pub fn skinned(skeleton: &Skeleton, mesh: &Mesh, joints: &[(BoneId, Affine3A)]) -> Result<Self> {
        ensure!(mesh.0.has_weights, "mesh", "it has no joint weights");
        let bind = |number: u16| {
            let count = joints.len();
            ensure!(usize::from(number) < count, "weights", "they use joint {number}, but the skin has {count} joints");
            let (bone, bone_from_mesh) = joints[usize::from(number)];
            Ok(Joint { bone, bone_from_mesh })
        };
        let joints = mesh.0.joints.iter().map(|used| bind(used.number)).collect::<Result<_>>()?;
        Self::new(skeleton, mesh, joints, false)
    }

    pub fn rigid(skeleton: &Skeleton, mesh: &Mesh, bone: BoneId, bone_from_mesh: Affine3A) -> Result<Self> {
        Self::new(skeleton, mesh, vec![Joint { bone, bone_from_mesh }; mesh.0.joints.len()], true)
    }

    /// A `model_from_mesh` for each joint.
    pub fn palette(&self, model_from_bone: &[Affine3A]) -> Vec<Affine3A> {
        self.joints.iter().map(|joint| model_from_bone[joint.bone.index()] * joint.bone_from_mesh).collect()
    }

    /// Model units for each unit of the mesh, in the rest pose.
    pub fn rest_scale(&self) -> f32 {
        let rest = self.skeleton.rest_matrices();
        let scale = |joint: &Joint| largest_scale(&(rest[joint.bone.index()] * joint.bone_from_mesh).matrix3);
        self.joints.iter().map(scale).fold(1e-15, f32::max)
    }

    pub(super) fn new(skeleton: &Skeleton, mesh: &Mesh, joints: Vec<Joint>, is_rigid: bool) -> Result<Self> {
        for joint in &joints {
            skeleton.check(joint.bone)?;
            let element = || format!("bone {}", quoted(&skeleton.list()[joint.bone.index()].name));
            ensure!(joint.bone_from_mesh.is_finite(), element(), "its bind matrix is not finite");
        }
        let default_morph_weights = vec![0.0; mesh.0.morphs.len()];
        Ok(Self {
            skeleton: skeleton.clone(),
            mesh: mesh.clone(),
            joints,
            is_rigid,
            is_attached: false,
            default_morph_weights,
            node: None,
            parts_in_file: 1,
        })
    }
}

impl PartBoxes {
    pub fn of(part: &Part) -> Self {
        let joints = part.skin().joints.iter().zip(&part.mesh().0.joints);
        let boxes = joints.map(|(joint, used)| (joint.bone, joint.bone_from_mesh, used.bounds)).collect();
        Self { is_rigid: part.skin().is_rigid, boxes }
    }

    /// In the rest pose of a skeleton with these bones.
    pub fn bounds(&self, skeleton: &Skeleton) -> Bounds {
        let placed = |&(bone, matrix, bounds): &(BoneId, Affine3A, Bounds)| {
            bounds.transformed(&(skeleton.rest_matrices()[bone.index()] * matrix))
        };
        self.boxes.iter().map(placed).fold(Bounds::EMPTY, Bounds::union)
    }
}

impl std::ops::Deref for Skin {
    type Target = SkinData;

    fn deref(&self) -> &SkinData {
        &self.0
    }
}

/// Something that a character wears: a mesh with one material, bound to a skeleton.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Part(pub(crate) Shared<PartData>);

#[derive(Clone)]
pub(crate) struct PartData {
    pub name: String,
    pub skin: Skin,
    pub surface: usize,
    pub material: Material,
    /// Its material in each variant that changes it.
    pub variants: Arc<[(Arc<str>, Material)]>,
    /// Every variant of its file, since one may leave all parts as they are.
    pub variant_names: Arc<[Arc<str>]>,
    pub is_hidden: bool,
}

impl Part {
    /// A part that bends. The mesh's joint numbers index `joints`: each is a bone and its inverse bind matrix.
    pub fn skinned(
        name: &str,
        mesh: &Mesh,
        material: &Material,
        skeleton: &Skeleton,
        joints: &[(BoneId, Affine3A)],
    ) -> Result<Self> {
        Self::whole(name, SkinData::skinned(skeleton, mesh, joints), material)
    }

    /// A part that follows one bone, placed by `bone_from_mesh`.
    pub fn rigid(
        name: &str,
        mesh: &Mesh,
        material: &Material,
        skeleton: &Skeleton,
        bone: BoneId,
        bone_from_mesh: Affine3A,
    ) -> Result<Self> {
        Self::whole(name, SkinData::rigid(skeleton, mesh, bone, bone_from_mesh), material)
    }

    fn whole(name: &str, skin: Result<SkinData>, material: &Material) -> Result<Self> {
        let skin = skin.map_err(|error| error.within(format_args!("part {}", quoted(name))))?;
        Ok(Self::new(name, &Skin(Shared::new(skin)), 0, material))
    }

    pub(crate) fn new(name: &str, skin: &Skin, surface: usize, material: &Material) -> Self {
        let (name, skin, material) = (name.into(), skin.clone(), material.clone());
        Self(Shared::new(PartData {
            name,
            skin,
            surface,
            material,
            variants: Arc::default(),
            variant_names: Arc::default(),
            is_hidden: false,
        }))
    }

    /// The name. The primitives of one glTF node all have that node's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The material that it came with.
    pub fn material(&self) -> &Material {
        &self.0.material
    }

    /// The vertices, which other parts may share.
    pub fn mesh(&self) -> &Mesh {
        &self.0.skin.mesh
    }

    /// This part's triangles in [`mesh`](Self::mesh), three indices each.
    pub fn indices(&self) -> &[u32] {
        &self.mesh().0.surfaces[self.0.surface]
    }

    /// The skeleton that it is bound to.
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.skin.skeleton
    }

    /// The bone that a rigid part follows, or `None` for a skinned part.
    pub fn rigid_bone(&self) -> Option<BoneId> {
        self.0.skin.is_rigid.then(|| self.0.skin.joints[0].bone)
    }

    /// Whether its file hides it, with `KHR_node_visibility`. It is then hidden when it is put on.
    pub fn is_hidden_by_default(&self) -> bool {
        self.0.is_hidden
    }

    pub(crate) fn variant_names(&self) -> impl Iterator<Item = &str> {
        self.0.variant_names.iter().map(|name| &**name)
    }

    pub(crate) fn material_in(&self, variant: Option<&str>) -> &Material {
        let found = self.0.variants.iter().find(|(name, _)| Some(&**name) == variant);
        found.map_or(self.material(), |(_, material)| material)
    }

    /// Whether `name` is the part's name or its material's.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name() == name || !name.is_empty() && self.material().name() == name
    }

    pub(crate) fn skin(&self) -> &Skin {
        &self.0.skin
    }
}
