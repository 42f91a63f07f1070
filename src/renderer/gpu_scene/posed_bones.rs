//! The bones that are worked out for a character with modifiers or riders, in an order that keeps each branch together.

use std::{collections::HashMap, ops::Range, sync::Arc};

use super::mesh_sets::MeshSet;
use crate::{
    asset::{BoneId, Skeleton},
    gpu::{Block, Heap},
    renderer::records::{self, NONE},
};

pub(super) struct PosedBones {
    pub block: Block,
    pub count: u32,
    /// For each bone of the skeleton up to the last that is listed, where its branch is in the list.
    pub branches: Vec<Range<u32>>,
    /// Its pointer is part of the key.
    _mesh_set: Arc<MeshSet>,
}

#[derive(Default)]
pub(super) struct PosedBoneLists(HashMap<(u32, Skeleton, Vec<usize>), Arc<PosedBones>>);

impl PosedBoneLists {
    /// Those of the mesh set, and some more.
    pub fn get(
        &mut self,
        mesh_set: &Arc<MeshSet>,
        skeleton: &Skeleton,
        more: impl Iterator<Item = BoneId>,
        records: &mut Heap,
    ) -> Arc<PosedBones> {
        let mut more: Vec<_> = more.map(BoneId::index).filter(|&bone| mesh_set.link_of(bone).is_none()).collect();
        more.sort_unstable();
        more.dedup();
        let store = |(.., more): &(_, _, Vec<usize>)| {
            let is_listed =
                skeleton.with_ancestors(mesh_set.links.iter().map(|link| link.bone).chain(more.iter().copied()));
            Arc::new(PosedBones::store(skeleton, &is_listed, mesh_set, records))
        };
        self.0.entry((mesh_set.pointer, skeleton.clone(), more)).or_insert_with_key(store).clone()
    }

    pub fn sweep(&mut self, records: &mut Heap) {
        self.0.extract_if(|_, list| Arc::strong_count(list) == 1).for_each(|(_, list)| records.free(list.block));
    }
}

impl PosedBones {
    fn store(skeleton: &Skeleton, is_listed: &[bool], mesh_set: &Arc<MeshSet>, records: &mut Heap) -> Self {
        let listed = || skeleton.list().iter().filter(|bone| is_listed[bone.id.index()]);
        let mut sizes = vec![1u32; listed().next_back().map_or(0, |last| last.id.index() + 1)];
        for (bone, parent) in listed().rev().filter_map(|bone| Some((bone.id, bone.parent?))) {
            sizes[parent.index()] += sizes[bone.index()];
        }
        let (mut branches, mut locals) = (vec![0..0; sizes.len()], vec![records::Local::default(); listed().count()]);
        // Where the next child of each bone goes, and the next root.
        let (mut next_child, mut next_root) = (vec![0; sizes.len()], 0);
        for bone in listed() {
            let (index, next) = (bone.id.index(), bone.parent.map_or(&mut next_root, |up| &mut next_child[up.index()]));
            let place = std::mem::replace(next, *next + sizes[index]);
            (branches[index], next_child[index]) = (place..place + sizes[index], place + 1);
            let parent = bone.parent.map_or(NONE, |parent| parent.index() as u32);
            locals[place as usize] = records::Local { bone: index as u32, parent, ..bone.rest.into() };
        }
        Self { block: records.store(&locals), count: locals.len() as u32, branches, _mesh_set: mesh_set.clone() }
    }
}
