//! Detection from names and shapes.

use glam::{Quat, Vec3};

use super::fixtures::*;
use crate::{BodyZone, HumanBone, Region, Rig, Skeleton, Transform};

/// A rig's name, its trunk, its limbs and three of its right hand's bones. `#` is the side.
const LISTED: &[[&str; 4]] = &[
    [
        "mixamo",
        "@Hips @Spine @Spine1 @Spine2 @Neck @Head",
        "@#Shoulder @#Arm @#ForeArm @#Hand @#UpLeg @#Leg @#Foot @#ToeBase",
        "@RightHandThumb1 @RightHandIndex3 @RightHandMiddle2",
    ],
    ["ue4_mannequin", "pelvis spine_01 spine_02 spine_03 neck_01 head", UNREAL_LIMBS, UNREAL_FINGERS],
    ["ue5_manny", "pelvis spine_01 spine_03 spine_05 neck_01 head", UNREAL_LIMBS, UNREAL_FINGERS],
    ["ue_quaternius", "pelvis spine_01 spine_02 spine_03 neck_01 Head", UNREAL_LIMBS, UNREAL_FINGERS],
    [
        "synty_polygon",
        "Hips Spine_01 Spine_02 Spine_03 Neck Head",
        "Clavicle_# Shoulder_# Elbow_# Hand_# UpperLeg_# LowerLeg_# Ankle_# Ball_#",
        "Thumb_01.001 IndexFinger_03.001 Finger_02.001",
    ],
    [
        "synty_polygon_unreal",
        "Pelvis spine_01 spine_02 spine_03 neck_01 head",
        "clavicle_% UpperArm_# lowerarm_% Hand_# Thigh_# calf_% Foot_# ball_%",
        "thumb_01_r indexFinger_03_r finger_02_r",
    ],
    [
        "rigify_def",
        "DEF-spine DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-spine.004 DEF-spine.006",
        RIGIFY_LIMBS,
        RIGIFY_FINGERS,
    ],
    [
        "rigify_def_quaternius",
        "DEF-hips DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-neck DEF-head",
        RIGIFY_LIMBS,
        RIGIFY_FINGERS,
    ],
    [
        "vroid",
        "@C_Hips @C_Spine @C_Chest @C_UpperChest @C_Neck @C_Head",
        "@#_Shoulder @#_UpperArm @#_LowerArm @#_Hand @#_UpperLeg @#_LowerLeg @#_Foot @#_ToeBase",
        "@R_Thumb1 @R_Index3 @R_Middle2",
    ],
];
const UNREAL_LIMBS: &str = "clavicle_% upperarm_% lowerarm_% hand_% thigh_% calf_% foot_% ball_%";
const UNREAL_FINGERS: &str = "thumb_01_r index_03_r middle_02_r";
const RIGIFY_LIMBS: &str =
    "DEF-shoulder.# DEF-upper_arm.# DEF-forearm.# DEF-hand.# DEF-thigh.# DEF-shin.# DEF-foot.# DEF-toe.#";
const RIGIFY_FINGERS: &str = "DEF-thumb.01.R DEF-f_index.03.R DEF-f_middle.02.R";

