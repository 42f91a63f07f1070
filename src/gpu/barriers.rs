//! Derives barriers from what each pass says it reads and writes.
//!
//! Validation cannot see a race through a device address, so no barrier between passes is written by hand.

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stages};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    TransferRead,
    TransferWrite,
    ComputeRead,
    /// Includes reading, as atomics do.
    ComputeWrite,
    IndirectRead,
    /// Indices, vertex attributes, and the vertex and fragment shaders.
    DrawRead,
    HostRead,
}

impl Access {
    const ON_DEVICE: [Self; 6] = [
        Self::TransferRead,
        Self::TransferWrite,
        Self::ComputeRead,
        Self::ComputeWrite,
        Self::IndirectRead,
        Self::DrawRead,
    ];

    fn scope(self) -> Scope {
        let (stages, flags) = match self {
            Self::TransferRead => (Stages::ALL_TRANSFER, Flags::TRANSFER_READ),
            Self::TransferWrite => (Stages::ALL_TRANSFER, Flags::TRANSFER_WRITE),
            Self::ComputeRead => (Stages::COMPUTE_SHADER, Flags::SHADER_READ),
            Self::ComputeWrite => (Stages::COMPUTE_SHADER, Flags::SHADER_READ | Flags::SHADER_WRITE),
            Self::IndirectRead => (Stages::DRAW_INDIRECT, Flags::INDIRECT_COMMAND_READ),
            Self::DrawRead => (
                Stages::VERTEX_INPUT | Stages::VERTEX_SHADER | Stages::FRAGMENT_SHADER,
                Flags::INDEX_READ | Flags::VERTEX_ATTRIBUTE_READ | Flags::SHADER_READ,
            ),
            Self::HostRead => (Stages::HOST, Flags::HOST_READ),
        };
        Scope { stages, flags }
    }

    fn is_within(self, stages: Stages) -> bool {
        stages.contains(self.scope().stages)
    }

    fn writes(self) -> bool {
        matches!(self, Self::TransferWrite | Self::ComputeWrite)
    }
}

#[derive(Clone, Copy, Default)]
struct Scope {
    stages: Stages,
    flags: Flags,
}

impl Scope {
    fn add(&mut self, other: Self) {
        self.stages |= other.stages;
        self.flags |= other.flags;
    }
}

#[derive(Clone, Copy, Default)]
struct History {
    write: Scope,
    /// Stages that have read since the write.
    reads: Stages,
    /// A bit for each `Access` that already sees the write.
    seen_by: u8,
}

/// Follows `N` resources through one frame.
pub(crate) struct Barriers<const N: usize> {
    histories: [History; N],
    /// Those that the queue has. What is done in the others is left to the host's semaphores.
    stages: Stages,
}

impl<const N: usize> Barriers<N> {
    /// Assumes that the frame before did everything to everything.
    pub fn new(stages: Stages) -> Self {
        let mut history = History::default();
        for access in Access::ON_DEVICE.into_iter().filter(|access| access.is_within(stages)) {
            if access.writes() { history.write.add(access.scope()) } else { history.reads |= access.scope().stages }
        }
        Self { histories: [history; N], stages }
    }

    /// The barrier that must come before a pass with these uses, if it needs one.
    pub fn before(
        &mut self,
        uses: impl Iterator<Item = (usize, Access)> + Clone,
    ) -> Option<vk::MemoryBarrier2<'static>> {
        let stages = self.stages;
        let uses = uses.filter(move |(_, access)| access.is_within(stages));
        let (mut source, mut destination) = (Scope::default(), Scope::default());
        for (resource, access) in uses.clone() {
            let history = &self.histories[resource];
            if access.writes() || history.seen_by & 1 << access as u8 == 0 {
                source.add(history.write);
                destination.add(access.scope());
            }
            if access.writes() {
                source.stages |= history.reads;
            }
        }
        for (resource, access) in uses.clone().filter(|(_, access)| access.writes()) {
            self.histories[resource] = History { write: access.scope(), ..History::default() };
        }
        for (resource, access) in uses.clone().filter(|(_, access)| !access.writes()) {
            self.histories[resource].reads |= access.scope().stages;
            if !uses.clone().any(|(other, access)| other == resource && access.writes()) {
                self.histories[resource].seen_by |= 1 << access as u8;
            }
        }
        (!destination.stages.is_empty()).then(|| {
            vk::MemoryBarrier2::default()
                .src_stage_mask(source.stages)
                .src_access_mask(source.flags)
                .dst_stage_mask(destination.stages)
                .dst_access_mask(destination.flags)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Access::*, *};

    #[test]
    fn a_compute_queue_gets_no_graphics_stage() {
        let stages = Stages::ALL_TRANSFER | Stages::COMPUTE_SHADER | Stages::DRAW_INDIRECT | Stages::HOST;
        let mut barriers = Barriers::<1>::new(stages);
        for accesses in [&[TransferWrite][..], &[ComputeWrite], &[DrawRead, IndirectRead], &[ComputeWrite]] {
            let barrier = barriers.before(accesses.iter().map(|&access| (0, access))).unwrap();
            assert!(stages.contains(barrier.src_stage_mask | barrier.dst_stage_mask), "{accesses:?}");
            assert!(!barrier.dst_access_mask.intersects(Flags::INDEX_READ | Flags::VERTEX_ATTRIBUTE_READ));
        }
    }

    #[test]
    fn hazards_get_barriers_and_repeated_reads_do_not() {
        let mut barriers = Barriers::<1>::new(!Stages::empty());
        let mut pass = |accesses: &[Access]| barriers.before(accesses.iter().map(|&access| (0, access)));
        let after_last_frame = pass(&[TransferWrite]).unwrap();
        assert!(after_last_frame.src_stage_mask.contains(Stages::VERTEX_SHADER | Stages::DRAW_INDIRECT));
        let read = pass(&[ComputeRead]).unwrap();
        assert_eq!((read.src_access_mask, read.dst_access_mask), (Flags::TRANSFER_WRITE, Flags::SHADER_READ));
        assert!(pass(&[ComputeRead]).is_none());
        assert!(pass(&[ComputeWrite, IndirectRead]).unwrap().src_stage_mask.contains(Stages::COMPUTE_SHADER));
        // The pass above read before it wrote, so its reading does not cover this one.
        assert!(pass(&[IndirectRead]).unwrap().src_access_mask.contains(Flags::SHADER_WRITE));
    }
}
