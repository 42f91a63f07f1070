//! With no upload budget: bakes all that a frame's new characters lack on every core, before they are stored one by one.

use std::collections::HashSet;

use super::stores::Stores;
use crate::{
    bake::{Need, Steps, shown_parts},
    crowd::Character,
    gpu::Textures,
};

impl Stores {
    /// Whatever this misses is baked when it is asked for.
    pub(super) fn take_in<'a>(&mut self, characters: impl Iterator<Item = &'a Character>, textures: &mut Textures) {
        let (mut looks, mut last, mut listed) = (HashSet::new(), None, HashSet::new());
        // One list for each look that has something new.
        let (mut lists, mut clips) = (Vec::<Vec<Need>>::new(), Vec::new());
        for Character { look, animator, .. } in characters {
            let is_new = |(_, worn): (usize, &crate::look::Worn)| self.assets.is_new(worn.part.skin());
            if last.replace(look) != Some(look) && looks.insert(look) && shown_parts(look).any(is_new) {
                let mut needs = self.needs_of(look);
                needs.retain(|need| !self.assets.has(need, textures) && listed.insert(need.clone()));
                lists.extend((!needs.is_empty()).then_some(needs));
            }
            let played = animator.entries.iter().flat_map(|entry| entry.playback.clips()).map(|(clip, _)| clip);
            let new = played.filter(|clip| !self.assets.has_clip(clip)).map(Need::of_clip);
            clips.extend(new.filter(|need| listed.insert(need.clone())));
        }
        let steps = Steps::new(listed.len());
        // A few looks at a time, so that only their outputs are held beside the heap's copies.
        for needs in
            lists.chunks(self.assets.baker.threads).map(<[_]>::concat).chain([clips]).filter(|needs| !needs.is_empty())
        {
            let _baked = self.assets.baker.bake_all(&needs, &steps, |digest| self.assets.has_content(digest, textures));
            needs.iter().for_each(|need| _ = self.assets.take_in(need, textures));
        }
    }
}
