//! Spring rigs as the shaders read them, and room for what each character's springs remember.

use std::{collections::HashMap, sync::Arc};

use crate::{
    asset::{BoneId, ConstraintKind},
    crowd::{Bar, Follower, Revision, SpringRig, SpringRigData},
    gpu::{AssetHeap, Block, Heap},
    renderer::records::{self, NONE},
};

pub(super) struct StoredRig {
    rig: SpringRig,
    pub pointer: u32,
    blocks: Vec<Block>,
}

#[derive(Default)]
pub(super) struct StoredRigs(HashMap<SpringRig, Arc<StoredRig>>);

/// It goes back through [`StoredRigs::follow`].
pub(super) struct Swinging {
    pub rig: Arc<StoredRig>,
    pub state: Block,
    cut: Revision,
}

impl StoredRigs {
    pub fn sweep(&mut self, records: &mut Heap) {
        self.0.extract_if(|_, rig| Arc::strong_count(rig) == 1).for_each(|(_, rig)| records.free_all(&rig.blocks));
    }

    /// Springs go on from where they were until their rig changes or their character is cut.
    pub fn follow(
        &mut self,
        swinging: &mut Option<Swinging>,
        wanted: Option<(&SpringRig, Revision)>,
        (records, assets): (&mut Heap, &mut AssetHeap),
    ) {
        if swinging.as_ref().map(|old| (&old.rig.rig, old.cut)) == wanted {
            return;
        }
        assets.free_all(swinging.take().map(|old| old.state).as_slice());
        *swinging = wanted.map(|(rig, cut)| {
            let stored = self.0.entry(rig.clone()).or_insert_with(|| store(rig, records));
            let bytes = size_of::<records::SpringState>()
                + rig.0.centers.len() * size_of::<[[f32; 4]; 3]>()
                + rig.0.bars.len() * size_of::<records::Swing>();
            Swinging { rig: stored.clone(), state: assets.reserve(bytes, &[records::SpringState::default()]), cut }
        });
    }
}

fn number(bone: Option<BoneId>) -> u32 {
    bone.map_or(NONE, |bone| bone.index() as u32)
}

/// Adds a list to the words, and returns where it starts and ends.
fn listed(words: &mut Vec<u32>, list: impl Iterator<Item = usize>) -> [u32; 2] {
    let start = words.len() as u32;
    words.extend(list.map(|word| word as u32));
    [start, words.len() as u32]
}

fn store(rig: &SpringRig, heap: &mut Heap) -> Arc<StoredRig> {
    let SpringRigData { followers, bars, collider_count, centers, jump, .. } = &*rig.0;
    let (mut words, mut blocks) = (centers.iter().copied().map(number).collect::<Vec<_>>(), Vec::new());
    let followers: Vec<_> = followers.iter().map(|follower| follower_record(follower, &mut words)).collect();
    let bars: Vec<_> = bars.iter().map(|bar| bar_record(bar, &mut words)).collect();
    let record = records::SpringRig {
        followers: heap.store_in(&mut blocks, &followers),
        follower_count: followers.len() as u32,
        bars: heap.store_in(&mut blocks, &bars),
        bar_count: bars.len() as u32,
        collider_count: *collider_count as u32,
        words: heap.store_in(&mut blocks, &words),
        center_count: centers.len() as u32,
        jump: *jump,
    };
    Arc::new(StoredRig { rig: rig.clone(), pointer: heap.store_in(&mut blocks, &[record]), blocks })
}

fn follower_record(
    Follower { constraint, parents, rests, branch }: &Follower,
    words: &mut Vec<u32>,
) -> records::Follower {
    let (kind, axis) = match constraint.kind {
        ConstraintKind::Roll(axis) => (records::FOLLOWS_ROLL, axis.into()),
        ConstraintKind::Aim(axis) => (records::FOLLOWS_AIM, axis.into()),
        ConstraintKind::Rotation => (records::FOLLOWS_ROTATION, [0.0; 3]),
    };
    records::Follower {
        rest: rests[0].into(),
        source_rest: rests[1].into(),
        axis,
        weight: constraint.weight,
        bone: constraint.bone.index() as u32,
        parent: number(parents[0]),
        source: constraint.source.index() as u32,
        source_parent: number(parents[1]),
        branch: listed(words, branch.iter().map(|bone| bone.index())),
        kind,
        unused: 0,
    }
}

fn bar_record(Bar { joint, ends, center, parent, colliders, carried }: &Bar, words: &mut Vec<u32>) -> records::Bar {
    records::Bar {
        start: ends[0].into(),
        bone: joint.bone.index() as u32,
        end: ends[1].into(),
        radius: joint.radius,
        gravity: joint.gravity.into(),
        stiffness: joint.stiffness,
        colliders: listed(words, colliders.iter().copied()),
        carried: listed(words, carried.iter().map(|bone| bone.index())),
        drag: joint.drag,
        parent: parent.map_or(NONE, |parent| parent as u32),
        center: *center as u32,
        unused: 0,
    }
}
