//! A VRM's own map of humanoid bones.

use serde_json::Value;

use super::names::{ANIMATION, VRM_0, VRM_1};
use crate::asset::{
    BoneId,
    gltf::{document::Document, messages::excerpt, nodes::Hierarchy, untyped::items},
};

/// The file's humanoid map, in names that `HumanBone` reads. Any other file has none.
pub fn humanoid_roles(document: &Document<'_>, hierarchy: &Hierarchy) -> Vec<(String, BoneId)> {
    let bones = |extension: &str| &document.extension(extension)["humanoid"]["humanBones"];
    let (named, thumb): (Vec<(&str, &Value)>, _) = match bones(VRM_1).as_object().or(bones(ANIMATION).as_object()) {
        Some(bones) => {
            (bones.iter().map(|(name, bone)| (name.as_str(), bone)).collect(), ["Metacarpal", "Proximal", "Distal"])
        }
        None => (items(bones(VRM_0)).iter().filter_map(|bone| Some((bone["bone"].as_str()?, bone))).collect(), FINGER),
    };
    let role = |(name, fields): (&str, &Value)| {
        let bone = hierarchy.bone(&fields["node"]);
        // VRM 0.x writes -1 for a bone that is absent.
        if bone.is_none() && fields["node"].is_u64() {
            document.warn(format!("humanoid bone {} is not a node of the skeleton, and is ignored", excerpt(name)));
        }
        Some((numbered(name, if name.contains("Thumb") { thumb } else { FINGER }), bone?))
    };
    named.into_iter().filter_map(role).collect()
}

const FINGER: [&str; 3] = ["Proximal", "Intermediate", "Distal"];

/// `leftIndexProximal` becomes `leftIndex1`.
fn numbered(name: &str, joints: [&str; 3]) -> String {
    let finger =
        joints.iter().zip(1..).find_map(|(joint, number)| Some(format!("{}{number}", name.strip_suffix(joint)?)));
    finger.unwrap_or_else(|| name.into())
}
