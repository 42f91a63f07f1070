//! The handle of a character.

/// A character in a [`Crowd`](super::Crowd). It is refused after it is despawned, and by any other crowd.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CharacterId {
    pub(super) index: u32,
    pub(super) generation: u32,
    pub(super) crowd: u32,
}

impl CharacterId {
    /// The character's row. Rows count up from zero, and those of despawned characters are used again.
    pub fn index(self) -> usize {
        self.index as usize
    }
}
