//! Finds the samples of each pixel that can be shaded as one.

use kernels::classify::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies, Instances]), (ComputeWrite, &[Visibility])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    for (index, view) in work.finished_views_with(records::VIEW_RASTERS | records::VIEW_DRAWS_IMPOSTORS) {
        let ([width, height], layers) = (view.size, 1 + u32::from(view.flags & records::VIEW_BLENDS_IMPOSTORS != 0));
        if view.cell_samples > 1 {
            recorder.pass(c"classify", USES, |pass| {
                pass.dispatch(KERNEL, Constants { view: index }, [KERNEL.groups(width), height, layers])
            });
        }
    }
}
