//! Compiles a shader from GLSL, and again when its files change.

use std::{
    cell::RefCell,
    fs,
    path::{Path, PathBuf},
};

use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};

use super::Shader;
use crate::{Error, Result};

/// The source of a [`Shader`], for hot reloading.
#[derive(Debug)]
pub struct ShaderFile {
    path: PathBuf,
    /// Each file that the last attempt read or looked for, with what it held. Times are too coarse to tell edits by.
    read: Vec<(PathBuf, Option<String>)>,
}

impl ShaderFile {
    /// Nothing is read yet. Includes are looked for among [`Shader::includes`], and then beside the including file.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), read: Vec::new() }
    }

    /// Whether it has not been compiled yet, or it or an include has changed since the last attempt.
    pub fn has_changed(&self) -> bool {
        self.read.is_empty() || self.read.iter().any(|(path, text)| fs::read_to_string(path).ok() != *text)
    }

    /// An error gives the file and the line. Shaders from earlier calls, and views that use them, stay as they are.
    ///
    /// # Safety
    /// As for [`Shader::from_spirv`].
    pub unsafe fn compile(&mut self) -> Result<Shader> {
        self.read.clear();
        let known = RefCell::new(&mut self.read);
        let read = |path: &Path| {
            let (text, mut known) = (fs::read_to_string(path), known.borrow_mut());
            if known.iter().all(|(other, _)| other != path) {
                known.push((path.into(), text.as_ref().ok().cloned()));
            }
            let text = text.map_err(|cause| Error::Io { path: path.into(), cause })?;
            // The compiler takes neither a byte-order mark nor a zero byte.
            Ok::<_, Error>(text.trim_start_matches('\u{feff}').replace('\0', " "))
        };
        let include = |name: &str, _, from: &str, depth: usize| {
            if depth > 64 {
                return Err("includes go round in a circle".to_owned());
            }
            if let Some((_, text)) = Shader::includes().find(|(own, _)| *own == name) {
                return Ok(ResolvedInclude { resolved_name: name.into(), content: text.into() });
            }
            let path = Path::new(from).with_file_name(name);
            let content = read(&path).map_err(|error| error.to_string())?;
            Ok(ResolvedInclude { resolved_name: path.to_string_lossy().into(), content })
        };
        let failed = |error: shaderc::Error| match error {
            shaderc::Error::CompilationError(_, message) => Error::invalid("shader", message.trim_end()),
            other => Error::invalid("shader", other),
        };
        let (source, compiler) = (read(&self.path)?, Compiler::new().map_err(failed)?);
        let compile = |define| {
            let mut options = CompileOptions::new()?;
            options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
            options.set_optimization_level(OptimizationLevel::Performance);
            options.set_include_callback(include);
            options.add_macro_definition(define, None);
            compiler.compile_into_spirv(
                &source,
                ShaderKind::Fragment,
                &self.path.to_string_lossy(),
                "main",
                Some(&options),
            )
        };
        let modules = Shader::DEFINES.iter().copied().map(compile).collect::<Result<Vec<_>, _>>().map_err(failed)?;
        // SAFETY: the caller's promise is the same.
        unsafe { Shader::from_spirv(&modules.iter().map(|module| module.as_binary_u8()).collect::<Vec<_>>()) }
    }
}
