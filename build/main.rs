//! Makes the Rust side of what the shaders declare, so that each record, constant and group size is written once.
//!
//! It only reads GLSL. The SPIR-V is checked in, and `scripts/shaders` makes that.

mod declarations;
mod sources;

use std::{env, fmt::Write, fs, path::PathBuf};

use sources::{Module, Source, fnv1a};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const OWN_SHADERS: &str = "shaders";
const EXAMPLE_SHADERS: &str = "examples/embed/shaders";
/// What a host may include. The others get names that cannot hide one of its own files.
const PUBLIC_INCLUDES: [&str; 2] = ["shaders/throng.glsl", "shaders/lighting.glsl"];
const CACHED_CODE: [&str; 5] = ["src/asset", "src/animation", "src/bake", "src/binary.rs", "src/random.rs"];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let public = sources::with_includes(PUBLIC_INCLUDES[0])?;
    // The low two bits of the constant that holds it are for the kind of module.
    let interface = (hash_of(&public) >> 35) as u32 | 1;
    let mut modules = Vec::new();
    for folder in [OWN_SHADERS, EXAMPLE_SHADERS].into_iter().filter(|folder| fs::exists(folder).unwrap_or(false)) {
        println!("cargo::rerun-if-changed={folder}");
        modules.extend(sources::modules(folder)?);
    }
    println!("cargo::rustc-env=THRONG_BAKE_BUILD={:x}", bake_build()?);
    fs::write(
        out.join("records.rs"),
        declarations::records(&sources::with_includes("shaders/records/springs.glsl")?)?,
    )?;
    fs::write(out.join("kernels.rs"), kernels(&modules)?)?;
    fs::write(out.join("includes.rs"), includes(&public, interface)?)?;
    Ok(fs::write(out.join("modules.rs"), module_table(&modules, interface)?)?)
}

/// A hash of all that decides what the disk cache holds, so that no other build takes this one's entries.
fn bake_build() -> Result<u64> {
    let (mut pending, mut texts) = (Vec::from(CACHED_CODE.map(PathBuf::from)), Vec::new());
    CACHED_CODE.iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path)?.flatten().map(|entry| entry.path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            texts.push(fs::read_to_string(path)?);
        }
    }
    texts.sort();
    texts.extend(["CARGO_PKG_VERSION", "CARGO_FEATURE_LOD"].map(|name| env::var(name).unwrap_or_default()));
    Ok(fnv1a(texts.iter().map(String::as_str)))
}

fn hash_of(sources: &[Source]) -> u64 {
    fnv1a(sources.iter().flat_map(|source| source.text.lines()))
}

/// A Rust module for each compute shader of the frame, and the list of their SPIR-V.
fn kernels(modules: &[Module]) -> Result<String> {
    let (mut code, mut list) = (String::new(), String::new());
    let is_kernel = |module: &&Module| module.path.starts_with("shaders/passes/") && module.path.ends_with(".comp");
    for (index, module) in modules.iter().filter(is_kernel).enumerate() {
        let (name, sources) = (&module.name, sources::with_includes(&module.path)?);
        let (group_size, constants) = (declarations::group_size(&sources)?, declarations::push_constants(&sources)?);
        let scope = if group_size.parse::<u32>().is_ok() { "" } else { "super::records::" };
        let kernel = format!("super::Kernel<Constants> = super::Kernel::new({index}, {scope}{group_size})");
        // The modules of one shader share their constants.
        let first = modules.iter().find(|other| other.path == module.path).map_or(name, |first| &first.name);
        let constants = if first == name { constants } else { format!("use super::{first}::Constants;") };
        writeln!(code, "pub(crate) mod {name} {{ {constants} pub(crate) const KERNEL: {kernel}; }}")?;
        let defines = |define: &str| module.defines.iter().any(|own| own == define);
        let either = |with: &str, without: &str| (defines(with) || defines(without)).then(|| defines(with));
        let (atomics_64, subgroups) = (either("WIDE_ATOMICS", "NARROW_ATOMICS"), either("SUBGROUPS", "NO_SUBGROUPS"));
        let mut spirv =
            format!("include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {:?}))", module.spirv_path());
        // The tool that makes a new shader's SPIR-V needs this crate to build first.
        if !fs::exists(module.spirv_path())? {
            println!("cargo::warning={} has no SPIR-V yet: run scripts/shaders", module.path);
            spirv = "&[]".into();
        }
        writeln!(
            list,
            "KernelCode {{ name: {name:?}, spirv: {spirv}, atomics_64: {atomics_64:?}, subgroups: {subgroups:?} }},"
        )?;
    }
    Ok(format!("{code}pub(crate) const ALL: &[KernelCode] = &[{list}];"))
}

/// The files of `Shader::includes`, which are all for one folder.
fn includes(public: &[Source], interface: u32) -> Result<String> {
    let flat_name = |path: &str| {
        let name = path.trim_start_matches("shaders/").replace('/', "_");
        if PUBLIC_INCLUDES.contains(&path) { name } else { format!("throng_{name}") }
    };
    let mut list = String::new();
    for source in public {
        let line = |line: &str| match source.included_by(line) {
            Some(path) => format!("#include \"{}\"\n", flat_name(&path)),
            None if line == "#define THRONG_GLSL" => format!("{line}\n#define THRONG_INTERFACE {interface}u\n"),
            None => format!("{line}\n"),
        };
        writeln!(list, "({:?}, {:?}),", flat_name(&source.path), source.text.lines().map(line).collect::<String>())?;
    }
    Ok(format!("const INTERFACE: u32 = {interface};\nconst INCLUDES: &[(&str, &str)] = &[{list}];"))
}

/// For the tool that compiles the shaders, and the test that they are fresh.
fn module_table(modules: &[Module], interface: u32) -> Result<String> {
    let mut list = String::new();
    for module @ Module { path, defines, .. } in modules {
        let (sources, mut defines) = (sources::with_includes(path)?, defines.clone());
        if sources.iter().any(|source| source.path == PUBLIC_INCLUDES[0]) {
            defines.push(format!("THRONG_INTERFACE={interface}u"));
        }
        let (spirv, hash) = (module.spirv_path(), hash_of(&sources) ^ fnv1a(defines.iter().map(String::as_str)));
        writeln!(list, "Module {{ source: {path:?}, spirv: {spirv:?}, defines: &{defines:?}, input_hash: {hash} }},")?;
    }
    Ok(format!("{}\nconst MODULES: &[Module] = &[{list}];", include_str!("module.rs.in")))
}
