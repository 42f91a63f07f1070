//! The timings of `throng bench` on the built-in cast. An argument picks the cases whose names hold it.

use std::{error::Error, process::Command};

const CASES: &[(&str, &str)] = &[
    ("default scene", ""),
    ("1,000", "--plain --count 1000"),
    ("1,000, vertex skinning", "--plain --count 1000 --skinning vertex"),
    ("1,000, per-part draws", "--plain --count 1000 --per-part-draws"),
    ("1,000, both baselines", "--plain --count 1000 --per-part-draws --skinning vertex"),
    ("1,000, full detail", "--plain --count 1000 --lod-error 0"),
    ("1,000, street, shadows", "--plain --count 1000 --camera street --shadows"),
    ("10,000", "--plain --count 10000"),
    ("fur", "--plain --count 36 --camera street --fur 16"),
    ("fur, all shells", "--plain --count 36 --camera street --fur 16 --all-shells"),
];

fn main() -> Result<(), Box<dyn Error>> {
    let filter = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let mut adapter = None;
    println!("{:26}{:>10}{:>9}{:>8}{:>12}", "", "frame_ms", "cpu_ms", "draws", "triangles");
    for (name, arguments) in CASES.iter().filter(|(name, _)| name.contains(&filter)) {
        let mut bench = Command::new(env!("CARGO_BIN_EXE_throng"));
        let output = bench
            .args(["bench", "--json", "--frames", "10", "--warmup", "2"])
            .args(arguments.split_whitespace())
            .output()?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        let [frame, cpu, draws, triangles] =
            ["frame_ms", "cpu_ms", "draw_calls", "triangles"].map(|key| report[key].as_f64().unwrap_or(f64::NAN));
        println!("{name:26}{frame:>10.2}{cpu:>9.3}{draws:>8}{triangles:>12}");
        adapter = report["adapter"].as_str().map(String::from);
    }
    println!("on {}", adapter.ok_or("no case has that name")?);
    Ok(())
}
