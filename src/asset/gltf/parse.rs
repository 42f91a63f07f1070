//! Turns JSON text into the typed root, and refuses what cannot be supported.

use gltf_json::{self as json, Extras};
use serde_json::Value;

use super::messages::{excerpt, one_line};
use crate::{Error, Result, asset::loading::Budget, error::ensure};

pub(super) const SUPPORTED_EXTENSIONS: &[&str] = &[
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "VRM",
    "VRMC_materials_mtoon",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];

/// Some exporters mark these as required, but a model keeps its shape and its base material without them.
const DISPENSABLE_EXTENSIONS: &[&str] = &[
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_volume",
];

const POINTER: &str = "KHR_animation_pointer";
/// An untyped object is a tree node with room for eleven entries.
const OBJECT_BYTES: u64 = 768;
const VALUE_BYTES: u64 = 64;

/// Also returns whether an animation channel had to be dropped.
pub(super) fn parse(text: &str, budget: &Budget<'_>) -> Result<(json::Root, bool)> {
    reserve(text, budget)?;
    if !text.contains(POINTER)
        && let Ok(root) = serde_json::from_str::<json::Root>(text)
    {
        check_support(&root.asset.version, root.extensions_required.iter().map(String::as_str))?;
        return Ok((root, false));
    }
    // The slower way mends what it can, and says where anything else is wrong.
    let mut raw: Value = serde_json::from_str(text).map_err(|cause| Error::invalid("JSON", cause))?;
    let required = raw["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    check_support(raw["asset"]["version"].as_str().unwrap_or("missing"), required)?;
    let dropped_channels = fill_optional_fields(&mut raw);
    let root = serde_path_to_error::deserialize(raw).map_err(|cause| {
        Error::invalid(format_args!("JSON at {}", excerpt(&cause.path().to_string())), one_line(cause.inner()))
    })?;
    Ok((root, dropped_channels))
}

/// Counts objects and values without building any.
fn reserve(text: &str, budget: &Budget<'_>) -> Result<()> {
    budget.reserve(text.len() as u64, 2)?;
    let (mut bytes, mut objects) = (text.bytes(), 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => {
                while bytes.find(|byte| matches!(byte, b'"' | b'\\')) == Some(b'\\') {
                    bytes.next();
                }
            }
            b'{' => {
                objects += 1;
                budget.check("JSON objects", objects, budget.options.max_elements, "max_elements")?;
                budget.reserve(1, OBJECT_BYTES)?;
            }
            b'[' => budget.reserve(2, VALUE_BYTES)?,
            b',' => budget.reserve(1, VALUE_BYTES)?,
            _ => {}
        }
    }
    Ok(())
}

fn check_support<'a>(version: &str, required: impl Iterator<Item = &'a str>) -> Result<()> {
    let is_two = version.split('.').next() == Some("2");
    ensure!(is_two, "asset version", "it is {}; only glTF 2 is supported", excerpt(version));
    for name in required {
        ensure!(
            SUPPORTED_EXTENSIONS.contains(&name) || DISPENSABLE_EXTENSIONS.contains(&name),
            format_args!("required extension {}", excerpt(name)),
            "it is not supported; export the model without it"
        );
    }
    Ok(())
}

/// The typed parser insists on fields that glTF makes optional. Returns whether a channel had to be dropped.
fn fill_optional_fields(raw: &mut Value) -> bool {
    fn items<'a>(value: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
        value.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    for scene in items(raw, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    let mut dropped = false;
    for channels in items(raw, "animations").filter_map(|animation| animation.get_mut("channels")?.as_array_mut()) {
        let before = channels.len();
        channels.iter_mut().filter_map(|channel| channel.get_mut("target")).for_each(follow_pointer);
        channels.retain(|channel| !channel["target"]["node"].is_null() && channel["target"]["path"] != "pointer");
        dropped |= channels.len() < before;
    }
    dropped
}

/// Rewrites a pointer to a node's transform or weights as the plain target that means the same.
fn follow_pointer(target: &mut Value) {
    let pointer = target["extensions"][POINTER]["pointer"].as_str();
    if let Some((node, path)) = pointer.and_then(|pointer| pointer.strip_prefix("/nodes/")?.split_once('/'))
        && let Ok(node) = node.parse::<u32>()
        && ["translation", "rotation", "scale", "weights"].contains(&path)
    {
        *target = serde_json::json!({"node": node, "path": path});
    }
}

/// A name for each morph target. Exporters put `targetNames` in the extras of the mesh, or of its first primitive.
pub(super) fn morph_names(mesh: &json::Mesh) -> Vec<String> {
    let count = mesh.primitives.iter().filter_map(|one| one.targets.as_ref()).map(Vec::len).max().unwrap_or(0);
    if count == 0 {
        return Vec::new();
    }
    let parse = |extras: &Extras| extras.as_ref().and_then(|raw| serde_json::from_str::<Value>(raw.get()).ok());
    let owners = [parse(&mesh.extras), parse(&mesh.primitives[0].extras)];
    let name = |morph: usize| owners.iter().flatten().find_map(|extras| extras["targetNames"][morph].as_str());
    (0..count).map(|morph| name(morph).map_or_else(|| format!("morph{morph}"), Into::into)).collect()
}
