//! The box that a character's playbacks keep it in, and how far they take its impostors from it.

use super::{
    impostor_sets::ImpostorError,
    looks::StoredLook,
    loose_bounds::{self, Limit},
    stores::Stores,
    tight_bounds::Extent,
};
use crate::animation::{Entry, Repeat, Source};

/// The entry, if it alone decides the pose.
pub(super) fn sole(entries: &[Entry]) -> Option<&Source> {
    let [Entry { playback, .. }] = entries else { return None };
    let is_whole = playback.weight == 1.0 && playback.fade_seconds == 0.0 && playback.repeat != Repeat::Once;
    (is_whole && playback.mask.is_none() && !playback.is_additive).then_some(&playback.source)
}

impl Stores {
    /// Holds the character for as long as its entries stay as they are. Also returns how far sway moves it, and
    /// how far it reaches beyond its joints' boxes in all.
    pub(super) fn extent(&mut self, stored: &StoredLook, entries: &[Entry]) -> (Extent, [f32; 2]) {
        let mesh_set = &*stored.mesh_set;
        let mut extent = match sole(entries) {
            _ if entries.is_empty() => mesh_set.at_rest,
            Some(Source::Clip(clip)) => self.mesh_sets.extent(mesh_set, clip),
            Some(Source::Pose(pose)) => {
                let bones = pose.model_matrices();
                mesh_set
                    .meshes
                    .iter()
                    .map(|mesh| Extent::of_pose(&mesh.skin, &bones))
                    .fold(Extent::EMPTY, Extent::union)
            }
            _ => {
                let limits = self.limits(stored, entries);
                let reach = loose_bounds::extent(&mesh_set.links, &limits);
                Extent { mirrors: reach.mirrors || mesh_set.at_rest.mirrors, ..reach }
            }
        };
        let mut morphing = 0.0;
        if extent.morph_reach > 0.0 {
            let mut weight = mesh_set.largest_default_weight;
            for Entry { playback, .. } in entries {
                let own =
                    playback.clips().map(|(clip, _)| self.assets.clip(clip).largest_morph_weight).fold(0.0, f32::max);
                weight = if playback.is_additive { weight + 2.0 * own } else { weight.max(own) };
            }
            let weight = stored.look.0.morphs.iter().map(|(_, set)| set.abs()).fold(weight, f32::max);
            morphing = extent.morph_reach * weight;
        }
        let swaying = stored.sway * (extent.bounds.max.y + morphing).max(0.0);
        let swelling = morphing + swaying + stored.fur_length + mesh_set.bulge * extent.growth;
        extent.bounds = extent.bounds.padded(swelling);
        (extent, [swaying, swelling])
    }

    /// How far the character's impostors stray: in its exact pose, then in the nearest baked one. Also
    /// returns whether it needs a pose of its own even so.
    pub(super) fn impostor_errors(
        &mut self,
        stored: &StoredLook,
        entries: &[Entry],
        swaying: f32,
        is_modified: bool,
    ) -> ([f32; 2], bool) {
        let (impostor_set, mut bending, mut stepping) = (&*stored.impostor_set, swaying, 0.0f32);
        if is_modified {
            bending = bending.max(self.impostor_sets.error(impostor_set, None).bending);
        }
        for Entry { playback, .. } in entries {
            let mut error = ImpostorError::default();
            for (clip, _) in playback.clips() {
                error =
                    error.max(self.impostor_sets.error(impostor_set, Some((clip, self.assets.clip(clip).baked_steps))));
            }
            if matches!(playback.source, Source::Pose(_)) {
                error = self.impostor_sets.error(impostor_set, None);
            }
            (bending, stepping) = (bending.max(error.bending), error.stepping);
        }
        let exact = impostor_set.error.max(bending);
        let is_baked = entries.is_empty() || matches!(sole(entries), Some(Source::Clip(_))) && stepping.is_finite();
        // Texels alone move a point by up to half of one.
        ([exact, exact.max(impostor_set.error / 2.0 + stepping)], !is_baked)
    }

    pub(super) fn limits(&mut self, stored: &StoredLook, entries: &[Entry]) -> Vec<Limit> {
        let links = &stored.mesh_set.links;
        let mut limits: Vec<_> = links.iter().map(|link| link.rest).collect();
        for Entry { playback, .. } in entries {
            let mut include = |of_bone: &dyn Fn(usize) -> Limit| {
                for (limit, link) in limits.iter_mut().zip(links) {
                    let own = of_bone(link.bone);
                    *limit = if playback.is_additive { limit.added(own, link.rest) } else { limit.blended(own) };
                }
            };
            for (clip, _) in playback.clips() {
                let stored = self.assets.clip(clip);
                include(&|bone| stored.limits[bone]);
            }
            if let Source::Pose(pose) = &playback.source {
                include(&|bone| Limit::of_pose(pose.locals[bone], pose.skeleton.list()[bone].rest));
            }
        }
        limits
    }
}
