//! A character's limbs at the moment it goes limp, in metres.

use glam::{Affine3A, Quat, Vec3};

use super::{Capsule, Ragdoll, capsule::mean_scale, physics::Place};
use crate::{
    Result,
    animation::Pose,
    crowd::{CharacterId, Crowd},
    error::ensure,
};

/// Velocities come from two poses this far apart.
const MOMENT: f32 = 1.0 / 120.0;
/// In metres. Outside these heights, rapier's tolerances do not suit a body.
const HEIGHTS: std::ops::RangeInclusive<f32> = 0.01..=1000.0;
/// In metres. Further out, a float cannot hold a limb's place.
const MAX_DISTANCE: f32 = 1e5;
/// As a share of the height. A limb that is further below the soles is there on purpose, as on a stair.
const MAX_DIP: f32 = 0.05;

pub(super) struct Start {
    pub pose: Pose,
    pub meters_from_model: Affine3A,
    pub meters_from_bones: Vec<Affine3A>,
    pub limbs: Vec<LimbStart>,
    pub height: f32,
}

pub(super) struct LimbStart {
    /// Takes the rest pose's model space to where the limb is now.
    pub meters_from_rest: Affine3A,
    pub place: Place,
    pub capsule: Capsule,
    /// Of the capsule's centre.
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Start {
    pub fn of(crowd: &Crowd, id: CharacterId, ragdoll: &Ragdoll, meters_from_world: Affine3A) -> Result<Self> {
        let carrier = crowd.lowest_mount(id)?;
        let (character, place) = (crowd.character(carrier)?, crowd.upright_at(carrier, crowd.now)?);
        let at = |seconds: f32| {
            let (animator, time) = (&character.animator, crowd.now.after(seconds.into()));
            // The root cannot turn while the body is limp, so any tilt goes into the pose.
            let (tilted, upright) = (crowd.world_at(id, time)?, crowd.upright_at(id, time)?);
            let pose = crowd.pose_at(id, time, (tilted != upright).then(|| upright.inverse() * tilted))?;
            let travel = animator.travel(character.look.rig().hips_or_root(), crowd.now, time);
            let moved = if carrier == id {
                upright * travel.matrix()
            } else {
                place * travel.matrix() * place.inverse() * upright
            };
            Result::Ok(Self::still(ragdoll, pose, meters_from_world * moved))
        };
        let mut start = at(0.0)?;
        start.check()?;
        // A clip may jump where it loops or starts, but hardly on both sides of one moment.
        let [before, after] = [(-MOMENT, at(-MOMENT)?), (MOMENT, at(MOMENT)?)];
        let (seconds, other) = if start.distance(&after.1) < 0.5 * start.distance(&before.1) { after } else { before };
        for (limb, other) in start.limbs.iter_mut().zip(other.limbs) {
            let turn = other.place.rotation * limb.place.rotation.conjugate();
            let spin = (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis() / seconds;
            let velocity = (other.capsule.center() - limb.capsule.center()) / seconds;
            if (spin + velocity).is_finite() {
                (limb.velocity, limb.spin) = (velocity, spin);
            }
        }
        start.clear_floor(ragdoll);
        Ok(start)
    }

    /// A capsule is not the shape of a foot, and dips into the floor as the foot rolls. Left there, it would kick.
    fn clear_floor(&mut self, ragdoll: &Ragdoll) {
        let floor = self.meters_from_model.transform_point3(ragdoll.0.anatomy.up * ragdoll.0.sole).y;
        for Capsule { start, end, radius } in self.limbs.iter_mut().map(|limb| &mut limb.capsule) {
            for end in [start, end] {
                let depth = floor + *radius - end.y;
                end.y += if (0.0..MAX_DIP * self.height).contains(&depth) { depth } else { 0.0 };
            }
        }
    }

    fn still(ragdoll: &Ragdoll, pose: Pose, meters_from_model: Affine3A) -> Self {
        let meters_from_bones: Vec<_> = pose.model_matrices().iter().map(|bone| meters_from_model * *bone).collect();
        let rest = ragdoll.0.anatomy.neutral.rest_matrices();
        let limbs = ragdoll.0.anatomy.segments.iter().zip(&ragdoll.0.limbs).map(|(segment, limb)| {
            let meters_from_rest = meters_from_bones[segment.bone.index()] * rest[segment.bone.index()].inverse();
            LimbStart {
                meters_from_rest,
                place: Place::nearest(
                    meters_from_rest * Affine3A::from_rotation_translation(segment.frame, segment.joint),
                ),
                capsule: limb.capsule.transformed(meters_from_rest),
                velocity: Vec3::ZERO,
                spin: Vec3::ZERO,
            }
        });
        let limbs: Vec<_> = limbs.collect();
        let height = ragdoll.height() * mean_scale(limbs[0].meters_from_rest);
        Self { pose, meters_from_model, meters_from_bones, limbs, height }
    }

    fn check(&self) -> Result<()> {
        let height = self.height;
        ensure!(
            HEIGHTS.contains(&height),
            "character",
            "it is flat or {height} m tall, not 0.01 to 1000 m; check its scale against the world's units"
        );
        for LimbStart { capsule, place, .. } in &self.limbs {
            let is_usable = capsule.check().is_ok() && place.position.length() <= MAX_DISTANCE;
            ensure!(is_usable, "pose", "a limb is scaled to nothing, is not finite, or is over 100 km from the origin");
        }
        Ok(())
    }

    fn distance(&self, other: &Self) -> f32 {
        self.limbs.iter().zip(&other.limbs).map(|(a, b)| a.place.position.distance(b.place.position)).sum()
    }
}

impl LimbStart {
    /// Where a frame of the rest pose is now, had it moved with this limb.
    pub fn carried(&self, frame: Quat) -> Quat {
        Place::nearest(self.meters_from_rest * Affine3A::from_quat(frame)).rotation
    }
}
