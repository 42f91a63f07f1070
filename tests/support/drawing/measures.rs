//! What a picture shows, as numbers.

use throng::{
    Color,
    glam::{DVec3, Vec3},
    standalone::Picture,
};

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

/// The mean difference of the averages of blocks of four by four that hold anything.
pub fn block_difference(a: &Picture, b: &Picture) -> f32 {
    let [width, height] = a.size().map(|side| side as usize);
    let mean = |picture: &Picture, block: usize| {
        let first = block / (width / 4) * 4 * width + block % (width / 4) * 4;
        let pixels = (0..16).map(|n| picture.pixels()[first + n / 4 * width + n % 4]);
        pixels.map(|[red, green, blue, _]| Vec3::new(red.into(), green.into(), blue.into())).sum::<Vec3>() / 16.0
    };
    let pairs = (0..width * height / 16).map(|block| (mean(a, block), mean(b, block)));
    let used: Vec<_> =
        pairs.filter(|(a, b)| *a + *b != Vec3::ZERO).map(|(a, b)| (a - b).abs().element_sum() / 3.0).collect();
    used.iter().sum::<f32>() / used.len() as f32
}

/// The linear light of all the pixels together.
pub fn light(picture: &Picture) -> Vec3 {
    let linear = |&[red, green, blue, _]: &[u8; 4]| Color::hex(u32::from_be_bytes([0, red, green, blue])).to_linear();
    picture.pixels().iter().map(|pixel| Vec3::from_slice(&linear(pixel)).as_dvec3()).sum::<DVec3>().as_vec3()
}

/// Bytes of two decoded files that differ by more than rounding would explain.
pub fn differing_bytes(a: &[u8], b: &[u8]) -> usize {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).filter(|(a, b)| a.abs_diff(**b) > 8).count()
}
