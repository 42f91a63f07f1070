//! The options that say what may be loaded.

use std::path::PathBuf;

use clap::Args;
use throng::{InputFiles, LoadOptions};

use crate::baking::Baking;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Loading")]
pub struct Loading {
    /// A folder inside which a model may name files, besides its own; repeatable
    #[arg(long, value_name = "DIR")]
    assets: Vec<PathBuf>,
    /// Limit on a model with the files that it names [default: 1 GiB]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_file_bytes: Option<u64>,
    /// Limit on a model once decoded [default: 4 GiB]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_decoded_bytes: Option<u64>,
    /// Limit on a model's JSON objects [default: 2000000]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_elements: Option<u64>,
    /// Limit on a model's parts [default: 65536]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_parts: Option<u64>,
    /// Limit on a model's triangles [default: 32000000]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_triangles: Option<u64>,
    /// Limit on a model's levels of nodes [default: 512]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_depth: Option<u64>,
    /// Limit on a scene or material file [default: 64 MiB]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_text_bytes: Option<u64>,
    /// Limit on a scene's groups [default: 1048576]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_groups: Option<u64>,
    /// Every file that has been loaded with these options.
    #[arg(skip)]
    pub inputs: InputFiles,
    #[command(flatten)]
    pub baking: Baking,
}

type SetLimit = fn(LoadOptions, u64) -> LoadOptions;

impl Loading {
    pub fn options(&self) -> LoadOptions {
        let limits: [(Option<u64>, SetLimit); 8] = [
            (self.max_file_bytes, LoadOptions::max_file_bytes),
            (self.max_decoded_bytes, LoadOptions::max_decoded_bytes),
            (self.max_elements, LoadOptions::max_elements),
            (self.max_parts, LoadOptions::max_parts),
            (self.max_triangles, LoadOptions::max_triangles),
            (self.max_depth, LoadOptions::max_depth),
            (self.max_text_bytes, LoadOptions::max_text_bytes),
            (self.max_groups, LoadOptions::max_groups),
        ];
        let options = self.assets.iter().fold(LoadOptions::default(), LoadOptions::allow_folder);
        let options = limits.iter().fold(options, |options, (limit, set)| limit.iter().copied().fold(options, set));
        self.baking.cache().iter().fold(options, LoadOptions::cache).record_inputs(&self.inputs)
    }
}
