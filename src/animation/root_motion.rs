//! Splits a clip into one that plays on the spot and the path that it takes.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::{
    Result,
    asset::{BoneId, Clip, Keys},
    error::{ensure, quoted},
};

const KEYS_PER_SECOND: f32 = 60.0;
/// Bounds the memory that a clip with an absurd duration can ask for.
const MAX_EXTRA_KEYS: f32 = 65_536.0;
const MAX_SPEED: f32 = 1e9;

/// What [`Clip::with_root_motion`] takes out of a clip and gives to the character's transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootMotion {
    /// Movement along x and z. Rising and falling stay in the clip.
    Travel,
    /// That, and turning about +Y.
    TravelAndTurn,
}

impl Clip {
    /// A copy that plays on the spot, and moves the character as `bone` moves in this clip.
    ///
    /// Name the highest bone that travels: the root if the clip moves it, or else the hips. Make the copy once and
    /// share it.
    pub fn with_root_motion(&self, bone: BoneId, motion: RootMotion) -> Result<Self> {
        self.skeleton().check(bone)?;
        self.check_unrooted()?;
        let times = self.dense_times();
        let model_from_bone = |time: f32| {
            let chain = [bone].into_iter().chain(self.skeleton().above(bone));
            chain.fold(Affine3A::IDENTITY, |below, bone| self.local_at(bone, time).matrix() * below)
        };
        let (first, mut turn) = (model_from_bone(0.0), 0.0);
        let mut keys = Vec::with_capacity(times.len());
        for now in times.iter().map(|&time| model_from_bone(time)) {
            if motion == RootMotion::TravelAndTurn {
                let change = now.matrix3 * first.matrix3.inverse();
                let angle = (change.z_axis.x - change.x_axis.z).atan2(change.x_axis.x + change.z_axis.z);
                turn += (angle - turn + PI).rem_euclid(TAU) - PI;
            }
            let way = now.translation - Quat::from_rotation_y(turn) * first.translation;
            keys.push(Vec4::new(way.x, turn, way.z, 0.0));
        }
        let root = Keys::linear(times, keys);
        let mut clip = self.displaced(bone, |time| {
            let key = root.value_at(time, false);
            Affine3A::from_rotation_translation(Quat::from_rotation_y(key.y), key.truncate().with_y(0.0)).inverse()
        })?;
        clip.0.make_mut().root = Some(root);
        Ok(clip)
    }

    /// A copy of an on-the-spot clip that moves the character steadily, in model units a second along x and z.
    pub fn with_velocity(&self, velocity: Vec3) -> Result<Self> {
        self.check_unrooted()?;
        let is_usable = velocity.length() <= MAX_SPEED && velocity.y == 0.0;
        ensure!(is_usable, "velocity", "{velocity} is not finite, is too large, or is not level");
        let keys = Keys::linear(vec![0.0, self.duration()], vec![Vec4::ZERO, (velocity * self.duration()).extend(0.0)]);
        let mut clip = self.clone();
        clip.0.make_mut().root = Some(keys);
        Ok(clip)
    }

    fn check_unrooted(&self) -> Result<()> {
        ensure!(self.0.root.is_none(), format_args!("clip {}", quoted(self.name())), "it already has root motion");
        Ok(())
    }

    /// A copy in which `bone`, and every moving branch beside it, is moved in model space.
    pub(crate) fn displaced(&self, bone: BoneId, shift: impl Fn(f32) -> Affine3A) -> Result<Self> {
        let (skeleton, times) = (self.skeleton(), self.dense_times());
        let is_keyed = |bone: BoneId| self.0.tracks(bone.index()).iter().flatten().any(|track| track.times.len() > 1);
        // Feet that are not children of the legs travel by keys of their own.
        let moves = |&top: &BoneId| top == bone || is_keyed(top) || skeleton.above(top).any(is_keyed);
        let mut clip = self.clone();
        let tracks = &mut clip.0.make_mut().bones;
        for top in skeleton.beside(bone).filter(moves) {
            let (mut translations, mut rotations) = (Vec::new(), Vec::new());
            for &time in &times {
                let above = skeleton.above(top).map(|bone| self.local_at(bone, time).matrix());
                let (parent, local) =
                    (above.fold(Affine3A::IDENTITY, |below, next| next * below), self.local_at(top, time));
                let moved = local.moved_to(parent.inverse() * shift(time) * parent * local.matrix());
                ensure!(
                    moved.translation.is_finite(),
                    format_args!("clip {}", quoted(self.name())),
                    "its root cannot be followed: a scale is zero, or the motion is too large"
                );
                translations.push(moved.translation.extend(0.0));
                rotations.push(moved.rotation.into());
            }
            tracks.resize(tracks.len().max(top.index() + 1), Default::default());
            tracks[top.index()][0] = Some(Keys::linear(times.clone(), translations));
            tracks[top.index()][1] = Some(Keys::linear(times.clone(), rotations));
        }
        Ok(clip)
    }

    /// Every key, and enough times between them for straight lines to follow a curve.
    fn dense_times(&self) -> Vec<f32> {
        let steps = (self.duration() * KEYS_PER_SECOND).ceil().clamp(1.0, MAX_EXTRA_KEYS);
        let even = (0..=steps as u32).map(|step| step as f32 / steps * self.duration());
        let keys = self.0.bones.iter().flatten().flatten().flat_map(|track| &track.times);
        let mut times: Vec<f32> = keys.map(|time| time.max(0.0)).chain(even).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    }
}
