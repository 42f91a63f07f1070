//! Reads spring bones, their colliders and node constraints. One that names no bone is left out.

use glam::Vec3;
use serde_json::Value;

use super::names::VRM_0;
use crate::{
    Result,
    asset::{
        BoneId, Collider, ColliderShape, Constraint, ConstraintKind, Dynamics, Spring, SpringJoint,
        gltf::{
            document::Document,
            nodes::{Hierarchy, node_extension},
            untyped::{items, number},
        },
    },
};

/// VRM 0.x gives the last bone of a branch this length.
const TIP_0: f32 = 0.07;

pub(in crate::asset::gltf) fn read_dynamics(document: &Document<'_>, hierarchy: &Hierarchy) -> Result<Dynamics> {
    let mut reader = Reader { document, hierarchy, dynamics: Dynamics::default() };
    match document.extension("VRMC_springBone") {
        Value::Null => reader.springs_0(&document.extension(VRM_0)["secondaryAnimation"])?,
        fields => reader.springs_1(fields)?,
    }
    let constraint = |(node, bone): (_, &Option<BoneId>)| {
        constraint(&node_extension(node, "VRMC_node_constraint")["constraint"], (*bone)?, hierarchy)
    };
    let constraints = document.root.nodes.iter().zip(&hierarchy.bones).filter_map(constraint).collect();
    Ok(Dynamics { constraints, ..reader.dynamics })
}

struct Reader<'a> {
    document: &'a Document<'a>,
    hierarchy: &'a Hierarchy,
    dynamics: Dynamics,
}

impl Reader<'_> {
    fn springs_1(&mut self, fields: &Value) -> Result<()> {
        let mut collider = |fields: &Value| {
            let (sphere, capsule) = (&fields["shape"]["sphere"], &fields["shape"]["capsule"]);
            let shape = if capsule.is_object() {
                let ends = ["offset", "tail"].map(|key| vector(&capsule[key], Vec3::ZERO));
                ColliderShape::Capsule { ends, radius: number(&capsule["radius"], 0.0) }
            } else {
                let center = vector(&sphere["offset"], Vec3::ZERO);
                ColliderShape::Sphere { center, radius: number(&sphere["radius"], 0.0) }
            };
            self.add_collider(&fields["node"], shape)
        };
        let colliders: Vec<_> = items(&fields["colliders"]).iter().map(&mut collider).collect();
        let group = |group: &Value| picked(&colliders, &group["colliders"]).flatten().copied().collect();
        let groups: Vec<_> = items(&fields["colliderGroups"]).iter().map(group).collect();
        for spring in items(&fields["springs"]) {
            let joint = |fields: &Value| Some(joint(self.hierarchy.bone(&fields["node"])?, fields, "stiffness"));
            self.add_spring(items(&spring["joints"]).iter().filter_map(joint).collect(), 0.0, spring, &groups)?;
        }
        Ok(())
    }

    fn springs_0(&mut self, fields: &Value) -> Result<()> {
        let mut group = |group: &Value| {
            let sphere = |fields: &Value| {
                // These offsets alone were left in Unity's axes.
                let center = vector(&fields["offset"], Vec3::ZERO) * Vec3::new(1.0, 1.0, -1.0);
                self.add_collider(
                    &group["node"],
                    ColliderShape::Sphere { center, radius: number(&fields["radius"], 0.0) },
                )
            };
            items(&group["colliders"]).iter().filter_map(sphere).collect()
        };
        let groups: Vec<_> = items(&fields["colliderGroups"]).iter().map(&mut group).collect();
        let skeleton = &self.hierarchy.skeleton;
        for spring in items(&fields["boneGroups"]) {
            for root in items(&spring["bones"]).iter().filter_map(|node| self.hierarchy.bone(node)) {
                // The importer numbers bones depth first, so a branch is a run of them.
                let is_below =
                    |&bone: &BoneId| bone == root || skeleton.parent(bone).is_some_and(|parent| parent >= root);
                let branch = skeleton.list()[root.index()..].iter().map(|bone| bone.id).take_while(is_below);
                // The specification spells it so.
                self.add_spring(
                    branch.map(|bone| joint(bone, spring, "stiffiness")).collect(),
                    TIP_0,
                    spring,
                    &groups,
                )?;
            }
        }
        Ok(())
    }

    fn add_collider(&mut self, node: &Value, shape: ColliderShape) -> Option<usize> {
        self.dynamics.colliders.push(Collider { bone: self.hierarchy.bone(node)?, shape });
        Some(self.dynamics.colliders.len() - 1)
    }

    fn add_spring(&mut self, joints: Vec<SpringJoint>, tip: f32, fields: &Value, groups: &[Vec<usize>]) -> Result<()> {
        let groups = || picked(groups, &fields["colliderGroups"]);
        let listed = items(&fields["colliderGroups"]).len() + groups().map(Vec::len).sum::<usize>();
        self.document.budget.reserve((joints.len() + listed) as u64, size_of::<SpringJoint>() as u64)?;
        let (colliders, center) = (groups().flatten().copied().collect(), self.hierarchy.bone(&fields["center"]));
        self.dynamics.springs.extend((!joints.is_empty()).then_some(Spring { joints, colliders, center, tip }));
        Ok(())
    }
}

fn joint(bone: BoneId, fields: &Value, stiffness: &str) -> SpringJoint {
    SpringJoint {
        bone,
        stiffness: number(&fields[stiffness], 1.0),
        drag: number(&fields["dragForce"], 0.5),
        gravity: vector(&fields["gravityDir"], Vec3::NEG_Y) * number(&fields["gravityPower"], 0.0),
        radius: number(&fields["hitRadius"], 0.0),
    }
}

fn constraint(fields: &Value, bone: BoneId, hierarchy: &Hierarchy) -> Option<Constraint> {
    let axis = |name: &Value| {
        let name = name.as_str()?;
        let axis = Vec3::AXES[['X', 'Y', 'Z'].iter().position(|&letter| name.ends_with(letter))?];
        Some(if name.starts_with("Negative") { -axis } else { axis })
    };
    let (kind, fields) = match ["roll", "aim", "rotation"].map(|kind| &fields[kind]) {
        [roll, ..] if roll.is_object() => (ConstraintKind::Roll(axis(&roll["rollAxis"])?), roll),
        [_, aim, _] if aim.is_object() => (ConstraintKind::Aim(axis(&aim["aimAxis"])?), aim),
        [.., rotation] => (ConstraintKind::Rotation, rotation),
    };
    Some(Constraint { bone, source: hierarchy.bone(&fields["source"])?, kind, weight: number(&fields["weight"], 1.0) })
}

/// A list in VRM 1.0, and an object in 0.x.
fn vector(value: &Value, default: Vec3) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| number(&value[axis], number(&value[["x", "y", "z"][axis]], default[axis]))))
}

fn picked<'a, T>(list: &'a [T], indices: &'a Value) -> impl Iterator<Item = &'a T> {
    items(indices).iter().filter_map(move |index| list.get(usize::try_from(index.as_u64()?).ok()?))
}
