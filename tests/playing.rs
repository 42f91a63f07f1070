//! Layered playback, root motion and events.

#[allow(dead_code, reason = "each test binary uses its own share of it")]
#[path = "support/dice.rs"]
mod dice;

mod playing {
    #[cfg(feature = "standalone")]
    mod agreement;
    mod control;
    mod events;
    mod root_motion;
    mod stage;
}
