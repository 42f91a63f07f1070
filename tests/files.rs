//! Recipes, the library, material and scene files, and look messages. The files in `samples` must never change.

mod support;

mod files {
    mod armies;
    #[cfg(feature = "cli")]
    mod commands;
    mod fixtures;
    mod garbage;
    mod library;
    mod materials;
    mod messages;
    mod random_recipes;
    mod recipes;
    mod scene_defaults;
    mod scenes;
    mod seeds;
}
