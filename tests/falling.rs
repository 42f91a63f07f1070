//! Ragdolls, and getting up.

#[cfg(all(feature = "gltf", feature = "ragdoll"))]
#[path = "support/corpus.rs"]
mod corpus;
#[allow(dead_code, reason = "each test binary uses its own share of it")]
#[path = "support/dice.rs"]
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
