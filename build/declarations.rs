//! Translates GLSL declarations to Rust. It reads them as this crate writes them: at the margin, a field to a line.
//!
//! A struct has no padding of the compiler's, so `repr(C)` lays it out alike. A test holds that against the SPIR-V.

use std::fmt::Write;

use crate::{Result, sources::Source};

struct Struct {
    name: String,
    /// Names with Rust types.
    fields: Vec<(String, String)>,
}

/// Every `uint` and `float` constant, every struct and every block, then each struct's layout for that test.
pub fn records(sources: &[Source]) -> Result<String> {
    let (mut code, mut layouts) = (String::new(), String::new());
    for line in sources.iter().flat_map(|source| source.text.lines()) {
        let Some((declared, value)) = line.strip_prefix("const ").and_then(|rest| rest.split_once(" = ")) else {
            continue;
        };
        let value = value.trim_end_matches([';', 'u']);
        match declared.split_once(' ') {
            Some(("uint", name)) => writeln!(code, "pub(crate) const {name}: u32 = {value};")?,
            Some(("float", name)) => writeln!(code, "pub(crate) const {name}: f32 = {value}_f32;")?,
            _ => {}
        }
    }
    for one in structs(sources)?.into_iter().filter(|one| one.name != "Rows") {
        let Struct { name, fields } = &one;
        let offset = |(field, _): &(String, String)| format!("({field:?}, std::mem::offset_of!({name}, {field})),");
        writeln!(layouts, "({name:?}, size_of::<{name}>(), &[{}]),", fields.iter().map(offset).collect::<String>())?;
        writeln!(code, "{}", one.to_rust())?;
    }
    Ok(format!("{code}#[cfg(test)]\npub(crate) const LAYOUTS: &[super::tests::Layout] = &[{layouts}];"))
}

/// A compute shader's `Constants`, which has no fields if it pushes none.
pub fn push_constants(sources: &[Source]) -> Result<String> {
    let blocks =
        sources.iter().filter_map(|source| Some(source.text.split_once("uniform Constants {")?.1.lines().skip(1)));
    let fields = blocks.map(|mut lines| fields(&mut lines)).next().transpose()?.unwrap_or_default();
    Ok(Struct { name: "Constants".into(), fields }.to_rust())
}

pub fn group_size(sources: &[Source]) -> Result<String> {
    let mut lines = sources.iter().flat_map(|source| source.text.lines());
    let size = lines.find_map(|line| line.strip_prefix("layout(local_size_x = ")?.strip_suffix(") in;"));
    Ok(size.ok_or_else(|| format!("{} declares no group size", sources[0].path))?.into())
}

fn structs(sources: &[Source]) -> Result<Vec<Struct>> {
    let (mut lines, mut structs) = (sources.iter().flat_map(|source| source.text.lines()), Vec::new());
    while let Some(line) = lines.next() {
        let opening = line.strip_suffix(" {").filter(|_| line.starts_with("struct ") || line.starts_with("layout("));
        if let Some(name) = opening.and_then(|opening| opening.rsplit(' ').next()) {
            structs.push(Struct { name: name.into(), fields: fields(&mut lines)? });
        }
    }
    Ok(structs)
}

fn fields<'a>(lines: &mut impl Iterator<Item = &'a str>) -> Result<Vec<(String, String)>> {
    let field = |line: &str| {
        let (kind, declared) =
            line.trim_end_matches(';').split_once(' ').ok_or_else(|| format!("`{line}` is no field"))?;
        Ok(match declared.trim_end_matches(']').split_once('[') {
            Some((name, length)) => (name.into(), format!("[{}; ({length}) as usize]", rust_type(kind))),
            None => (declared.into(), rust_type(kind)),
        })
    };
    lines
        .take_while(|line| !line.starts_with('}'))
        .map(str::trim)
        .filter(|line| !line.starts_with("//"))
        .map(field)
        .collect()
}

/// Arrays keep the alignment of SIMD types out of a layout.
fn rust_type(glsl: &str) -> String {
    match (glsl, glsl.split_once("vec")) {
        ("uint", _) | (_, Some(("u", ""))) => "u32".into(),
        ("int", _) | (_, Some(("i", ""))) => "i32".into(),
        ("float", _) | (_, Some(("", ""))) => "f32".into(),
        ("mat4", _) => "[[f32; 4]; 4]".into(),
        ("Rows", _) => "[[f32; 4]; 3]".into(),
        (_, Some((_, length))) => format!("[{}; {length}]", rust_type(glsl.trim_end_matches(length))),
        (name, None) => name.into(),
    }
}

impl Struct {
    fn to_rust(&self) -> String {
        let (name, fields) = (&self.name, self.fields.iter().map(|(name, kind)| format!("pub {name}: {kind},")));
        format!(
            "#[repr(C)] #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)] pub(crate) struct {name} {{ {} }}
            impl Default for {name} {{ fn default() -> Self {{ bytemuck::Zeroable::zeroed() }} }}",
            fields.collect::<String>()
        )
    }
}
