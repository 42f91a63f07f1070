//! Regenerates all checked-in SPIR-V from the GLSL. Run it with `scripts/shaders`, which finds a shaderc library.

mod manifest;

use std::{error::Error, fs, path::Path, process::ExitCode};

use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};

fn main() -> ExitCode {
    manifest::folders().iter().try_for_each(|folder| compile_all(folder)).map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn compile_all(folder: &Path) -> Result<(), Box<dyn Error>> {
    let compiler = Compiler::new()?;
    for variant in manifest::variants(folder)? {
        let mut options = CompileOptions::new()?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
        options.set_warnings_as_errors();
        options.set_include_callback(|name, _, _, _| {
            let content = fs::read_to_string(folder.join(name)).map_err(|error| error.to_string())?;
            Ok(ResolvedInclude { resolved_name: name.into(), content })
        });
        variant.defines.iter().for_each(|define| options.add_macro_definition(define, None));
        if !variant.defines.iter().any(|define| define == "KEEP_NAMES") {
            options.set_optimization_level(OptimizationLevel::Performance);
        }
        let kind = match variant.source.rsplit('.').next() {
            Some("vert") => ShaderKind::Vertex,
            Some("frag") => ShaderKind::Fragment,
            _ => {
                options.add_macro_definition("COMPUTE", None);
                ShaderKind::Compute
            }
        };
        let source = fs::read_to_string(folder.join(&variant.source))?;
        let module = compiler.compile_into_spirv(&source, kind, &variant.source, "main", Some(&options))?;
        fs::write(folder.join(format!("spv/{}.spv", variant.module)), module.as_binary_u8())?;
    }
    Ok(fs::write(folder.join("spv/manifest.txt"), manifest::describe(folder)?)?)
}
