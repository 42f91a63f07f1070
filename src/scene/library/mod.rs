//! Makes looks from recipes and the files of one folder.

mod assets;
mod cache;
mod look_builder;
mod looks;
mod material_file;
mod state;
#[cfg(test)]
mod tests;

pub(super) use look_builder::RecipeError;
pub use state::Library;
