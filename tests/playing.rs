//! Layered playback, root motion and events.

mod support;

mod playing {
    #[cfg(feature = "standalone")]
    mod agreement;
    mod control;
    mod events;
    mod root_motion;
    mod stage;
}
