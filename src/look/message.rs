use super::Recipe;
use crate::{Error, Result, error::ensure};

const MAGIC: u8 = b'L';
const VERSION: u8 = 1;
/// The magic byte, the version, the character as a `u64` and the text's length as a `u16`, little-endian.
const HEADER_LEN: usize = 12;

/// A change to one character's look, as bytes for the host's own transport. See [`Roster`](super::Roster).
///
/// Characters go by numbers that the host chooses, which must be the same on every machine.
#[derive(Clone, Debug, PartialEq)]
pub struct LookMessage {
    character: u64,
    recipe: Option<Recipe>,
}

impl LookMessage {
    /// The size of the largest message. Check a length from the network against it before making room.
    pub const MAX_LEN: usize = HEADER_LEN + Recipe::MAX_TEXT_LEN;

    /// Says that a character now has this look. It fails if the recipe's text is too long.
    pub fn dress(character: u64, recipe: &Recipe) -> Result<Self> {
        Recipe::check_text_len(recipe.to_string().len())?;
        Ok(Self { character, recipe: Some(recipe.clone()) })
    }

    /// Says that a character has gone. Only the server may say so.
    pub fn remove(character: u64) -> Self {
        Self { character, recipe: None }
    }

    /// The character that it is about.
    pub fn character(&self) -> u64 {
        self.character
    }

    /// The new look, or `None` if the character has gone.
    pub fn recipe(&self) -> Option<&Recipe> {
        self.recipe.as_ref()
    }

    /// The bytes to send.
    pub fn to_bytes(&self) -> Vec<u8> {
        let text = self.recipe.as_ref().map(Recipe::to_string).unwrap_or_default();
        let len = text.len() as u16;
        [&[MAGIC, VERSION][..], &self.character.to_le_bytes(), &len.to_le_bytes(), text.as_bytes()].concat()
    }

    /// Reads one whole message, whoever sent it. [`Roster::receive`](super::Roster::receive) checks the sender too.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (character, text) = Self::split(bytes)?;
        let text = str::from_utf8(text).map_err(|_| Error::invalid("look message", "its text is not UTF-8"))?;
        Ok(Self { character, recipe: (!text.is_empty()).then(|| text.parse()).transpose()? })
    }

    /// The character and the unread text.
    pub(super) fn split(bytes: &[u8]) -> Result<(u64, &[u8])> {
        let Some((&[magic, version, character @ .., low, high], text)) = bytes.split_first_chunk::<HEADER_LEN>() else {
            return Err(Error::invalid("look message", "it is shorter than its header"));
        };
        ensure!(magic == MAGIC, "look message", "it does not start with `L`");
        ensure!(version == VERSION, "look message", "it is in version {version}; this release reads version {VERSION}");
        let len = usize::from(u16::from_le_bytes([low, high]));
        ensure!(
            text.len() == len,
            "look message",
            "its header promises {len} bytes of text, but {} follow",
            text.len()
        );
        Ok((u64::from_le_bytes(character), text))
    }
}
