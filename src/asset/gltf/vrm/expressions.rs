//! Makes each expression a morph, so that looks and clips drive it as they do any other.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::Vec3;
use serde_json::Value;

use super::names::{ANIMATION, VRM_0, VRM_1};
use crate::{
    Result,
    asset::{
        Morph, current_expression_name,
        gltf::{
            document::Document,
            messages::excerpt,
            nodes::Hierarchy,
            untyped::{items, number},
        },
        loading::Budget,
    },
};

/// What an expression does to one mesh.
#[derive(Clone)]
struct Expression {
    name: String,
    is_binary: bool,
    /// Morph targets with their weights.
    targets: Vec<(usize, f32)>,
}

/// By the index of the mesh.
pub(in crate::asset::gltf) struct Expressions(HashMap<usize, Vec<Expression>>);

/// A mesh, one of its morph targets, and a weight.
type Bind = (usize, usize, f32);

impl Expressions {
    /// A morph target that has an expression's name gives it up, and gets `.target` after its own.
    pub fn read(document: &mut Document<'_>, hierarchy: &Hierarchy) -> Self {
        let in_scene: HashSet<usize> = hierarchy.mesh_nodes.iter().map(|&(_, mesh)| mesh).collect();
        // An expression that moves nothing can still be set, so that one program suits every avatar.
        let spare = in_scene.iter().copied().min_by_key(|&mesh| (document.morph_names[mesh].is_empty(), mesh));
        let (mut of_mesh, mut names) = (HashMap::<usize, Vec<Expression>>::new(), HashSet::new());
        for (name, fields, binds) in listed(document) {
            if name.is_empty() || !names.insert(name.clone()) {
                continue;
            }
            let recolors = ["materialValues", "materialColorBinds", "textureTransformBinds"];
            if recolors.iter().any(|key| !items(&fields[key]).is_empty()) {
                document.warn(format!("expression {} changes materials; only its morphs are kept", excerpt(&name)));
            }
            let mut targets: BTreeMap<usize, Vec<(usize, f32)>> = BTreeMap::new();
            for (mesh, target, weight) in binds.into_iter().filter(|(mesh, ..)| in_scene.contains(mesh)) {
                targets.entry(mesh).or_default().push((target, weight.clamp(0.0, 1.0)));
            }
            targets.extend(spare.filter(|_| targets.is_empty()).map(|mesh| (mesh, Vec::new())));
            for (mesh, targets) in targets {
                let expression = Expression { name: name.clone(), is_binary: fields["isBinary"] == true, targets };
                of_mesh.entry(mesh).or_default().push(expression);
            }
        }
        let taken = document.morph_names.iter_mut().flatten().filter(|name| names.contains(*name));
        taken.for_each(|name| name.push_str(".target"));
        Self(of_mesh)
    }

    /// The expressions of some vertices of a mesh, whose morph targets are `targets`.
    pub fn morphs(&self, mesh: usize, targets: &[Morph], vertices: usize, budget: &Budget<'_>) -> Result<Vec<Morph>> {
        let blend = |expression: &Expression| {
            // Each target is read through, which takes as long as making it did.
            budget.reserve(((1 + expression.targets.len()) * vertices + expression.name.len()) as u64, 36)?;
            let sum = |offsets: fn(&Morph) -> Option<&Vec<Vec3>>| {
                let mut sums = None;
                for &(target, weight) in &expression.targets {
                    let Some(offsets) = targets.get(target).and_then(offsets) else { continue };
                    let sums = sums.get_or_insert_with(|| vec![Vec3::ZERO; vertices]);
                    sums.iter_mut().zip(offsets).for_each(|(sum, offset)| *sum += offset * weight);
                }
                sums
            };
            Ok(Morph {
                name: expression.name.clone(),
                positions: sum(|target| Some(&target.positions)).unwrap_or_else(|| vec![Vec3::ZERO; vertices]),
                normals: sum(|target| target.normals.as_ref()),
                tangents: sum(|target| target.tangents.as_ref()),
                is_binary: expression.is_binary,
            })
        };
        self.0.get(&mesh).into_iter().flatten().map(blend).collect()
    }
}

/// Each expression's name, fields and binds. Presets come first, and have the names of VRM 1.0.
fn listed<'a>(document: &'a Document<'_>) -> Vec<(String, &'a Value, Vec<Bind>)> {
    let index = |value: &Value| usize::try_from(value.as_u64()?).ok();
    if document.extension(VRM_1).is_object() {
        let bind = |bind: &Value| {
            let mesh = document.root.nodes.get(index(&bind["node"])?)?.mesh?;
            Some((mesh.value(), index(&bind["index"])?, number(&bind["weight"], 1.0)))
        };
        let binds = |fields: &Value| items(&fields["morphTargetBinds"]).iter().filter_map(bind).collect();
        return named(document, VRM_1).map(|(name, fields)| (name.clone(), fields, binds(fields))).collect();
    }
    let bind =
        |bind: &Value| Some((index(&bind["mesh"])?, index(&bind["index"])?, number(&bind["weight"], 100.0) / 100.0));
    let preset = |fields: &'a Value| fields["presetName"].as_str().filter(|name| !["", "unknown"].contains(name));
    let mut groups: Vec<_> = items(&document.extension(VRM_0)["blendShapeMaster"]["blendShapeGroups"]).iter().collect();
    groups.sort_by_key(|fields| preset(fields).is_none());
    let expression = |fields: &'a Value| {
        let name = match (preset(fields).map(str::to_lowercase), fields["name"].as_str().unwrap_or_default()) {
            (Some(preset), _) => current_expression_name(&preset).to_owned(),
            // VRoid wrote this one before it was a preset.
            (None, "Surprised") => "surprised".into(),
            (None, name) => name.into(),
        };
        (name, fields, items(&fields["binds"]).iter().filter_map(bind).collect())
    };
    groups.into_iter().map(expression).collect()
}

fn named<'a>(document: &'a Document<'_>, extension: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    let expressions = &document.extension(extension)["expressions"];
    ["preset", "custom"].into_iter().filter_map(move |kind| expressions[kind].as_object()).flatten()
}

/// In a VRM Animation, the nodes whose translation along X is the weight of an expression, with its name.
pub(in crate::asset::gltf) fn animated_expressions<'a>(document: &'a Document<'_>) -> HashMap<usize, &'a str> {
    let node = |(name, fields): (&'a String, &Value)| Some((fields["node"].as_u64()? as usize, name.as_str()));
    named(document, ANIMATION).filter_map(node).collect()
}
