//! Layered playback, root motion, events and modifiers.

mod support;

mod playing {
    #[cfg(feature = "standalone")]
    mod agreement;
    mod blending;
    mod control;
    mod events;
    mod modifiers;
    mod riding;
    mod root_motion;
    mod springs;
    mod stage;
}
