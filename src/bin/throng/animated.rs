//! Animated PNG and GIF files.

use throng::standalone::Picture;

use crate::error::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Png,
    Gif,
}

pub enum Animation<'a> {
    Png(png::Writer<&'a mut Vec<u8>>),
    Gif { encoder: gif::Encoder<&'a mut Vec<u8>>, fps: u32, written: u32 },
}

impl<'a> Animation<'a> {
    pub fn new(
        bytes: &'a mut Vec<u8>,
        format: Format,
        [width, height]: [u32; 2],
        frames: u32,
        fps: u16,
    ) -> Result<Self> {
        if format == Format::Gif {
            let mut encoder = gif::Encoder::new(bytes, width.try_into()?, height.try_into()?, &[])?;
            encoder.set_repeat(gif::Repeat::Infinite)?;
            return Ok(Self::Gif { encoder, fps: fps.into(), written: 0 });
        }
        let mut encoder = png::Encoder::new(bytes, width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_animated(frames, 0)?;
        encoder.set_frame_delay(1, fps)?;
        Ok(Self::Png(encoder.write_header()?))
    }

    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        let rgba = picture.pixels().as_flattened();
        match self {
            Self::Png(writer) => writer.write_image_data(rgba)?,
            Self::Gif { encoder, fps, written } => {
                let [width, height] = picture.size().map(|side| side as u16);
                let mut frame = gif::Frame::from_rgba_speed(width, height, &mut rgba.to_vec(), 10);
                // Delays are whole hundredths of a second, so the remainders are carried along.
                frame.delay = (100 * (*written + 1) / *fps - 100 * *written / *fps) as u16;
                *written += 1;
                encoder.write_frame(&frame)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Png(writer) => Ok(writer.finish()?),
            Self::Gif { encoder, .. } => Ok(encoder.into_inner().map(drop)?),
        }
    }
}
