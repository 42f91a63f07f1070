//! What the SPIR-V was made from. The tool writes this down, and a test works it out again with no compiler.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// Each has GLSL, a `variants.txt` that lists its modules, and `spv` for the results.
pub fn folders() -> [PathBuf; 2] {
    ["shaders", "examples/embed/shaders"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
}

pub struct Variant {
    pub module: String,
    pub source: String,
    pub defines: Vec<String>,
}

pub fn variants(folder: &Path) -> io::Result<Vec<Variant>> {
    let parse = |line: &str| {
        let mut words = line.split_whitespace().map(String::from);
        Some(Variant { module: words.next()?, source: words.next()?, defines: words.collect() })
    };
    let list = fs::read_to_string(folder.join("variants.txt"))?;
    Ok(list.lines().filter(|line| !line.starts_with('#')).filter_map(parse).collect())
}

/// A line for each module: a hash of its source, includes and defines, then a hash of the SPIR-V.
pub fn describe(folder: &Path) -> io::Result<String> {
    let line = |variant: &Variant| {
        let input = hash((expand(folder, &variant.source)? + &variant.defines.join(" ")).as_bytes());
        let output = hash(&fs::read(folder.join(format!("spv/{}.spv", variant.module)))?);
        Ok(format!("{} {input:016x} {output:016x}\n", variant.module))
    };
    variants(folder)?.iter().map(line).collect()
}

fn expand(folder: &Path, name: &str) -> io::Result<String> {
    let line = |line: &str| match line.strip_prefix("#include \"") {
        Some(included) => expand(folder, included.trim_end_matches('"')),
        None => Ok(format!("{line}\n")),
    };
    fs::read_to_string(folder.join(name))?.lines().map(line).collect()
}

fn hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
