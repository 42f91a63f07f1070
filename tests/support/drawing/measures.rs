//! What a picture shows, as numbers.

use throng::{Color, glam::Vec3, standalone::Picture};

#[track_caller]
pub fn assert_color(pixel: [u8; 3], expected: Color) {
    let wanted = expected.to_srgb8();
    assert!(
        (0..3).all(|channel| pixel[channel].abs_diff(wanted[channel]) <= 2),
        "{pixel:?}, where {wanted:?} was expected"
    );
}

/// Pixels that differ by more than `tolerance` in any channel.
pub fn differing(a: &Picture, b: &Picture, tolerance: u8) -> usize {
    a.pixels()
        .iter()
        .zip(b.pixels())
        .filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > tolerance))
        .count()
}

/// Pixels that are not black.
pub fn covered(picture: &Picture) -> usize {
    picture.pixels().iter().filter(|pixel| pixel[..3] != [0; 3]).count()
}

/// The mean of the pixels that are not black.
pub fn mean_color(picture: &Picture) -> Vec3 {
    picture.pixels().iter().map(|pixel| Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into())).sum::<Vec3>()
        / covered(picture) as f32
}

/// Bytes of two decoded files that differ by more than rounding would explain.
pub fn differing_bytes(a: &[u8], b: &[u8]) -> usize {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).filter(|(a, b)| a.abs_diff(**b) > 8).count()
}
