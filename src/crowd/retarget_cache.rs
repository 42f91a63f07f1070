//! Carries playbacks over to another skeleton, so that a character can change bodies and play any humanoid's clips.

use std::{collections::HashMap, sync::Arc};

use crate::{
    Result,
    animation::{BoneMask, Playback, Pose, Source},
    asset::{BoneId, Clip, ClipData, Skeleton, Watch},
    rig::{HumanBone, Retarget, Rig},
};

/// Baked clips that nothing plays are dropped once there are more than this many.
const CAPACITY: usize = 256;

/// Two rigs with equal keys retarget alike.
type RigKey = (Skeleton, Vec<Option<BoneId>>);

#[derive(Default)]
pub(super) struct RetargetCache {
    baked: HashMap<(Watch<ClipData>, RigKey), Clip>,
    /// What each baked clip was made from, so that errors do not pile up over many changes of body.
    originals: HashMap<Watch<ClipData>, Clip>,
    /// Get-up clips, moved so that they end at the origin.
    centered: HashMap<Watch<ClipData>, Clip>,
}

impl RetargetCache {
    /// Bakes each clip once for each rig.
    pub fn playback(&mut self, mut playback: Playback, to: &Rig) -> Result<Playback> {
        match &mut playback.source {
            Source::Clip(clip) => *clip = self.clip(clip, to)?,
            Source::Pair(first, second) => (*first, *second) = (self.clip(first, to)?, self.clip(second, to)?),
            Source::Pose(pose) if pose.skeleton() != to.skeleton() => *pose = Arc::new(pose_for(pose, to)?),
            Source::Pose(_) | Source::Nothing => {}
        }
        if let Some(in_space) = &mut playback.in_space {
            in_space.third = self.clip(&in_space.third, to)?;
        }
        if let Some(mask) = playback.mask.as_mut().filter(|mask| mask.0.skeleton != *to.skeleton()) {
            *mask = mask_for(mask, to)?;
        }
        Ok(playback)
    }

    /// The clip that the host knows this one as.
    pub fn original<'a>(&'a self, clip: &'a Clip) -> &'a Clip {
        self.originals.get(&clip.0.watch()).unwrap_or(clip)
    }

    pub fn centered(&self, clip: &Clip) -> Option<&Clip> {
        self.centered.get(&clip.0.watch())
    }

    pub fn keep_centered(&mut self, clip: &Clip, centered: &Clip) {
        if self.centered.len() >= CAPACITY {
            self.centered.retain(|_, centered| centered.0.is_held_elsewhere());
            self.originals.retain(|baked, _| baked.is_alive());
        }
        self.originals.insert(centered.0.watch(), self.original(clip).clone());
        self.centered.insert(clip.0.watch(), centered.clone());
    }

    pub fn clip(&mut self, clip: &Clip, to: &Rig) -> Result<Clip> {
        if clip.skeleton() == to.skeleton() {
            return Ok(clip.clone());
        }
        let original = self.original(clip).clone();
        if original.skeleton() == to.skeleton() {
            return Ok(original);
        }
        let key =
            (original.0.watch(), (to.skeleton().clone(), HumanBone::ALL.iter().map(|&role| to.bone(role)).collect()));
        if let Some(baked) = self.baked.get(&key) {
            return Ok(baked.clone());
        }
        let baked = original.for_rig(to)?;
        if self.baked.len() >= CAPACITY {
            self.baked.retain(|_, baked| baked.0.is_held_elsewhere());
            self.originals.retain(|baked, _| baked.is_alive());
        }
        self.originals.insert(baked.0.watch(), original);
        self.baked.insert(key, baked.clone());
        Ok(baked)
    }
}

pub(super) fn pose_for(pose: &Pose, to: &Rig) -> Result<Pose> {
    Retarget::new(&Rig::detect(pose.skeleton()), to)?.pose(pose)
}

/// A bone takes the weight of the one with its role, or else with its name, or else its parent's.
fn mask_for(mask: &BoneMask, to: &Rig) -> Result<BoneMask> {
    let (from, skeleton) = (Rig::detect(&mask.0.skeleton), to.skeleton());
    skeleton.bones().try_fold(BoneMask::empty(skeleton), |adapted, bone| {
        let by_name = || from.skeleton().bones().find(|&other| from.skeleton().name(other) == skeleton.name(bone));
        let inherited = skeleton.parent(bone).map_or(0.0, |parent| adapted.0.weights[parent.index()]);
        let twin = to.human_bone(bone).and_then(|role| from.bone(role)).or_else(by_name);
        adapted.with_bone(bone, twin.map_or(inherited, |twin| mask.0.weights[twin.index()]))
    })
}
