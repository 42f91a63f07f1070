//! What a crowd reports about its playbacks.

use super::CharacterId;
use crate::{
    animation::{ClipEventKind, Layer},
    asset::Clip,
};

/// Something that happened in a playback that [reports events](crate::Playback::report_events).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipEvent {
    /// Who played the clip. It may have been despawned since.
    pub character: CharacterId,
    /// The layer that it played on.
    pub layer: Layer,
    /// The clip as it was given, even if it was retargeted. Of a blend, the one with the larger share.
    pub clip: Clip,
    /// When it happened on the crowd's clock, which may be between two frames.
    pub time: f64,
    /// What happened.
    pub kind: ClipEventKind,
}
