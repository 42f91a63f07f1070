//! Ragdolls, and getting up.

mod support;

mod falling {
    mod cast;
    #[cfg(feature = "cli")]
    mod command;
    #[cfg(feature = "ragdoll")]
    mod creatures;
    mod own_physics;
    mod rise;
    #[cfg(feature = "ragdoll")]
    mod seeded;
    #[cfg(feature = "ragdoll")]
    mod terrain;
    #[cfg(feature = "ragdoll")]
    mod world;
}
