//! Writes small triangles into the visibility buffer.

use kernels::raster::Constants;

use crate::renderer::passes::prelude::*;

const USES: Uses = &[
    (IndirectRead, &[Tallies]),
    (ComputeRead, &[Tallies, Tables, Seen, Poses, Skinned, Instances]),
    (ComputeWrite, &[Visibility]),
];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>, has_cutouts: bool) {
    let is_used = |samples| {
        work.views().iter().any(|view| view.flags & records::VIEW_RASTERS != 0 && view.cell_samples == samples)
    };
    let all = [
        (1, kernels::raster::KERNEL),
        (2, kernels::raster_2::KERNEL),
        (4, kernels::raster_4::KERNEL),
        (8, kernels::raster_8::KERNEL),
    ];
    if recorder.can_run(kernels::raster::KERNEL) {
        recorder.pass(c"raster", USES, |pass| {
            for (_, kernel) in all.into_iter().filter(|(samples, _)| is_used(*samples)) {
                pass.dispatch_indirect(kernel, Constants {}, offset_of!(Counters, small_parts));
            }
            if has_cutouts {
                pass.dispatch_indirect(kernels::raster_cutout::KERNEL, Constants {}, offset_of!(Counters, small_parts));
            }
        });
    }
}
