//! The options that say how assets are baked, and where that is kept.

use std::{
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use clap::{Args, ValueEnum};
use etcetera::BaseStrategy;
use indicatif::ProgressBar;
use throng::{
    DiskCache,
    bake::{Baker, Compression},
};

use crate::output;

const DEFAULT_CACHE_MEBIBYTES: u64 = 4096;
/// A bake of fewer steps is a clip or two, and over before a bar could be read.
const FEWEST_STEPS_SHOWN: usize = 3;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Baking")]
pub struct Baking {
    /// Neither read nor write the bake cache
    #[arg(long, conflicts_with_all = ["cache", "cache_size"])]
    no_cache: bool,
    /// The folder of the bake cache [default: $THRONG_CACHE, or throng/baked in the user's cache folder]
    #[arg(long, value_name = "DIR", hide_short_help = true)]
    cache: Option<PathBuf>,
    /// Limit on the bake cache [default: 4096]
    #[arg(long, value_name = "MIB", hide_short_help = true)]
    cache_size: Option<u64>,
    /// How images of more than 512x512 pixels are held on the device
    #[arg(long, default_value = "small")]
    textures: TextureChoice,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum TextureChoice {
    /// Uncompressed
    Exact,
    /// BC1, BC3 and BC5
    #[default]
    Small,
    /// BC7
    Fine,
}

impl Baking {
    pub fn cache(&self) -> Option<DiskCache> {
        let named = || std::env::var_os("THRONG_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let usual =
            || Some(etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir().join("throng").join("baked"));
        let bytes = self.cache_size.unwrap_or(DEFAULT_CACHE_MEBIBYTES).saturating_mul(1 << 20);
        self.cache
            .clone()
            .or_else(named)
            .or_else(usual)
            .filter(|_| !self.no_cache)
            .map(|folder| DiskCache::new(folder, bytes))
    }

    pub fn baker(&self) -> Baker {
        let shown: Mutex<Option<ProgressBar>> = Mutex::default();
        let report = move |done: usize, steps: usize| {
            let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
            if done == steps || steps < FEWEST_STEPS_SHOWN {
                *shown = None;
            } else {
                shown.get_or_insert_with(|| output::progress("Baking", Some(steps as u64))).set_position(done as u64);
            }
        };
        let baker = Baker::new().with_progress(report).with_compression(match self.textures {
            TextureChoice::Exact => Compression::None,
            TextureChoice::Small => Compression::Small,
            TextureChoice::Fine => Compression::Fine,
        });
        self.cache().iter().fold(baker, Baker::with_cache)
    }
}
