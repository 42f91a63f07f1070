mod measure;
mod picture_check;
mod plot;
mod report;
mod suite;
mod sweep;

use std::{path::PathBuf, time::Instant};

use serde_json::json;
use throng::standalone::ValidationLog;

use self::{
    measure::{Timing, measure},
    sweep::Sweep,
};
use crate::{destination::Destination, error::Result, options::WorldOptions, output};

#[derive(clap::Args, Clone)]
pub struct Arguments {
    #[command(flatten)]
    timing: Timing,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Check the picture, time the standard scenes and each baseline, and print one report to share
    #[arg(long, conflicts_with_all = ["input", "sweep", "csv", "plot", "compare"])]
    suite: bool,
    /// With --suite: smaller crowds in a smaller picture
    #[arg(long, requires = "suite")]
    quick: bool,
    /// Run once for each value of `count`, `parts` (the first so many) or `shells`
    #[arg(long, value_name = "NAME=A,B")]
    sweep: Option<Sweep>,
    /// Also write a row for each run
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Also draw each run's passes as a bar
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Measure nothing, and compare two files saved from --json
    #[arg(long, num_args = 2, value_names = ["BEFORE", "AFTER"], action = clap::ArgAction::Set, conflicts_with_all = ["sweep", "csv", "plot", "input"])]
    compare: Vec<PathBuf>,
    #[command(flatten)]
    world: WorldOptions,
}

pub fn run(arguments: &Arguments, launched: Instant, log: &mut ValidationLog) -> Result<()> {
    if let [before, after] = &arguments.compare[..] {
        return report::compare(before, after, arguments.json);
    }
    if arguments.suite {
        return suite::run(&arguments.world.device, arguments.quick, arguments.json, log);
    }
    let csv = arguments.csv.as_ref().map(|path| Destination::text("--csv", path, "a table")).transpose()?;
    let plot = arguments.plot.as_ref().map(|path| Destination::text("--plot", path, "an SVG file")).transpose()?;
    csv.zip(plot).map_or(Ok(()), |(csv, plot)| plot.check_apart_from(csv))?;
    let destinations: Vec<_> = csv.into_iter().chain(plot).collect();
    let mut runs = Vec::new();
    match &arguments.sweep {
        None => runs.push(measure(&arguments.timing, &arguments.world, &destinations, launched, log)?),
        Some(sweep) => {
            for &value in &sweep.values {
                let mut arguments = arguments.clone();
                sweep.apply(&mut arguments.world, value)?;
                let mut run = measure(&arguments.timing, &arguments.world, &destinations, Instant::now(), log)?;
                run["sweep"] = json!({"over": sweep.name(), "value": value});
                runs.push(run);
                // Each run has a device of its own, and a later one must not hide this one's messages.
                if !log.messages().is_empty() {
                    break;
                }
            }
        }
    }
    csv.map_or(Ok(()), |csv| csv.write(report::csv(&runs)))?;
    plot.map_or(Ok(()), |plot| plot.write(plot::svg(&runs)))?;
    match (arguments.json, &arguments.sweep) {
        (true, None) => output::print(&runs[0]),
        (true, Some(_)) => output::print(json!({"runs": runs})),
        (false, _) => output::print(report::tables(&runs)),
    }
}
