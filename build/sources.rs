//! Finds the shaders, and what each includes.

use std::fs;

use crate::Result;

/// Paths are from the crate's root, with `/` between folders.
pub struct Source {
    pub path: String,
    pub text: String,
}

/// A shader is one module that is named after it, or one for each line like `// Module NAME: DEFINE DEFINE=VALUE`.
pub struct Module {
    pub name: String,
    pub path: String,
    pub defines: Vec<String>,
    folder: String,
}

impl Source {
    /// The path of the file that a line of this one includes, if it does.
    pub fn included_by(&self, line: &str) -> Option<String> {
        let mut steps: Vec<&str> = self.path.split('/').collect();
        steps.pop();
        for step in line.strip_prefix("#include \"")?.trim_end_matches('"').split('/') {
            if step == ".." { _ = steps.pop() } else { steps.push(step) }
        }
        Some(steps.join("/"))
    }
}

impl Module {
    pub fn spirv_path(&self) -> String {
        format!("{}/spv/{}.spv", self.folder, self.name)
    }
}

/// The file first, then each that it includes, once.
pub fn with_includes(path: &str) -> Result<Vec<Source>> {
    let (mut sources, mut waiting) = (Vec::<Source>::new(), vec![path.to_owned()]);
    while let Some(path) = waiting.pop() {
        if sources.iter().all(|known| known.path != path) {
            let source = Source { text: fs::read_to_string(&path).map_err(|cause| format!("{path}: {cause}"))?, path };
            waiting.extend(source.text.lines().filter_map(|line| source.included_by(line)));
            sources.push(source);
        }
    }
    Ok(sources)
}

pub fn modules(folder: &str) -> Result<Vec<Module>> {
    let mut modules = Vec::new();
    for path in
        files_in(folder)?.into_iter().filter(|path| [".comp", ".vert", ".frag"].iter().any(|end| path.ends_with(end)))
    {
        let text = fs::read_to_string(&path)?;
        let mut lines: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("// Module ")).collect();
        if lines.is_empty() {
            lines.extend(path.trim_end_matches(".comp").rsplit('/').next());
        }
        modules.extend(lines.into_iter().map(|line| {
            let (name, defines) = line.split_once(':').unwrap_or((line, ""));
            let defines = defines.split_whitespace().map(Into::into).collect();
            Module { name: name.into(), path: path.clone(), defines, folder: folder.into() }
        }));
    }
    Ok(modules)
}

fn files_in(folder: &str) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = format!("{folder}/{}", entry?.file_name().to_string_lossy());
        if fs::metadata(&path)?.is_dir() { files.extend(files_in(&path)?) } else { files.push(path) }
    }
    files.sort();
    Ok(files)
}

/// It is the same in every release of Rust, and with any line ends.
pub fn fnv1a<'a>(lines: impl Iterator<Item = &'a str>) -> u64 {
    let bytes = lines.flat_map(|line| line.bytes().chain([b'\n']));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
