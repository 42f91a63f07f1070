//! Regenerates all checked-in SPIR-V from the GLSL. Run it with `scripts/shaders`, which finds a shaderc library.

use std::{error::Error, fs, path::Path, process::ExitCode};

use rspirv::{
    binary::Assemble,
    dr::{Instruction, Operand},
    spirv::{Decoration, Op},
};
use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};

include!(concat!(env!("OUT_DIR"), "/modules.rs"));

fn main() -> ExitCode {
    compile_all(Path::new(env!("CARGO_MANIFEST_DIR"))).map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn compile_all(root: &Path) -> Result<(), Box<dyn Error>> {
    let compiler = Compiler::new()?;
    for module in MODULES {
        let mut options = CompileOptions::new()?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
        options.set_warnings_as_errors();
        options.set_include_callback(|name, _, from, _| {
            let path = Path::new(from).with_file_name(name);
            let content = fs::read_to_string(root.join(&path)).map_err(|error| error.to_string())?;
            Ok(ResolvedInclude { resolved_name: path.to_string_lossy().into(), content })
        });
        for define in module.defines {
            let (name, value) = define.split_once('=').map_or((*define, None), |(name, value)| (name, Some(value)));
            options.add_macro_definition(name, value);
        }
        if !module.defines.contains(&"KEEP_NAMES") {
            options.set_optimization_level(OptimizationLevel::Performance);
        }
        let kind = match module.source.rsplit('.').next() {
            Some("vert") => ShaderKind::Vertex,
            Some("frag") => ShaderKind::Fragment,
            _ => {
                options.add_macro_definition("COMPUTE", None);
                ShaderKind::Compute
            }
        };
        let source = fs::read_to_string(root.join(module.source))?;
        let compiled = compiler.compile_into_spirv(&source, kind, module.source, "main", Some(&options))?;
        fs::write(root.join(module.spirv), bytemuck::cast_slice(&with_nonuniform_images(compiled.as_binary())?))?;
    }
    Ok(fs::write(root.join(MANIFEST), manifest(root)?)?)
}

/// The compiler marks only a copy of each sampled image. SwiftShader looks at the original, and if that is not marked
/// it gives every lane the first lane's texture, even if that lane is off and has none.
fn with_nonuniform_images(words: &[u32]) -> Result<Vec<u32>, Box<dyn Error>> {
    let mut module = rspirv::dr::load_words(words)?;
    let mark = |id: u32| vec![Operand::IdRef(id), Operand::Decoration(Decoration::NonUniform)];
    let is_marked = |id: u32| module.annotations.iter().any(|one| one.operands == mark(id));
    let marks: Vec<Instruction> = module
        .all_inst_iter()
        .filter(|one| one.class.opcode == Op::SampledImage && is_marked(one.operands[0].unwrap_id_ref()))
        .filter_map(|one| one.result_id.filter(|&id| !is_marked(id)))
        .map(|id| Instruction::new(Op::Decorate, None, None, mark(id)))
        .collect();
    module.annotations.extend(marks);
    Ok(module.assemble())
}
