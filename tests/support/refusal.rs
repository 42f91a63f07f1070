//! Checks on error messages.

use std::fmt::Debug;

/// Fails unless it is an error whose message has each of the phrases.
#[track_caller]
pub fn assert_refused<T: Debug>(result: throng::Result<T>, phrases: &[&str]) {
    let message = result.expect_err(&format!("it should be refused with {phrases:?}")).to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message:?} lacks one of {phrases:?}");
}
