//! What a character wears.
//!
//! A [`Look`] is a set of parts on one skeleton, each with its colour, material, [`Visibility`] and [`Fur`]. An
//! [`Outfit`] paints clothes on a plain body. Any number of characters can share one look.
//!
//! A look holds loaded assets. A [`Recipe`] describes one by names and paths, so it can be saved as a line of text. To
//! share recipes between machines, send [`LookMessage`]s and keep a [`Roster`] on each.
#![forbid(unsafe_code)]

mod appearance;
pub(crate) mod asset_path;
mod attachment;
mod fur;
pub(crate) mod fur_recipe;
pub(crate) mod list;
mod message;
mod outfit;
mod recipe;
mod recipe_text;
mod roster;
mod team_mask;
mod worn;

pub use appearance::Look;
pub use attachment::Attachment;
#[cfg(feature = "files")]
pub(crate) use attachment::Mount;
pub use fur::{Fur, Wind};
pub use fur_recipe::FurRecipe;
pub use message::LookMessage;
pub use outfit::{NamedColor, Outfit};
pub use recipe::Recipe;
pub use roster::{Roster, Sender};
pub use team_mask::TeamMask;
pub use worn::Visibility;
pub(crate) use worn::{LookData, Worn};