fn listed_rigs() -> Vec<(String, Rig)> {
    let file: serde_json::Value = serde_json::from_slice(&std::fs::read(corpus("rig-names.json")).unwrap()).unwrap();
    let rig = |bones: &serde_json::Value| {
        let parent = |name: &str| bones[name].as_str().map(String::from);
        let mut rows: Vec<Row> = (bones.as_object().unwrap().keys())
            .map(|name| (name.clone(), parent(name).unwrap_or_default(), Vec3::ZERO))
            .collect();
        rows.sort_by_key(|row| std::iter::successors(parent(&row.0), |name| parent(name)).count());
        Rig::detect(&build(&rows, false))
    };
    file.as_object().unwrap().iter().map(|(name, entry)| (name.clone(), rig(&entry["bones"]))).collect()
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn listed_rigs_map_to_the_right_bones() {
    let rigs = listed_rigs();
    assert_eq!(rigs.len(), LISTED.len());
    for (name, rig) in rigs {
        let [_, trunk, limbs, fingers] = LISTED.iter().find(|row| row[0] == name).unwrap();
        let (prefix, sides) = if name == "mixamo" { ("mixamorig:", ["Left", "Right"]) } else { ("J_Bip_", ["L", "R"]) };
        let fill =
            |text: &str, side: &str| text.replace('@', prefix).replace('#', side).replace('%', &side.to_lowercase());
        assert!(rig.is_humanoid(), "{name}");
        assert_roles(&rig, TRUNK, &fill(trunk, ""));
        assert_roles(&rig, LEFT, &fill(limbs, sides[0]));
        assert_roles(&rig, RIGHT, &fill(limbs, sides[1]));
        let roles = [HumanBone::RightThumb1, HumanBone::RightIndex3, HumanBone::RightMiddle2];
        assert_roles(&rig, &roles, &fill(fingers, ""));
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn every_listed_bone_has_the_right_zone_and_region() {
    use {BodyZone::*, Region::*};
    // The first fragment that the rig's and the bone's names hold decides. Each gives the region without sleeves.
    let rules = [
        ("/ik_ /root /interaction /center_of", None),
        ("def/def-spine.004 def/def-spine.005 def/def-spine.006 neck head eye jaw", Some((Head, Skin))),
        ("hand thumb index middle ring pinky little finger palm", Some((Hands, Skin))),
        ("forearm lowerarm elbow", Some((Arms, Skin))),
        ("arm polygon/shoulder", Some((Arms, Top))),
        ("foot ankle ball toe", Some((Feet, Shoes))),
        ("hips pelvis leg thigh calf shin /def-spine$", Some((Legs, Bottom))),
        ("spine chest clavicle shoulder breast bust", Some((Torso, Top))),
    ];
    for (name, rig) in listed_rigs() {
        for bone in rig.skeleton().bones() {
            let text = format!("{name}/{}$", rig.skeleton().name(bone).unwrap()).to_lowercase();
            let (_, expected) = rules.iter().find(|rule| rule.0.split(' ').any(|part| text.contains(part))).unwrap();
            assert_eq!(rig.zone(bone).zip(rig.region(bone, false)), *expected, "{text}");
            let sleeved = expected.map(|(zone, region)| if zone == Arms { Top } else { region });
            assert_eq!(rig.region(bone, true), sleeved, "{text}");
        }
    }
}

fn zone(rig: &Rig, name: &str) -> Option<BodyZone> {
    rig.zone(rig.skeleton().bone(name).unwrap())
}

#[test]
fn words_match_whole_and_helpers_are_passed_over() {
    let rig = Rig::detect(&chains(
        "root>ik_foot_#>a#>b#>c# root>Hips>Spine>Head>eyeball_# Head>Eye_Ball_# Spine>Armor_#>d#>e#>f#>g# \
         Spine>#Arm>#ForeArm>#Hand Hips>#UpLeg>#Leg>#Foot Hips>Handle_#",
    ));
    assert_roles(&rig, TRUNK, "Hips Spine - - - Head");
    assert_roles(&rig, LEFT, "- LArm LForeArm LHand LUpLeg LLeg LFoot -");
    assert_eq!(zone(&rig, "eyeball_L"), Some(BodyZone::Head));
    assert_eq!(zone(&rig, "Eye_Ball_R"), Some(BodyZone::Head));
    assert_eq!(zone(&rig, "Armor_L"), Some(BodyZone::Torso));
    assert_eq!(zone(&rig, "Handle_L"), Some(BodyZone::Legs));
    assert_eq!(zone(&rig, "ik_foot_L"), None);
    let mut longer = Skeleton::builder();
    let beyond = (0..999).map(|_| longer.bone("", None, Transform::IDENTITY)).last();
    assert_eq!(rig.zone(beyond.unwrap()), None);
}

#[test]
fn a_raw_rigify_export_maps_its_deforming_bones() {
    let rig = Rig::detect(&chains(
        "root>DEF-spine>DEF-spine.001>DEF-spine.002>DEF-spine.003>DEF-spine.004>DEF-spine.005>DEF-spine.006 \
         root>torso>hips>ORG-spine>DEF-thigh.#>DEF-shin.#>DEF-foot.#>DEF-toe.# torso>chest>neck>head \
         chest>ORG-spine.003>ORG-shoulder.#>DEF-upper_arm.#>DEF-forearm.#>DEF-hand.# ORG-shoulder.#>DEF-shoulder.# \
         ORG-spine.003>DEF-breast.#",
    ));
    assert_roles(&rig, TRUNK, "DEF-spine DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-spine.004 DEF-spine.006");
    assert_roles(&rig, RIGHT, &RIGIFY_LIMBS.replace('#', "R"));
    assert_eq!(zone(&rig, "DEF-breast.L"), Some(BodyZone::Torso));
}

#[test]
fn a_biped_hangs_its_arms_from_the_neck_and_its_legs_from_the_spine() {
    let rig = Rig::detect(&chains(
        "Bip_Pelvis>Bip_Spine>Bip_Spine1>Bip_Neck>Bip_Head Bip_Spine>#_Thigh>#_Calf>#_Foot>#_Toe0 \
         Bip_Neck>#_Clavicle>#_UpperArm>#_Forearm>#_Hand>#_Finger1>#_Finger11 #_Hand>#_Finger0",
    ));
    assert_roles(&rig, TRUNK, "Bip_Pelvis Bip_Spine Bip_Spine1 - Bip_Neck Bip_Head");
    assert_roles(&rig, &[HumanBone::LeftThumb1, HumanBone::LeftIndex2], "L_Finger0 L_Finger11");
}

#[test]
fn meaningless_names_are_mapped_by_shape() {
    let hide = |name: &str| name.bytes().map(|byte| byte.to_string()).collect::<String>();
    let rows: Vec<Row> =
        figure().iter().map(|row| (hide(&row.0), hide(&row.1), row.2 * Vec3::new(-1.0, 1.0, -1.0))).collect();
    let rig = Rig::detect(&build(&rows, true));
    let expected = ["clavicle.L", "upperarm.L", "forearm.L", "hand.L", "thigh.L", "shin.L", "foot.L", "toes.L"];
    assert_roles(&rig, LEFT, &expected.map(hide).join(" "));
    assert_eq!(rig.forward(), Some(Vec3::NEG_Z));
}

#[test]
fn directions_come_from_the_bones() {
    let turn = Quat::from_rotation_x(90f32.to_radians());
    let rig = Rig::detect(&build(&figure().into_iter().map(|(a, b, at)| (a, b, turn * at)).collect::<Vec<_>>(), true));
    assert_eq!((rig.up(), rig.forward()), (Some(Vec3::Z), Some(Vec3::NEG_Y)));
}

#[test]
fn a_lone_limb_maps_nothing() {
    let skeleton: Skeleton = chains("hips>spine>head spine>arm.#");
    let rig = Rig::detect(&skeleton);
    assert!(!rig.is_humanoid() && rig.forward().is_none());
    assert!(skeleton.bones().all(|bone| rig.human_bone(bone).is_none() && rig.zone(bone).is_none()));
}

#[test]
fn overrides_move_and_remove_roles() {
    let rig = Rig::detect(&build(&figure(), false));
    let changed = rig.with_bone(HumanBone::Head, "neck").unwrap();
    assert_roles(&changed, TRUNK, "hips spine chest - - neck");
    assert_roles(&rig, TRUNK, "hips spine chest - neck head");
    assert!(rig == rig.clone() && rig != changed);
    assert_eq!(zone(&rig.without_bone(HumanBone::LeftFoot), "foot.L"), Some(BodyZone::Legs));
    assert!(!rig.without_bone(HumanBone::LeftLowerLeg).is_humanoid());
    assert!(rig.with_bone(HumanBone::Head, "haed").unwrap_err().to_string().contains("did you mean `head`"));
}

#[test]
fn names_round_trip() {
    assert!(HumanBone::ALL.iter().all(|bone| bone.to_string().parse::<HumanBone>().unwrap() == *bone));
    assert!(BodyZone::ALL.iter().all(|zone| zone.to_string().parse::<BodyZone>().unwrap() == *zone));
    assert_eq!("LeftUpperArm".parse::<HumanBone>().unwrap().to_string(), "left_upper_arm");
    assert_eq!(format!("{} {}", BodyZone::Hands, Region::Bottom), "hands bottom");
    assert!("hand".parse::<BodyZone>().unwrap_err().to_string().contains("did you mean `hands`"));
}
