use std::collections::BTreeMap;

use super::{LookMessage, Recipe};
use crate::{Result, error::ensure};

/// Who sent a message. Take it from the connection, never from the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sender {
    /// The server, which may change or remove any character.
    Server,
    /// A client, by the host's number for it. It may change only the characters that it owns.
    Client(u64),
}

/// The look and the owner of each shared character. Every machine keeps one. It opens no file and no socket.
///
/// Clients send their changes to the server, which passes each one that it accepts to every client, the sender too.
/// Over a transport that is reliable and keeps order, all rosters then end the same.
#[derive(Clone, Debug, Default)]
pub struct Roster {
    looks: BTreeMap<u64, LookMessage>,
    owners: BTreeMap<u64, u64>,
}

impl Roster {
    /// A roster with no characters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a character to a client, or with `None` leaves it to the server alone.
    pub fn set_owner(&mut self, character: u64, client: Option<u64>) {
        match client {
            Some(client) => self.owners.insert(character, client),
            None => self.owners.remove(&character),
        };
    }

    /// Reads a message if its sender may send it. Nothing changes until it is [applied](Self::apply), so the host can
    /// first make the look, or check rules of its own.
    pub fn receive(&self, sender: Sender, bytes: &[u8]) -> Result<LookMessage> {
        let (character, text) = LookMessage::split(bytes)?;
        if let Sender::Client(client) = sender {
            let is_owner = self.owners.get(&character) == Some(&client);
            ensure!(is_owner, "look message", "client {client} does not own character {character}");
            ensure!(!text.is_empty(), "look message", "only the server may remove character {character}");
        }
        LookMessage::from_bytes(bytes)
    }

    /// Records a message that was received or made here. A character that is removed also loses its owner.
    pub fn apply(&mut self, message: &LookMessage) {
        if message.recipe().is_some() {
            self.looks.insert(message.character(), message.clone());
        } else {
            self.looks.remove(&message.character());
            self.owners.remove(&message.character());
        }
    }

    /// A character's look.
    pub fn recipe(&self, character: u64) -> Option<&Recipe> {
        self.looks.get(&character)?.recipe()
    }

    /// One message for each character, in order of number. They bring a late joiner's empty roster up to date.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = &LookMessage> {
        self.looks.values()
    }
}
