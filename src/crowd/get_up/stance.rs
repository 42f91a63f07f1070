//! Going limp in a pose from any physics, and getting up from it.

use glam::{Affine3A, Quat, Vec3};

use super::{
    GetUp, blend,
    torso::{Facing, Torso},
};
use crate::{
    Error, Result,
    animation::{Layer, Playback, Pose, Repeat, Source},
    asset::Clip,
    crowd::{
        CharacterId, Crowd,
        modifier::{Lean, Ramp},
    },
    error::{ensure, quoted},
};

/// A clip whose last pose stands further from the rest pose than this, in torso lengths or radians, is moved.
const MAX_END_OFFSET: f32 = 0.3;
/// In torso lengths.
const HALF_BODY: f32 = 1.3;

/// What is in charge of a character's pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stance {
    /// Its own playbacks.
    Animated,
    /// Physics. The playbacks keep their time, but do not show, travel or report named events.
    Limp,
    /// A get-up clip, at whose end it is animated again.
    GettingUp,
}

/// What [`Crowd::get_up`] found and chose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rising {
    /// How the body lay, by its hips and chest.
    pub facing: Facing,
    /// The clip whose first pose was nearest.
    pub clip: Clip,
}

impl Crowd {
    /// Whether a character is animated, limp or getting up.
    pub fn stance(&self, id: CharacterId) -> Result<Stance> {
        let animator = &self.character(id)?.animator;
        Ok(match [Layer::LIMP, Layer::GET_UP].map(|layer| animator.newest(layer)) {
            [Some(_), _] => Stance::Limp,
            [None, Some(_)] => Stance::GettingUp,
            [None, None] => Stance::Animated,
        })
    }

    /// Makes a character limp in a pose from your own physics, or gives a limp one its next pose.
    ///
    /// The pose hides every layer, and cuts a get-up short.
    pub fn set_limp_pose(&mut self, id: CharacterId, pose: &Pose) -> Result<()> {
        if self.stance(id)? == Stance::Limp {
            return self.set_pose(id, Layer::LIMP, pose);
        }
        self.play_on_any_layer(id, Playback::pose(pose.clone()).layer(Layer::LIMP))?;
        if let Some(modifiers) = &mut self.character_mut(id)?.modifiers {
            (modifiers.presence, modifiers.rising) = (Ramp::steady(0.0), None);
        }
        let stop = |layer| self.play_on_any_layer(id, Playback::of(Source::Nothing).layer(layer).fade(0.0));
        [Layer::GET_UP, Layer::HEADING].into_iter().try_for_each(stop)
    }

    /// Ends a limp pose with no clip: it fades to what the character plays, where the character is. Any rig can do so.
    pub fn recover(&mut self, id: CharacterId, fade_seconds: f32) -> Result<()> {
        ensure!(self.stance(id)? == Stance::Limp, "character", "it is not limp");
        self.play_on_any_layer(id, Playback::of(Source::Nothing).layer(Layer::LIMP).fade(fade_seconds))?;
        let now = self.now;
        self.character_mut(id)?
            .modifiers
            .iter_mut()
            .for_each(|all| all.presence = all.presence.toward(1.0, now, fade_seconds));
        Ok(())
    }

    /// Gets a humanoid up from whatever pose it shows, then returns it to what it played before.
    ///
    /// The character's transform is moved over the ground and turned about +Y, so that the nearest clip's first pose
    /// lies where the body does. Its height stays, so that must already be right for standing here. On a
    /// [`Ground`](crate::Ground), the clip starts out lying along the slope. A rider must dismount first.
    pub fn get_up(&mut self, id: CharacterId, get_up: &GetUp) -> Result<Rising> {
        ensure!(self.mount_of(id)?.is_none(), "character", "it is riding; dismount it first");
        let (before, modifiers) = (self.transform(id)?, self.character(id)?.modifiers.clone());
        self.start_rising(id, get_up).inspect_err(|_| {
            let _ = (
                self.set_transform(id, before),
                self.character_mut(id).map(|character| character.modifiers = modifiers),
            );
        })
    }

