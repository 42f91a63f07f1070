//! Reduces the host's depth to the farthest in each tile.

use kernels::pyramid::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies]), (ComputeWrite, &[Visibility, Pyramid])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    let view = &work.views()[0];
    let kernel = if view.samples > 1 { kernels::pyramid_multisampled::KERNEL } else { KERNEL };
    recorder.pass(c"pyramid", USES, |pass| {
        for level in 0..records::PYRAMID_LEVELS {
            let [width, height] = view.size.map(|side| side.div_ceil(2 << level));
            pass.dispatch(
                kernel,
                Constants { view: work.late_view, level },
                [kernel.groups(width), height, work.views().len() as u32],
            );
        }
    });
}
