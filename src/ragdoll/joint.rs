//! The joint that a limb hangs by, built round the pose in which it went limp.

use glam::{Quat, Vec3};
use rapier3d::prelude::{GenericJoint, JointAxesMask, JointAxis};

use super::{Limb, physics::Place};

/// What is left of the muscles, per unit of inertia: a weak pull toward straight, and a drag. Without them a body
/// folds into a heap like a chain, and its limbs swing for seconds.
const TONE: f32 = 15.0;
const DRAG: f32 = 6.0;

/// `neutral` is the world rotation that the limb's limits count from.
pub(super) fn joint(limb: &Limb, parent: Place, child: Place, neutral: Quat) -> GenericJoint {
    let [least, most] = limb.bend;
    // Rapier measures each angle well only near zero, so zero is put in the middle of the range.
    let (middle, range) = (least.midpoint(most), (most - least) / 2.0);
    let socket = Place { rotation: neutral * Quat::from_rotation_x(middle), ..child };
    let mut plug = child;
    let mut joint = GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
    if limb.is_hinge() {
        // An animated forearm is also twisted. It keeps that twist, or else it would snap into line.
        let along = socket.rotation.conjugate() * child.rotation * Vec3::Y;
        plug.rotation = socket.rotation * Quat::from_rotation_x(along.z.atan2(along.y));
        joint.lock_axes(JointAxesMask::LOCKED_REVOLUTE_AXES);
    } else {
        for (axis, range) in [(JointAxis::AngY, limb.twist), (JointAxis::AngZ, limb.sway)] {
            joint.set_limits(axis, [-range, range]).set_motor_position(axis, 0.0, TONE, DRAG);
        }
    }
    let relaxed = (0.1 * most).clamp(least, most) - middle;
    joint.set_limits(JointAxis::AngX, [-range, range]).set_motor_position(JointAxis::AngX, relaxed, TONE, DRAG);
    joint.set_local_frame1(socket.relative_to(parent).into()).set_local_frame2(plug.relative_to(child).into());
    joint
}
