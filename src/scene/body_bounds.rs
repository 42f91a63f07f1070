//! Measures a body without what it wears, so that a hat or a spear does not change its fitted size.

use crate::{
    asset::{BoneId, Bounds, PartBoxes},
    look::Look,
    rig::HumanBone,
};

/// In model space, in the pose that it was modelled in. Every look of one body gives the same.
pub(super) fn body_bounds(look: &Look) -> Bounds {
    let (rig, skeleton) = (look.rig(), look.rig().neutral());
    let worn = |is_own: bool| {
        look.parts().filter(move |part| part.skin().is_attached != is_own).map(PartBoxes::of).collect::<Vec<_>>()
    };
    let whole =
        |parts: &[&PartBoxes]| parts.iter().map(|part| part.bounds(skeleton)).fold(Bounds::EMPTY, Bounds::union);
    let of_file =
        look.skeleton().part_boxes().get().filter(|parts| rig.is_humanoid() || parts.iter().any(|part| !part.is_rigid));
    // A file of props is as large as those that are shown, and a bare skeleton as its clothes.
    let shown = Some(worn(true)).filter(|own| !own.is_empty()).unwrap_or_else(|| worn(false));
    let parts: Vec<&PartBoxes> = of_file.unwrap_or(&shown).iter().collect();
    let skinned: Vec<&PartBoxes> = parts.iter().copied().filter(|part| !part.is_rigid).collect();

    let Some(head) = rig.bone(HumanBone::Head).filter(|_| rig.is_humanoid()) else {
        return whole(if skinned.is_empty() { &parts } else { &skinned });
    };
    let place = |bone: BoneId| skeleton.rest_matrices()[bone.index()].translation.into();
    let joints = Bounds::of(HumanBone::ALL.iter().filter_map(|&role| rig.bone(role)).map(place));
    let neck = Bounds::of([place(head)]).max.y;
    let is_perched = |part: &&PartBoxes| {
        let Bounds { min, max } = part.bounds(skeleton);
        min.y - neck > 0.25 * (max.y - neck)
    };
    let has_head = |part: &&PartBoxes| part.boxes.iter().any(|(bone, ..)| *bone == head);
    let mut body: Vec<&PartBoxes> = skinned.into_iter().filter(|part| !is_perched(part)).collect();
    // Rigid parts are hats and props, unless the body is made of them.
    if !body.iter().any(has_head) {
        let is_held = |part: &PartBoxes| rig.zone(part.boxes[0].0) == Some(crate::BodyZone::Hands);
        body.extend(parts.iter().filter(|part| part.is_rigid && !is_held(part) && !is_perched(part)));
    }
    Some(whole(&body)).filter(|body| body.size().y > 0.5 * joints.size().y).unwrap_or(whole(&parts).union(joints))
}
