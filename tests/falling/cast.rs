//! Who falls, and where their bones are.

use throng::{
    CharacterId, Clip, Crowd, HumanBone, builtin,
    glam::{Affine3A, Vec3},
};

pub const FRAME: f64 = 1.0 / 60.0;

pub fn get_up_clips() -> Vec<Clip> {
    ["get_up_front", "get_up_back"].map(|name| builtin::person().clip(name).unwrap().clone()).into()
}

pub fn idle_person(crowd: &mut Crowd, transform: Affine3A) -> CharacterId {
    let id = crowd.spawn(&builtin::look(0), transform).unwrap();
    crowd.play(id, builtin::person().clip("idle").unwrap()).unwrap();
    id
}

pub fn joint(crowd: &Crowd, id: CharacterId, role: HumanBone) -> Vec3 {
    crowd.bone_transform(id, crowd.look(id).unwrap().rig().bone(role).unwrap()).unwrap().translation.into()
}

pub fn world_bones(crowd: &Crowd, id: CharacterId) -> Vec<Affine3A> {
    let world_from_model = crowd.world_transform(id).unwrap();
    crowd.pose(id).unwrap().model_matrices().iter().map(|bone| world_from_model * *bone).collect()
}

/// The furthest that any joint is from where it was.
pub fn jump(before: &[Affine3A], after: &[Affine3A]) -> f32 {
    before.iter().zip(after).map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max)
}
