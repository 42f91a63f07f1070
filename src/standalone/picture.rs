use std::{fmt, io, path::Path};

use crate::{Color, Error, Result};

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

    /// Half as wide and half as high, with the mean light of each four pixels. An odd last row or column is left out.
    #[must_use]
    pub fn halved(&self) -> Self {
        let linear: Vec<f32> = (0..=255).map(|byte| Color::hex(byte).to_linear()[2]).collect();
        let (stride, size @ [width, height]) = (self.size[0] as usize, self.size.map(|side| side / 2));
        let mean = |index: usize| {
            let first = 2 * (index / width as usize * stride + index % width as usize);
            let four = [0, 1, stride, stride + 1].map(|step| self.pixels[first + step]);
            let [red, green, blue] =
                [0, 1, 2].map(|channel| four.iter().map(|pixel| linear[usize::from(pixel[channel])] / 4.0).sum());
            Color::linear(red, green, blue)
                .with_alpha(four.iter().map(|pixel| f32::from(pixel[3]) / 1020.0).sum())
                .to_srgb8()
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