    fn start_rising(&mut self, id: CharacterId, get_up: &GetUp) -> Result<Rising> {
        let (world_from_model, level, pose) = (self.world_transform(id)?, self.transform(id)?, self.pose(id)?);
        let torso = Torso::of(self.look(id)?.rig())?;
        let lying = torso.posed(world_from_model, &pose);
        let mut nearest: Option<(f32, &Clip, Clip)> = None;
        for given in &get_up.clips {
            let clip = self.fit_for_getting_up(id, given, &torso)?;
            let distance = torso.posed(level, &clip.pose_at(0.0)).distance(&lying);
            if nearest.as_ref().is_none_or(|nearest| distance < nearest.0) {
                nearest = Some((distance, given, clip));
            }
        }
        let (_, given, clip) = nearest.ok_or_else(|| Error::invalid("get-up", "it has no clips"))?;

        let first = clip.pose_at(0.0);
        self.set_transform(id, torso.posed(level, &first).onto(&lying) * level)?;
        self.ease_modifiers_back(id, lying.length, clip.duration())?;
        let placed = self.world_transform(id)?;
        let new_from_old = placed.inverse() * world_from_model;
        ensure!(new_from_old.is_finite(), "transform", "it flattens the character, so there is nothing to get up");
        let offset = blend::offset(pose, &first, &torso, new_from_old)?;

        let mut rise = Playback::new(&clip).layer(Layer::GET_UP).repeat(Repeat::Once).fade(get_up.return_seconds);
        rise.reports_events = get_up.reports_events;
        let release = Playback::of(Source::Nothing).layer(Layer::LIMP).fade(get_up.blend_seconds);
        rise.check().and(release.check()).map_err(|error| error.within("get-up"))?;

        let (now, mut animator) = (self.now, self.character(id)?.animator.clone());
        animator.entries.retain(|entry| entry.playback.layer < Layer::GET_UP);
        animator.play(rise, now);
        // The clip must be whole from the start: it is the offset above it that fades.
        if let Some(index) = animator.newest(Layer::GET_UP) {
            animator.entries[index].fade_start = now.after(-1.0 - f64::from(get_up.return_seconds));
        }
        animator.play(Playback::pose(offset).additive().layer(Layer::LIMP), now);
        animator.play(release, now);
        let blended = |time: f32| animator.pose(clip.skeleton(), now.after(time.into()));
        if let Some(steering) =
            blend::steering(&clip, blended, get_up.blend_seconds, &torso, (placed, self.ground_under(id)?))?
        {
            animator.play(Playback::new(&steering).additive().layer(Layer::HEADING).repeat(Repeat::Once), now);
        }
        self.character_mut(id)?.animator = animator;
        self.animation_changed(id.index());
        Ok(Rising { facing: lying.facing(), clip: given.clone() })
    }

    /// They return over the second half of the clip, as its lean with the slope goes.
    fn ease_modifiers_back(&mut self, id: CharacterId, torso_length: f32, seconds: f32) -> Result<()> {
        let has_ground = self.ground_under(id)?.is_some();
        if has_ground || self.character(id)?.modifiers.is_some() {
            let returning =
                Ramp { start: self.now.after(f64::from(seconds) / 2.0), seconds: seconds / 2.0, from: 0.0, to: 1.0 };
            let half_length = self.transform(id)?.matrix3.inverse() * Vec3::X * HALF_BODY * torso_length;
            let lean = Lean { ramp: Ramp { from: 1.0, to: 0.0, ..returning }, half_length, is_lying: true };
            let modifiers = self.modifiers_mut(id)?;
            (modifiers.presence, modifiers.rising) = (returning, has_ground.then_some(lean));
        }
        Ok(())
    }

    /// The clip on the character's skeleton, ending about where the rest pose stands. If it ended anywhere else, the
    /// character would slide back from there.
    fn fit_for_getting_up(&mut self, id: CharacterId, given: &Clip, torso: &Torso) -> Result<Clip> {
        ensure!(given.duration() > 0.0, format_args!("clip {}", quoted(given.name())), "it has no length to get up in");
        let rig = self.look(id)?.rig().clone();
        let clip = self.retarget_cache.clip(given, &rig)?;
        if let Some(centered) = self.retarget_cache.centered(&clip) {
            return Ok(centered.clone());
        }
        let upright = Affine3A::from_quat(Quat::from_rotation_arc(rig.up().unwrap_or(Vec3::Y), Vec3::Y));
        let [last, rest] =
            [clip.pose_at(clip.duration()), Pose::rest(rig.neutral())].map(|pose| torso.posed(upright, &pose));
        let shift = last.onto(&rest);
        let is_near = (last.hips - rest.hips).with_y(0.0).length() < MAX_END_OFFSET * rest.length
            && shift.x_axis.x > MAX_END_OFFSET.cos();
        if is_near || clip.0.root.is_some() {
            return Ok(clip);
        }
        let centered = clip.displaced(torso.hips, |_| upright.inverse() * shift * upright)?;
        self.retarget_cache.keep_centered(&clip, &centered);
        Ok(centered)
    }
}
