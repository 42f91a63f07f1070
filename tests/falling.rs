//! Ragdolls, and getting up.

#[allow(dead_code, reason = "each test binary uses its own share of it")]
#[path = "playing/dice.rs"]
mod dice;

mod falling {
    mod cast;
    #[cfg(feature = "cli")]
    mod command;
    mod own_physics;
    mod rise;
    #[cfg(feature = "ragdoll")]
    mod seeded;
    #[cfg(feature = "ragdoll")]
    mod world;
}
