//! Image files of known content.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, RgbaImage};

pub fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(color: [u8; 4]) -> Vec<u8> {
    encode(RgbaImage::from_pixel(2, 2, color.into()), ImageFormat::Png)
}

pub fn webp(color: [u8; 4]) -> Vec<u8> {
    encode(RgbaImage::from_pixel(3, 5, color.into()), ImageFormat::WebP)
}

pub fn jpeg(color: [u8; 3]) -> Vec<u8> {
    encode(image::RgbImage::from_pixel(9, 7, color.into()), ImageFormat::Jpeg)
}

/// A UASTC texture with a flat colour in each mipmap level.
pub fn ktx2(size: [u32; 2], colors: &[[u8; 4]], zstandard: bool) -> Vec<u8> {
    const SOLID_MODE: u128 = 0x17;
    const UASTC_IN_SRGB: u32 = 166 | 1 << 8 | 2 << 16;
    let descriptor = [44, 0, 2 | 40 << 16, UASTC_IN_SRGB, 3 | 3 << 8, 16, 0, 127 << 16 | 3 << 24, 0, 0, u32::MAX];
    let (levels, scheme) = (colors.len() as u32, if zstandard { 2 } else { 0 });
    let header = [0, 1, size[0], size[1], 0, 0, 1, levels, scheme, 80 + 24 * levels, 44, 0, 0, 0, 0, 0, 0];
    let (mut index, mut data) = (Vec::new(), Vec::new());
    for (level, color) in colors.iter().enumerate() {
        let block = SOLID_MODE | u128::from(u32::from_le_bytes(*color)) << 5;
        let count: u32 = size.map(|side| (side >> level).max(1).div_ceil(4)).iter().product();
        let mut bytes = block.to_le_bytes().repeat(count as usize);
        if zstandard {
            let last_raw_block = (bytes.len() << 3 | 1).to_le_bytes();
            bytes = [b"\x28\xb5\x2f\xfd\x00\x38", &last_raw_block[..3], &bytes].concat();
        }
        index.extend([124 + 24 * colors.len() + data.len(), bytes.len(), 16 * count as usize].map(|word| word as u64));
        data.extend(bytes);
    }
    let [header, descriptor] = [&header[..], &descriptor].map(bytemuck::cast_slice::<u32, u8>);
    [b"\xabKTX 20\xbb\r\n\x1a\n", header, bytemuck::cast_slice(&index), descriptor, &data].concat()
}
