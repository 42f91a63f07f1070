//! The handle of a character.

/// A character in a [`Crowd`](super::Crowd). It is refused after it is despawned, and by any other crowd.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CharacterId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
    pub(crate) crowd: u32,
}

impl CharacterId {
    /// The character's row. Rows count up from zero, and those of despawned characters are used again.
    pub fn index(self) -> usize {
        self.index as usize
    }
}
