//! Turns the places of a body's limbs back into a pose.

use glam::{Affine3A, Vec3};

use super::{anatomy::Anatomy, physics::Place, start::Start};
use crate::animation::Pose;

pub(super) struct PoseWriter {
    pub pose: Pose,
    bindings: Vec<Binding>,
}

/// A bone that moves with another limb than its parent does. All other bones keep the pose that they went limp in.
struct Binding {
    bone: usize,
    limb: usize,
    limb_from_bone: Affine3A,
    /// The limb that the bone's parent moves with, or else it moves with the character's root.
    carrier: Option<usize>,
    parent_from_carrier: Affine3A,
}

impl PoseWriter {
    pub fn new(anatomy: &Anatomy, start: &Start) -> Self {
        let (skeleton, bones) = (&anatomy.skeleton, &start.meters_from_bones);
        let mut is_above_body = vec![false; bones.len()];
        for bone in skeleton.bones().rev() {
            if let Some(parent) = skeleton.parent(bone) {
                is_above_body[parent.index()] |= is_above_body[bone.index()] || anatomy.owners[bone.index()].is_some();
            }
        }
        let (mut owners, mut bindings) = (anatomy.owners.clone(), Vec::new());
        for (bone, parent) in skeleton.bones().map(|bone| (bone.index(), skeleton.parent(bone))) {
            let carrier = parent.and_then(|parent| owners[parent.index()]);
            // IK targets and the like may hold props, so they go along with the nearest limb.
            if owners[bone].is_none() && !is_above_body[bone] {
                let distance = |limb: &usize| start.limbs[*limb].capsule.distance(bones[bone].translation.into());
                owners[bone] = carrier.or((0..start.limbs.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))));
            }
            let Some(limb) = owners[bone].filter(|&limb| Some(limb) != carrier) else { continue };
            let meters_from_parent = parent.map_or(start.meters_from_model, |parent| bones[parent.index()]);
            let meters_from_carrier = carrier
                .map_or(Affine3A::from_translation(start.meters_from_model.translation.into()), |carrier| {
                    start.limbs[carrier].place.matrix()
                });
            bindings.push(Binding {
                bone,
                limb,
                limb_from_bone: start.limbs[limb].place.matrix().inverse() * bones[bone],
                carrier,
                parent_from_carrier: meters_from_parent.inverse() * meters_from_carrier,
            });
        }
        Self { pose: start.pose.clone(), bindings }
    }

    /// `root` is where the model's origin now is. It must not have turned.
    pub fn follow(&mut self, places: &[Place], root: Vec3) {
        let root = Place { position: root, rotation: glam::Quat::IDENTITY };
        for binding in &self.bindings {
            let carrier_from_limb =
                places[binding.limb].relative_to(binding.carrier.map_or(root, |carrier| places[carrier]));
            let local = &mut self.pose.locals[binding.bone];
            let moved =
                local.moved_to(binding.parent_from_carrier * carrier_from_limb.matrix() * binding.limb_from_bone);
            if moved.translation.is_finite() {
                *local = moved;
            }
        }
    }
}
