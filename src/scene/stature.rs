//! Measures a body without what it wears, so that a hat or a spear does not change its fitted size.

use crate::{
    asset::{BoneId, Bounds, Hull},
    look::Look,
    rig::HumanBone,
};

/// In model space, in the pose that it was modelled in. Every look of one body gives the same.
pub(super) fn body_bounds(look: &Look) -> Bounds {
    let (rig, skeleton) = (look.rig(), look.rig().neutral());
    let worn = |is_own: bool| {
        look.parts().filter(move |part| part.skin().is_attached != is_own).map(Hull::of).collect::<Vec<_>>()
    };
    let whole = |hulls: &[&Hull]| hulls.iter().map(|hull| hull.bounds(skeleton)).fold(Bounds::EMPTY, Bounds::union);
    let of_file =
        look.skeleton().hulls().get().filter(|hulls| rig.is_humanoid() || hulls.iter().any(|hull| !hull.is_rigid));
    // A file of props is as large as those that are shown, and a bare skeleton as its clothes.
    let shown = Some(worn(true)).filter(|own| !own.is_empty()).unwrap_or_else(|| worn(false));
    let hulls: Vec<&Hull> = of_file.unwrap_or(&shown).iter().collect();
    let skinned: Vec<&Hull> = hulls.iter().copied().filter(|hull| !hull.is_rigid).collect();

    let Some(head) = rig.bone(HumanBone::Head).filter(|_| rig.is_humanoid()) else {
        return whole(if skinned.is_empty() { &hulls } else { &skinned });
    };
    let place = |bone: BoneId| skeleton.rest_matrices()[bone.index()].translation.into();
    let joints = Bounds::of(HumanBone::ALL.iter().filter_map(|&role| rig.bone(role)).map(place));
    let neck = Bounds::of([place(head)]).max.y;
    let is_perched = |hull: &&Hull| {
        let Bounds { min, max } = hull.bounds(skeleton);
        min.y - neck > 0.25 * (max.y - neck)
    };
    let has_head = |hull: &&Hull| hull.boxes.iter().any(|(bone, ..)| *bone == head);
    let mut body: Vec<&Hull> = skinned.into_iter().filter(|hull| !is_perched(hull)).collect();
    // Rigid parts are hats and props, unless the body is made of them.
    if !body.iter().any(has_head) {
        let is_held = |hull: &Hull| rig.zone(hull.boxes[0].0) == Some(crate::BodyZone::Hands);
        body.extend(hulls.iter().filter(|hull| hull.is_rigid && !is_held(hull) && !is_perched(hull)));
    }
    Some(whole(&body)).filter(|body| body.size().y > 0.5 * joints.size().y).unwrap_or(whole(&hulls).union(joints))
}
