use std::path::PathBuf;

use crate::{assets, destination::Destination, error::Result, loading::Loading, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf or .vrm model
    model: PathBuf,
    /// The baked model to write, usually named .throng
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(Arguments { model, out, loading }: &Arguments) -> Result<()> {
    let destination = Destination::baked_model("--out", out)?;
    let model = {
        let _progress = output::progress("Loading", None);
        assets::load(model, loading)?
    };
    destination.check_against(loading)?;
    destination.write(loading.baking.baker().bake_model(&model))
}
