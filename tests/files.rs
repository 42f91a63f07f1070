//! Recipes, the library, material and scene files, and look messages. The files in `samples` must never change.

#[path = "support/corpus.rs"]
mod corpus;

#[path = "support/memory.rs"]
mod memory;

mod files {
    #[cfg(feature = "cli")]
    mod commands;
    mod garbage;
    mod library;
    mod materials;
    mod messages;
    mod recipes;
    mod round_trip;
    mod scene_defaults;
    mod scenes;
    mod seeds;
    mod support;
}
