use throng::{LookMessage, Recipe, Roster, Sender, Visibility};

use super::fixtures::MESSAGE;
use crate::support::{random::Random, refusal::assert_refused};

#[test]
fn the_frozen_message_reads_and_writes_the_same() {
    let message =
        LookMessage::dress(0x0102_0304_0506_0708, &"look1|builtin:brute|||Top=Navy".parse().unwrap()).unwrap();
    assert_eq!(LookMessage::from_bytes(MESSAGE).unwrap(), message);
    assert_eq!(message.to_bytes(), MESSAGE);
    assert_eq!(LookMessage::remove(5).to_bytes(), b"L\x01\x05\0\0\0\0\0\0\0\0\0");
}

#[test]
fn cut_padded_newer_and_oversized_messages_are_refused() {
    (0..MESSAGE.len()).for_each(|len| assert_refused(LookMessage::from_bytes(&MESSAGE[..len]), &["header"]));
    assert_refused(LookMessage::from_bytes(&[MESSAGE, b"|"].concat()), &["header"]);
    assert_refused(LookMessage::from_bytes(&[b"L\x02", &MESSAGE[2..]].concat()), &["version 2"]);

    let hiding = |len: usize| {
        let mut recipe = Recipe::new();
        recipe.set_visibility(&"a".repeat(len - "look1|||||".len()), Visibility::Hidden);
        LookMessage::dress(1, &recipe)
    };
    let largest = hiding(Recipe::MAX_TEXT_LEN).unwrap();
    assert_eq!(largest.to_bytes().len(), LookMessage::MAX_LEN);
    assert_eq!(LookMessage::from_bytes(&largest.to_bytes()).unwrap(), largest);
    assert_refused(hiding(Recipe::MAX_TEXT_LEN + 1), &["over the limit"]);
}

#[test]
fn only_the_server_and_the_owner_are_heard() {
    let (dress, remove) =
        (LookMessage::dress(7, &Recipe::new()).unwrap().to_bytes(), LookMessage::remove(7).to_bytes());
    let mut roster = Roster::new();
    assert_refused(roster.receive(Sender::Client(1), &dress), &["client 1 does not own character 7"]);
    roster.set_owner(7, Some(1));
    assert_refused(roster.receive(Sender::Client(2), &dress), &["client 2 does not own"]);
    assert_refused(roster.receive(Sender::Client(1), &remove), &["only the server"]);
    assert!(roster.receive(Sender::Server, &dress).is_ok());

    roster.apply(&roster.receive(Sender::Client(1), &dress).unwrap());
    assert_eq!(roster.recipe(7), Some(&Recipe::new()));
    roster.apply(&roster.receive(Sender::Server, &remove).unwrap());
    assert_eq!(roster.recipe(7), None);
    assert_refused(roster.receive(Sender::Client(1), &dress), &["does not own"]);
}

#[test]
fn a_message_cannot_name_a_path_outside_the_folder() {
    let text = b"look1|../secret.glb";
    let bytes = [&MESSAGE[..10], &[text.len() as u8, 0], text].concat();
    assert_refused(Roster::new().receive(Sender::Server, &bytes), &["`..`"]);
}

#[test]
fn a_late_joiner_ends_with_the_same_looks() {
    let (mut random, mut server, mut early, mut late) = (Random(2), Roster::new(), Roster::new(), Roster::new());
    let hear = |roster: &mut Roster, message: &LookMessage| {
        roster.apply(&roster.receive(Sender::Server, &message.to_bytes()).unwrap());
    };
    for turn in 0..200 {
        let character = random.below(40) as u64;
        let message = match random.below(5) {
            0 => LookMessage::remove(character),
            _ => LookMessage::dress(character, &random.recipe()).unwrap(),
        };
        if turn == 180 {
            server.messages().for_each(|message| hear(&mut late, message));
        }
        server.apply(&message);
        hear(&mut early, &message);
        if turn >= 180 {
            hear(&mut late, &message);
        }
    }
    assert!(server.messages().len() > 20);
    assert!(server.messages().eq(early.messages()) && server.messages().eq(late.messages()));
}
