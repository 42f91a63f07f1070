use super::body_class::{Class, joint_classes};
use crate::{
    asset::{Skin, TextureSlot, UvSet},
    look::Look,
};

/// Everything besides the mesh that decides its geometry. Nothing that re-dressing changes belongs here.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GeometryOptions {
    /// The UV set of the normal map that the mesh came with.
    pub tangent_set: Option<UvSet>,
    pub classes: Vec<Class>,
}

impl GeometryOptions {
    pub fn new(skin: &Skin, look: &Look) -> Self {
        let parts = look.parts().filter(|part| part.skin() == skin);
        let mut normal_maps = parts.filter_map(|part| part.material().texture(TextureSlot::Normal));
        let tangent_set = normal_maps.next().map(|texture| texture.uv_set).filter(|_| skin.mesh.0.normals.is_some());
        Self { tangent_set, classes: joint_classes(skin, look.rig()) }
    }
}
