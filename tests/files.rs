//! Recipes, the library, material and scene files, and look messages. The files in `samples` must never change.

#[path = "support/corpus.rs"]
mod corpus;

mod files {
    #[cfg(feature = "cli")]
    mod commands;
    mod garbage;
    mod library;
    mod materials;
    mod messages;
    mod recipes;
    mod round_trip;
    mod scenes;
    mod seeds;
    mod support;
}
