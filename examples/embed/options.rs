//! The command line.

use std::{num::NonZero, path::PathBuf};

use super::allocator::AllocatorKind;

pub const USAGE: &str = "\
usage: embed [OPTIONS]
  --allocator NAME  gpu-allocator (the default), or vk-mem if built with `--features vk-mem`
  --out FILE.png    opens no window, and saves the last frame
  --frames N        stops after N frames; with --out the default is 1
  --size WxH        in pixels; the default is 1280x720
  --validate        turns on the validation layer, and fails on any message";

pub struct Options {
    pub allocator: AllocatorKind,
    pub out: Option<PathBuf>,
    pub frames: Option<u64>,
    pub size: [u32; 2],
    pub validate: bool,
}

impl Options {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Self {
            allocator: AllocatorKind::GpuAllocator,
            out: None,
            frames: None,
            size: [1280, 720],
            validate: false,
        };
        while let Some(name) = words.next() {
            let mut value = || words.next().ok_or(format!("{name} needs a value"));
            match name.as_str() {
                "--allocator" => options.allocator = allocator(&value()?)?,
                "--out" => options.out = Some(value()?.into()),
                "--frames" => {
                    let count: NonZero<u64> = value()?.parse().map_err(|_| "--frames must be 1 or more")?;
                    options.frames = Some(count.get());
                }
                "--size" => {
                    options.size = size(&value()?).ok_or("--size must be like 1280x720, and at most 4096x4096")?
                }
                "--validate" => options.validate = true,
                _ => return Err(format!("there is no option {name}")),
            }
        }
        Ok(options)
    }
}

fn allocator(name: &str) -> Result<AllocatorKind, String> {
    let found = AllocatorKind::ALL.iter().find(|(known, _)| *known == name);
    found.map(|&(_, kind)| kind).ok_or(format!("this build has no allocator named {name}"))
}

fn size(text: &str) -> Option<[u32; 2]> {
    // Every device can draw this much.
    let side = |text: &str| text.parse().ok().filter(|side| (1..=4096).contains(side));
    let (width, height) = text.split_once('x')?;
    Some([side(width)?, side(height)?])
}
