//! Puts each character on the ground, and each rider on its mount.

use kernels::{modify, place};

use crate::renderer::passes::prelude::*;

/// The transforms that it writes are read as the host's own are.
const USES: Uses = &[(ComputeRead, &[Tables, Poses]), (ComputeWrite, &[Tables, Poses])];

pub fn record(recorder: &mut Recorder<'_>, Work { frame, .. }: Work<'_>) {
    if frame.transforms == frame.given_transforms {
        return;
    }
    recorder.pass(c"place", USES, |pass| {
        pass.dispatch(place::KERNEL, place::Constants {}, [place::KERNEL.groups(frame.row_count), 1, 1]);
        for rider_level in 1..=frame.rider_levels {
            let groups = modify::KERNEL.groups(frame.seating_invocations);
            pass.dispatch(modify::KERNEL, modify::Constants { rider_level }, [groups, 1, 1]);
        }
    });
}
