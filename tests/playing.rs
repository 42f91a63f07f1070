//! Layered playback, root motion and events.

#[path = "playing/dice.rs"]
mod dice;

mod playing {
    #[cfg(feature = "standalone")]
    mod agreement;
    mod control;
    mod events;
    mod root_motion;
    mod stage;
}
