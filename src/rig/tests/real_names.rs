//! Detection on real files.

use glam::Vec3;

use super::fixtures::{files::*, *};
use crate::{BodyZone, HumanBone, Rig};

fn rig(file: &str) -> Rig {
    Rig::detect(load(file).skeleton())
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn humanoids_stand_up_and_face_their_own_way() {
    for file in [KNIGHT, LIBRARY, MESH2MOTION, BODY, ROBOT, PENGUIN, CESIUM_MAN, RIGGED_FIGURE] {
        let rig = rig(file);
        assert!(rig.is_humanoid() && rig.bone(HumanBone::Head).is_some(), "{file}");
        assert_eq!(rig.up(), Some(Vec3::Y), "{file}");
        assert_eq!(rig.forward(), Some(if file == PENGUIN { Vec3::NEG_Z } else { Vec3::Z }), "{file}");
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn unusual_rigs_map_as_far_as_they_go() {
    let table = [
        (KNIGHT, "hips spine chest - - head", "- upperarm.l lowerarm.l hand.l upperleg.l lowerleg.l foot.l toes.l"),
        (ROBOT, "Body Abdomen Torso - Neck Head", "Shoulder.L UpperArm.L LowerArm.L - UpperLeg.L LowerLeg.L Foot.L -"),
        (GREENMAN, "body_low body_up - - - -", "- - - hand_L leg_L - - -"),
        (FOX, "- - - - - -", "- - - - - - - -"),
        (
            CESIUM_MAN,
            "Skeleton_torso_joint_1 Skeleton_torso_joint_2 torso_joint_3 - Skeleton_neck_joint_1 Skeleton_neck_joint_2",
            "- Skeleton_arm_joint_L__4_ Skeleton_arm_joint_L__3_ Skeleton_arm_joint_L__2_ \
             leg_joint_L_1 leg_joint_L_2 leg_joint_L_3 leg_joint_L_5",
        ),
    ];
    for (file, trunk, left) in table {
        let rig = rig(file);
        assert_roles(&rig, TRUNK, trunk);
        assert_roles(&rig, LEFT, left);
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn palms_without_a_hand_bone_are_hands() {
    let rig = rig(ROBOT);
    let zone = |name| rig.zone(rig.skeleton().bone(name).unwrap());
    assert_eq!(
        [zone("Palm2.R"), zone("Thumb.L"), zone("PoleTarget.L")],
        [Some(BodyZone::Hands), Some(BodyZone::Hands), None]
    );
}
