//! Measures how fast a character must travel for the feet of an in-place clip not to slide.

use glam::Vec3;

use crate::{Result, asset::Clip, builtin, look::Look, rig::HumanBone};

const SAMPLES: usize = 48;

/// How fast a character must travel forward for its feet not to slide, in model units a second.
///
/// It is negative for a clip that walks backward, and zero for one that stands or that already carries itself along.
/// A clip for another skeleton is retargeted.
pub fn stride_speed(look: &Look, clip: &Clip) -> Result<f32> {
    Ok(stride_velocity(look, clip)?.dot(forward(look)))
}

/// As [`stride_speed`], but along the ground in model space, whichever way the model faces and the clip steps.
///
/// It is what [`Clip::with_velocity`] takes.
pub fn stride_velocity(look: &Look, clip: &Clip) -> Result<Vec3> {
    let own = if clip.skeleton() == look.skeleton() { clip.clone() } else { clip.for_rig(look.rig())? };
    Ok(velocity_of(look, &own, look.rest_bounds().size().y))
}

pub(super) fn speed_of(look: &Look, clip: &Clip, height: f32) -> f32 {
    velocity_of(look, clip, height).dot(forward(look))
}

fn forward(look: &Look) -> Vec3 {
    look.rig().forward().and_then(|forward| forward.with_y(0.0).try_normalize()).unwrap_or(Vec3::Z)
}

fn velocity_of(look: &Look, clip: &Clip, height: f32) -> Vec3 {
    let authored = builtin::stride_speed(clip);
    if authored == 0.0 && clip.skeleton() == look.skeleton() {
        measure(look, clip, height)
    } else {
        authored * forward(look)
    }
}

fn measure(look: &Look, clip: &Clip, height: f32) -> Vec3 {
    let step = clip.duration() / SAMPLES as f32;
    let human_feet = [HumanBone::LeftFoot, HumanBone::LeftToes, HumanBone::RightFoot, HumanBone::RightToes];
    let mut feet: Vec<_> = human_feet.into_iter().filter_map(|foot| look.rig().bone(foot)).collect();
    if feet.is_empty() {
        let rest = look.skeleton().rest_matrices();
        feet = look.parts().flat_map(|part| &part.skin().joints).map(|joint| joint.bone).collect();
        let floor = feet.iter().map(|bone| rest[bone.index()].translation.y).fold(f32::INFINITY, f32::min);
        feet.retain(|bone| rest[bone.index()].translation.y < floor + 0.15 * height);
    }
    let place_feet = |sample: usize| {
        let bones = clip.pose_at(sample as f32 * step).model_matrices();
        feet.iter().map(|foot| Vec3::from(bones[foot.index()].translation)).collect::<Vec<_>>()
    };
    let places: Vec<_> = (0..=SAMPLES).map(place_feet).collect();
    // A foot is taken to be planted in the lowest quarter of its samples.
    let planted_velocities = |foot: usize| {
        let mut moves: Vec<_> = places.windows(2).map(|pair| (pair[0][foot], pair[1][foot])).collect();
        moves.sort_by(|a, b| (a.0.y + a.1.y).total_cmp(&(b.0.y + b.1.y)));
        moves.into_iter().take(SAMPLES / 4).map(|(from, to)| (from - to) / step)
    };
    let velocities: Vec<Vec3> = (0..feet.len()).flat_map(planted_velocities).collect();
    let median_along = |axis: Vec3| {
        let mut speeds: Vec<f32> = velocities.iter().map(|velocity| velocity.dot(axis)).collect();
        speeds.sort_by(f32::total_cmp);
        axis * speeds
            .get(speeds.len() / 2)
            .copied()
            .filter(|speed| speed.is_finite() && speed.abs() > 0.1 * height)
            .unwrap_or(0.0)
    };
    median_along(forward(look)) + median_along(Vec3::Y.cross(forward(look)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measured_strides_match_those_that_the_cast_was_animated_at() {
        for (model, height) in [(builtin::person(), 1.75), (builtin::animal(), 0.6)] {
            for clip in ["idle", "walk", "run"].map(|name| model.clip(name).unwrap()) {
                let (measured, authored) = (measure(&Look::new(&model), clip, height).z, builtin::stride_speed(clip));
                assert!((measured - authored).abs() <= 0.1 * authored, "{}: {measured}, not {authored}", clip.name());
            }
        }
    }

    #[test]
    fn shorter_legs_take_the_same_clip_more_slowly() {
        let person = builtin::person();
        let [own, brute] = [&person, &builtin::brute()]
            .map(|model| stride_speed(&Look::new(model), person.clip("walk").unwrap()).unwrap());
        assert!((0.5 * own..0.98 * own).contains(&brute), "{brute} against {own}");
    }
}
