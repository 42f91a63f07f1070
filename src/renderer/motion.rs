//! What motion vectors need to know of the frame before.

use super::{Frame, Renderer, records, target::Output};
use crate::crowd::Crowd;

/// A frame that had motion vectors.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    number: u64,
    crowd: u32,
    time: [u32; 2],
}

impl Renderer {
    /// A view has motion only if it was in the frame just before, with the same crowd.
    pub(super) fn describe_motion(&mut self, crowd: &Crowd, frame: &Frame<'_>, uniforms: &mut records::Frame) {
        self.last_motion.take_if(|last| last.crowd != crowd.identity || last.number != self.retired.frame);
        let last = self.last_motion;
        (uniforms.pose_count, uniforms.number) = (1, frame.number as u32);
        (uniforms.previous_number, uniforms.previous_time) =
            last.map_or((uniforms.number, uniforms.time), |last| (last.number as u32, last.time));
        for ((id, camera), record) in frame.views.iter().zip(&mut uniforms.views) {
            let Some(view) = self.views.get(id).filter(|view| view.target.has(Output::Motion)) else { continue };
            uniforms.pose_count = 2;
            let is_last = |(number, _): &(u64, _)| last.is_some_and(|last| last.number == *number);
            if let Some((_, before)) = view.last_seen.filter(is_last).filter(|_| !camera.follows_cut()) {
                record.flags |= records::VIEW_HAS_MOTION;
                (record.steady, record.previous) = (camera.shares_from(camera), before.shares_from(camera));
            }
        }
    }

    /// For a frame that will be recorded.
    pub(super) fn remember_motion(&mut self, crowd: &Crowd, frame: &Frame<'_>, uniforms: &records::Frame) {
        self.last_motion = (uniforms.pose_count == 2).then_some(Moment {
            number: frame.number,
            crowd: crowd.identity,
            time: uniforms.time,
        });
        for &(id, camera) in frame.views {
            self.views.entry(id).and_modify(|view| view.last_seen = Some((frame.number, camera)));
        }
    }
}
