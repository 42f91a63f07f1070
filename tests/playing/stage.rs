//! What the tests share.

use throng::{CharacterId, Clip, Crowd, Playback, builtin, glam::Affine3A};

pub fn clip(name: &str) -> Clip {
    builtin::person().clip(name).unwrap().clone()
}

/// A crowd of one person.
pub fn playing(playback: impl Into<Playback>) -> (Crowd, CharacterId) {
    let mut crowd = Crowd::new();
    let id = crowd.spawn(&builtin::look(0), Affine3A::IDENTITY).unwrap();
    crowd.play(id, playback).unwrap();
    (crowd, id)
}

/// The furthest that any joint of one pose is from the other's.
pub fn gap(a: &throng::Pose, b: &throng::Pose) -> f32 {
    let distances = a.model_matrices().into_iter().zip(b.model_matrices());
    distances.map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max)
}
