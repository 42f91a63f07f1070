use std::array;

use throng::{
    Camera, Color,
    ash::vk::Format,
    glam::{Mat4, Vec3, Vec4},
};

use super::image::Image;

/// A copy of an attachment.
#[derive(PartialEq)]
pub struct Pixels {
    size: [u32; 2],
    format: Format,
    bytes: Vec<u8>,
}

impl Pixels {
    /// # Safety
    /// As for [`Image::download`].
    pub unsafe fn of(image: &Image<'_>) -> Self {
        // SAFETY: the caller's promise is the call's.
        Self { size: image.size, format: image.format, bytes: unsafe { image.download() }.unwrap() }
    }

    pub fn texel(&self, x: u32, y: u32) -> &[u8] {
        let [width, height] = self.size;
        assert!(x < width && y < height, "({x}, {y}) is outside the picture");
        let each = self.bytes.len() / (width * height) as usize;
        &self.bytes[(y * width + x) as usize * each..][..each]
    }

    /// The channels as numbers, with 8-bit colours decoded to linear light. Those that the format lacks are 0.
    pub fn at(&self, x: u32, y: u32) -> Vec4 {
        let texel = self.texel(x, y);
        let (halves, words) = (texel.as_chunks().0, texel.as_chunks().0);
        Vec4::from_array(array::from_fn(|channel| match self.format {
            Format::R8G8B8A8_SRGB | Format::R8G8B8A8_UNORM if channel == 3 => f32::from(texel[3]) / 255.0,
            Format::R8G8B8A8_SRGB | Format::R8G8B8A8_UNORM => Color::hex(texel[channel].into()).to_linear()[2],
            Format::R16G16_SFLOAT | Format::R16G16B16A16_SFLOAT => {
                halves.get(channel).map_or(0.0, |&bytes| half(bytes))
            }
            Format::R32_UINT | Format::R32G32_UINT => {
                words.get(channel).map_or(0, |&bytes| u32::from_le_bytes(bytes)) as f32
            }
            _ => words.get(channel).map_or(0.0, |&bytes| f32::from_le_bytes(bytes)),
        }))
    }

    pub fn rgb(&self, x: u32, y: u32) -> Vec3 {
        self.at(x, y).truncate()
    }

    /// The pixel that shows a point of the world, through a camera that fills the picture.
    pub fn seen_at(&self, camera: &Camera, point: Vec3) -> Vec4 {
        let clip_from_world = camera.clip_from_view() * Mat4::from(camera.world_from_view().inverse());
        let place = clip_from_world.project_point3(point) * 0.5 + 0.5;
        assert!(place.x >= 0.0 && place.y >= 0.0, "{point} is outside the picture");
        self.at((place.x * self.size[0] as f32) as u32, (place.y * self.size[1] as f32) as u32)
    }

    pub fn places(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let [width, height] = self.size;
        (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)))
    }

    /// Pixels that are not all zeros.
    pub fn covered(&self) -> usize {
        self.places().filter(|&(x, y)| self.texel(x, y).iter().any(|&byte| byte != 0)).count()
    }

    pub fn differing(&self, other: &Self) -> usize {
        assert_eq!((self.size, self.format), (other.size, other.format));
        self.places().filter(|&(x, y)| self.texel(x, y) != other.texel(x, y)).count()
    }
}

/// For a finite value.
fn half(bytes: [u8; 2]) -> f32 {
    let bits = u32::from(u16::from_le_bytes(bytes));
    f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 2f32.powi(112)
}
