//! Watches a get-up from the switch to its end, and compares it with the clip played alone.

use throng::{
    CharacterId, Clip, Crowd, HumanBone, Layer, Pose, Rig, Stance,
    glam::{Affine3A, Mat3A, Quat, Vec2, Vec3, Vec3Swizzles},
};

use super::cast::{FRAME, jump, world_bones};

/// The worst of each figure. Lengths are percentages of the character's height, and angles are degrees.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rise {
    pub jump_at_switch: f32,
    pub hips_off_path: f32,
    pub heading_off: f32,
    /// In one frame, beyond what the clip does: relative to the bone's parent, and in the world.
    pub extra_turn: [f32; 2],
    pub left_after_blend: f32,
    pub final_lean: f32,
    /// Of the hips, from where the clip puts them.
    pub final_drift: f32,
}

impl Rise {
    /// `lying` is the world's bones just before the switch. `clip` is on the character's skeleton.
    pub fn watch(&mut self, crowd: &mut Crowd, id: CharacterId, lying: &[Affine3A], clip: &Clip, height: f32) {
        let (rig, root) = (crowd.look(id).unwrap().rig().clone(), crowd.transform(id).unwrap());
        let percent = 100.0 / height;
        let place = |pose: &Pose| pose.model_matrices().iter().map(|bone| root * *bone).collect::<Vec<_>>();
        let body: Vec<_> = HumanBone::ALL.iter().filter_map(|&role| rig.bone(role)).collect();
        let only_body = |bones: &[Affine3A]| body.iter().map(|bone| bones[bone.index()]).collect::<Vec<_>>();
        raise(&mut self.jump_at_switch, percent * jump(&only_body(lying), &only_body(&world_bones(crowd, id))));

        let mut before: Option<[(Pose, Vec<Affine3A>); 2]> = None;
        for frame in 0..=31 {
            let poses = [crowd.pose(id).unwrap(), clip.pose_at((f64::from(frame) * FRAME) as f32)];
            let now = poses.map(|pose| (pose.clone(), place(&pose)));
            let [(hips, heading), (clip_hips, clip_heading)] = [0, 1].map(|which| over_ground(&rig, &now[which].1));
            raise(&mut self.hips_off_path, percent * hips.distance(clip_hips));
            raise(&mut self.heading_off, heading.angle_to(clip_heading).abs().to_degrees());
            for (bone, before) in (0..lying.len()).filter_map(|bone| Some((bone, before.as_ref()?))) {
                let local = |which: usize| [before, &now].map(|frame| frame[which].0.locals()[bone].rotation);
                let world = |which: usize| [before, &now].map(|frame| rotation(frame[which].1[bone].matrix3));
                let turn = |[from, to]: [Quat; 2]| from.angle_between(to).to_degrees();
                raise(&mut self.extra_turn[0], turn(local(0)) - turn(local(1)));
                raise(&mut self.extra_turn[1], turn(world(0)) - turn(world(1)));
            }
            if frame >= 30 {
                raise(&mut self.left_after_blend, percent * jump(&now[0].1, &now[1].1));
            }
            before = Some(now);
            crowd.advance(FRAME).unwrap();
        }

        assert_eq!(crowd.stance(id).unwrap(), Stance::GettingUp);
        crowd.advance(clip.duration().into()).unwrap();
        assert_eq!(crowd.stance(id).unwrap(), Stance::Animated);
        assert!(crowd.phase(id, Layer::BASE).unwrap().is_some(), "the earlier clip is gone");
        let (standing, last) = (world_bones(crowd, id), place(&clip.pose_at(clip.duration())));
        let [hips, head] = hips_and_head(&rig, &standing);
        raise(&mut self.final_lean, (head - hips).angle_between(Vec3::Y).to_degrees());
        raise(&mut self.final_drift, percent * hips.xz().distance(over_ground(&rig, &last).0));
    }

    pub fn check(&self) {
        println!("{self:.2?}");
        assert!(self.jump_at_switch < 0.1 && self.left_after_blend < 0.1, "{self:?}");
        assert!(self.hips_off_path < 2.0, "{self:?}");
        assert!(self.heading_off < 15.0, "{self:?}");
        assert!(self.extra_turn.iter().all(|turn| *turn < 15.0), "{self:?}");
        assert!(self.final_lean < 25.0 && self.final_drift < 5.0, "{self:?}");
    }
}

pub fn raise(worst: &mut f32, value: f32) {
    assert!(value.is_finite());
    *worst = worst.max(value);
}

pub fn rotation(matrix: Mat3A) -> Quat {
    Affine3A { matrix3: matrix, ..Affine3A::IDENTITY }.to_scale_rotation_translation().1.normalize()
}

fn hips_and_head(rig: &Rig, bones: &[Affine3A]) -> [Vec3; 2] {
    [HumanBone::Hips, HumanBone::Head].map(|role| bones[rig.bone(role).unwrap().index()].translation.into())
}

/// Where the hips are, and the way from them to the head.
pub fn over_ground(rig: &Rig, bones: &[Affine3A]) -> (Vec2, Vec2) {
    let [hips, head] = hips_and_head(rig, bones);
    (hips.xz(), (head - hips).xz())
}
