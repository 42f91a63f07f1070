//! Results as tables, as CSV, and side by side.

use std::{path::Path, time::Duration};

use serde_json::{Value, json};

use crate::{error::Result, output};

const FIGURES: [&str; 11] = [
    "frame_ms",
    "cpu_ms",
    "draw_calls",
    "visible",
    "triangles",
    "skinned_vertices",
    "fallback_vertices",
    "shells",
    "gpu_bytes",
    "load_s",
    "small_triangle_size",
];
const PERCENTILES: [(&str, usize); 3] = [("median_ms", 50), ("p95_ms", 95), ("p99_ms", 99)];

/// By nearest rank, so each is a time that was measured.
pub fn spread(pass: &str, mut times: Vec<Duration>) -> Value {
    times.sort();
    let mut spread = json!({"name": pass});
    for (key, percent) in PERCENTILES {
        spread[key] = json!(1000.0 * times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64());
    }
    spread
}

pub fn passes(run: &Value) -> impl Iterator<Item = (&str, &Value)> {
    run["passes"].as_array().into_iter().flatten().filter_map(|pass| Some((pass["name"].as_str()?, pass)))
}

/// Such as `count 1000`.
pub fn label(run: &Value) -> String {
    run["sweep"]["over"].as_str().map_or_else(
        || format!("count {}", run["settings"]["count"]),
        |over| format!("{over} {}", run["sweep"]["value"]),
    )
}

pub fn cell(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => format!("{:.3}", number.as_f64().unwrap_or_default()),
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

pub fn tables(runs: &[Value]) -> String {
    let table = |run: &Value| {
        let mut rows: Vec<_> = FIGURES.iter().map(|key| vec![key.to_string(), cell(&run[key])]).collect();
        rows.push(["gpu_ms", "mean", "median", "p95", "p99"].map(String::from).into());
        for (name, pass) in passes(run) {
            rows.push(
                [format!("  {name}"), cell(&run["gpu_ms"][name])]
                    .into_iter()
                    .chain(PERCENTILES.map(|(key, _)| cell(&pass[key])))
                    .collect(),
            );
        }
        format!("{} on {}, {}\n{}", label(run), cell(&run["adapter"]), cell(&run["driver"]), output::table(&rows))
    };
    runs.iter().map(table).collect::<Vec<_>>().join("\n")
}

/// Every pass of any run, in order.
pub fn pass_names(runs: &[Value]) -> Vec<&str> {
    let mut seen = std::collections::HashSet::new();
    runs.iter().flat_map(passes).map(|(name, _)| name).filter(|name| seen.insert(*name)).collect()
}

pub fn csv(runs: &[Value]) -> String {
    let names = pass_names(runs);
    let timings = || names.iter().flat_map(|name| PERCENTILES.map(|(key, _)| (*name, key)));
    let heading = ["adapter", "driver", "run"]
        .into_iter()
        .chain(FIGURES)
        .map(String::from)
        .chain(timings().map(|(name, key)| format!("{name}_{key}_ms")));
    let row = |run: &Value| {
        // A spreadsheet would run text that starts like a formula.
        let quoted = |text: String| {
            format!("\"{}\"", output::printable(text.trim_start_matches(['=', '+', '-', '@'])).replace('"', "\"\""))
        };
        let time = |(name, key): (&str, &str)| {
            passes(run).find(|pass| pass.0 == name).map_or(String::new(), |pass| cell(&pass.1[key]))
        };
        let texts = [cell(&run["adapter"]), cell(&run["driver"]), label(run)].map(quoted);
        texts.into_iter().chain(FIGURES.map(|key| cell(&run[key]))).chain(timings().map(time)).collect::<Vec<_>>()
    };
    std::iter::once(heading.collect())
        .chain(runs.iter().map(row))
        .map(|cells: Vec<String>| cells.join(",") + "\n")
        .collect()
}

fn load(path: &Path) -> Result<Vec<Value>> {
    let failed = |cause: &dyn std::fmt::Display| format!("{}: {cause}", path.display());
    let bytes = std::fs::read(path).map_err(|cause| failed(&cause))?;
    // PowerShell's `>` writes UTF-16.
    let saved: Value = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| failed(&cause))?;
    let runs = saved["runs"].as_array().cloned().unwrap_or_else(|| vec![saved]);
    if runs.iter().all(|run| run["frame_ms"].is_number()) {
        Ok(runs)
    } else {
        Err(failed(&"it is not from `throng bench --json`").into())
    }
}

pub fn compare(before: &Path, after: &Path, as_json: bool) -> Result<()> {
    let (before, after) = (load(before)?, load(after)?);
    if before.len() != after.len() {
        return Err(format!("the first file has {} runs and the second {}", before.len(), after.len()).into());
    }
    let (mut rows, mut comparisons) = (Vec::new(), Vec::new());
    for (old, new) in before.iter().zip(&after) {
        let figures = FIGURES.map(|key| (key.to_owned(), &old[key], &new[key]));
        let times = passes(new).map(|(name, _)| (format!("gpu_ms {name}"), &old["gpu_ms"][name], &new["gpu_ms"][name]));
        rows.push(vec![String::new(), label(old), label(new), "after / before".into()]);
        rows.push(vec!["adapter".into(), cell(&old["adapter"]), cell(&new["adapter"])]);
        let mut comparison = json!({});
        for (key, old, new) in figures.into_iter().chain(times) {
            let ratio = new.as_f64().zip(old.as_f64()).map(|(new, old)| new / old).filter(|ratio| ratio.is_finite());
            comparison[&key] = json!({"before": old, "after": new, "ratio": ratio});
            rows.push(vec![key, cell(old), cell(new), ratio.map_or(String::new(), |ratio| format!("{ratio:.2}x"))]);
        }
        comparisons.push(comparison);
    }
    if as_json { output::print(json!({"comparisons": comparisons})) } else { output::print(output::table(&rows)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let times = (1..=200).rev().map(Duration::from_secs).collect();
        assert_eq!(
            spread("skin", times),
            json!({"name": "skin", "median_ms": 100_000.0, "p95_ms": 190_000.0, "p99_ms": 198_000.0})
        );
    }
}
