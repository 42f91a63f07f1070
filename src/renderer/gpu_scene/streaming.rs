//! Lets assets in a few at a time, and has another thread bake those that the host has not.

use std::collections::{BTreeSet, HashMap};

use super::{
    assets::Assets,
    stores::Stores,
    worker::{Request, Work, Worker},
};
use crate::{asset::Material, bake::Need, crowd::Character, gpu::Textures, look::Look};

#[derive(Default)]
pub(super) struct Streaming {
    /// The rows whose looks are not in yet.
    pub waiting: BTreeSet<u32>,
    /// The bytes that this frame may still take on, or `None` if there is no budget.
    left: Option<u64>,
    /// What this frame has found of each look, since many characters share one.
    verdicts: HashMap<Look, bool>,
    worker: Worker,
    /// Each with whether this frame has asked for it. Those who wait ask again in every frame.
    requests: HashMap<(Need, Work), (Request, bool)>,
}

impl Streaming {
    pub fn begin_frame(&mut self, budget: Option<u64>) {
        self.left = budget.map(|bytes| bytes.max(1));
    }

    pub fn end_frame(&mut self) {
        self.verdicts.clear();
        self.requests.retain(|_, (_, is_wanted)| std::mem::take(is_wanted));
    }

    /// Takes in what it can of a character's assets, and returns whether all are in. With no budget it returns true,
    /// and leaves them to be stored as they are used.
    pub fn admit(
        &mut self,
        character: &Character,
        is_look_stored: impl FnOnce() -> bool,
        stores: &mut Stores,
        textures: &mut Textures,
    ) -> bool {
        if self.left.is_none() {
            return true;
        }
        let (look, is_look_stored, mut has_clips) = (&character.look, is_look_stored(), true);
        for (clip, _) in character.animator.entries.iter().flat_map(|entry| entry.playback.clips()) {
            let assets = &mut stores.assets;
            // A clip bakes quickly, and one who is on screen should not wait for a thread to play it.
            if is_look_stored && self.has_room() && !assets.has_clip(clip) {
                self.charge(assets.take_in(&Need::of_clip(clip), textures));
            }
            has_clips &= assets.has_clip(clip) || self.admit_all(vec![Need::of_clip(clip)], assets, textures);
        }
        if !is_look_stored && !self.verdicts.contains_key(look) {
            let is_in = self.admit_all(stores.needs_of(look), &mut stores.assets, textures);
            self.verdicts.insert(look.clone(), is_in);
        }
        has_clips && self.verdicts.get(look) != Some(&false)
    }

    /// The same for the images of an edited material.
    pub fn admit_material(&mut self, material: &Material, assets: &mut Assets, textures: &mut Textures) -> bool {
        let needs = material.images().map(|image| Need::of_image(image, &assets.baker)).collect();
        self.left.is_none() || self.admit_all(needs, assets, textures)
    }

    fn admit_all(&mut self, mut needs: Vec<Need>, assets: &mut Assets, textures: &mut Textures) -> bool {
        needs.sort_by_key(Need::turn);
        let mut are_in = true;
        for need in needs {
            // Geometry that is in already stays baked, for the jobs that depend on it.
            if let Some((_, is_wanted)) = self.requests.get_mut(&(need.clone(), Work::Bake)) {
                *is_wanted = true;
            }
            if !assets.has(&need, textures) && self.is_ready(&need, assets, textures) && self.has_room() {
                self.charge(assets.take_in(&need, textures));
            }
            are_in &= assets.has(&need, textures);
        }
        are_in
    }

    /// Whether it can be stored with no long work. If not, the worker is asked for it.
    fn is_ready(&mut self, need: &Need, assets: &Assets, textures: &Textures) -> bool {
        let digest = need.known_digest(&assets.baker);
        let key = (need.clone(), if digest.is_some() { Work::Bake } else { Work::Digest });
        // In this order, a request that has just been done is not taken for one that is of no use.
        let succeeded = self.requests.get(&key).and_then(|(request, _)| Some(request.get()?.is_some()));
        // One that panicked is tried on the host's own thread, where it shows.
        if succeeded == Some(false)
            || digest.is_some_and(|digest| assets.has_content(&digest, textures))
            || need.is_baked(&assets.baker)
        {
            return true;
        }
        // One that is done and of no use was for another baker.
        if succeeded.is_some() {
            self.requests.remove(&key);
        }
        self.requests
            .entry(key)
            .or_insert_with_key(|(need, work)| (self.worker.ask(need, *work, &assets.baker), true))
            .1 = true;
        false
    }

    fn has_room(&self) -> bool {
        self.left != Some(0)
    }

    fn charge(&mut self, bytes: u64) {
        self.left = self.left.map(|left| left.saturating_sub(bytes));
    }
}
