//! Makes looks from recipes and the files of one folder.

mod assets;
mod dresser;
mod kept;
mod looks;
mod material_file;
mod state;
#[cfg(test)]
mod tests;

pub(super) use dresser::Fault;
pub use state::Library;
