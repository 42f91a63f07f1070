use glam::Affine3A;

use super::{BoneId, Material, Mesh, Shared, Skeleton, largest_scale};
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

    /// Model units for each unit of the mesh, in the rest pose.
    pub fn rest_scale(&self) -> f32 {
        let rest = self.skeleton.rest_matrices();
        let scale = |joint: &Joint| largest_scale(&(rest[joint.bone.index()] * joint.bone_from_mesh).matrix3);
        self.joints.iter().map(scale).fold(1e-15, f32::max)
    }

    fn new(skeleton: &Skeleton, mesh: &Mesh, joints: Vec<Joint>, is_rigid: bool) -> Result<Self> {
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
        Self(Shared::new(PartData { name: name.into(), skin: skin.clone(), surface, material: material.clone() }))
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

    /// Whether `name` is the part's name or its material's.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name() == name || !name.is_empty() && self.material().name() == name
    }

    pub(crate) fn skin(&self) -> &Skin {
        &self.0.skin
    }
}
