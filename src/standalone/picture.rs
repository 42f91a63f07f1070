use std::{fmt, io, path::Path};

use crate::{Error, Result};

/// A drawn frame: 8-bit sRGB with alpha, in rows from the top.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub(super) size: [u32; 2],
    pub(super) pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Red, green, blue and alpha of each pixel.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Half as wide and half as high. An odd last row or column is left out.
    ///
    /// Each pixel is the mean of four as they are stored, in sRGB, where one bright speck weighs less than in linear light.
    #[must_use]
    pub fn halved(&self) -> Self {
        let (stride, size @ [width, height]) = (self.size[0] as usize, self.size.map(|side| side / 2));
        let mean = |index: usize| {
            let first = 2 * (index / width as usize * stride + index % width as usize);
            let four = [0, 1, stride, stride + 1].map(|step| self.pixels[first + step]);
            [0, 1, 2, 3]
                .map(|channel| ((four.iter().map(|pixel| u16::from(pixel[channel])).sum::<u16>() + 2) / 4) as u8)
        };
        Self { size, pixels: (0..width as usize * height as usize).map(mean).collect() }
    }

    /// Writes a PNG file, through [`replace_file`](crate::replace_file).
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let encode = || {
            let mut bytes = Vec::new();
            let mut encoder = png::Encoder::new(&mut bytes, self.size[0], self.size[1]);
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()?;
            Ok(bytes)
        };
        crate::replace_file(&path, &encode().map_err(|cause: io::Error| Error::io(path.as_ref(), cause))?)
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Picture").field("size", &self.size).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::Picture;

    #[test]
    fn halving_averages_each_four_and_drops_an_odd_edge() {
        let greys = [0, 255, 10, 20, 99, 0, 0, 30, 40, 99, 99, 99, 99, 99, 99];
        let half = Picture { size: [5, 3], pixels: greys.map(|grey| [grey, 0, 255, 255 - grey]).to_vec() }.halved();
        assert_eq!((half.size, half.pixels), ([2, 1], vec![[64, 0, 255, 191], [25, 0, 255, 230]]));
    }
}
