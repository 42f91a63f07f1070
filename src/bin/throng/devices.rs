use serde_json::json;
use throng::standalone::{DeviceInfo, Gpu};

use crate::{error::Result, options::DeviceOptions, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: DeviceOptions,
}

/// Fails if no device is usable, so that scripts can ask.
pub fn run(arguments: &Arguments) -> Result<()> {
    let options = arguments.device.gpu_options();
    let devices = Gpu::devices(&options)?;
    let kind = |device: &DeviceInfo| {
        format!("{:?}", device.kind).to_lowercase().replace("_gpu", "").replace("cpu", "software")
    };
    if arguments.json {
        let describe = |(index, device): (usize, &DeviceInfo)| json!({"index": index, "name": device.name, "kind": kind(device), "driver": device.driver, "problem": device.problem});
        output::print(json!({"devices": devices.iter().enumerate().map(describe).collect::<Vec<_>>()}))?;
    } else {
        let row = |(index, device): (usize, &DeviceInfo)| {
            let state = device.problem.as_ref().map_or("usable".into(), |problem| format!("unusable: {problem}"));
            vec![index.to_string(), device.name.clone(), kind(device), device.driver.clone(), state]
        };
        output::print(output::table(&devices.iter().enumerate().map(row).collect::<Vec<_>>()))?;
    }
    Ok(Gpu::with_options(&options).map(drop)?)
}
