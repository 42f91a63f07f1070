//! What a clip carries besides its tracks.

use glam::{Mat2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::{HumanBone, Retarget};
use crate::{Result, animation::Pose, asset::Clip};

/// Gives a copied or retargeted clip the original's events, and its root motion in the new body's stride.
pub(super) fn with_extras_of(original: &Clip, mut baked: Clip, retarget: Option<&Retarget>) -> Result<Clip> {
    let data = baked.0.make_mut();
    data.events.clone_from(&original.0.events);
    data.root.clone_from(&original.0.root);
    if let (Some(root), Some(retarget)) = (&mut data.root, retarget) {
        let ground = ground_map(retarget)?;
        for key in &mut root.values {
            let way = ground * key.xz();
            *key = Vec4::new(way.x, key.y * ground.determinant().signum(), way.y, 0.0);
        }
    }
    Ok(baked)
}

/// How far the target goes along x and z for each unit that the source does, found by moving the source.
fn ground_map(retarget: &Retarget) -> Result<Mat2> {
    let (from, to) = retarget.rigs();
    let hips = from.bone(HumanBone::Hips).zip(to.bone(HumanBone::Hips));
    let Some((source_hips, hips)) = hips else {
        return Ok(Mat2::IDENTITY);
    };
    let skeleton = from.skeleton();
    let stride = skeleton.rest_matrices()[source_hips.index()].translation.length().max(1.0);
    let reached = |direction: Vec3| -> Result<Vec2> {
        let mut pose = Pose::rest(skeleton);
        for root in skeleton.bones().filter(|&bone| skeleton.parent(bone).is_none()) {
            pose.locals[root.index()].translation += direction * stride;
        }
        Ok(retarget.pose(&pose)?.model_matrices()[hips.index()].translation.xz() / stride)
    };
    let start = reached(Vec3::ZERO)?;
    Ok(Mat2::from_cols(reached(Vec3::X)? - start, reached(Vec3::Z)? - start))
}
