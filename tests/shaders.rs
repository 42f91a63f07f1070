//! The shipped shaders.

use std::path::Path;

include!(concat!(env!("OUT_DIR"), "/modules.rs"));

#[test]
fn the_checked_in_spirv_was_made_from_the_present_sources() {
    let (recorded, present) = (std::fs::read_to_string(MANIFEST).unwrap(), manifest(Path::new(".")).unwrap());
    assert!(recorded.lines().eq(present.lines()), "the SPIR-V is stale: run scripts/shaders");
}

/// Subgroup operations are optional, so each module that has them needs a twin.
#[test]
fn only_the_modules_for_subgroups_use_them() {
    use rspirv::spirv::{Capability, Op};
    let has_twin = |source| MODULES.iter().any(|one| one.source == source && one.defines.contains(&"NO_SUBGROUPS"));
    for &Module { spirv, source, defines, .. } in MODULES {
        let bytes = std::fs::read(spirv).unwrap();
        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        // They come first after the header, in two words each.
        let declared =
            words[5..].as_chunks().0.iter().take_while(|[first, _]| *first == 2 << 16 | Op::Capability as u32);
        let mut capabilities = declared.map(|&[_, number]| Capability::from_u32(number).unwrap());
        let uses_them = capabilities.any(|one| format!("{one:?}").contains("Group"));
        assert_eq!(uses_them, defines.contains(&"SUBGROUPS") && has_twin(source), "{spirv}");
    }
}

/// SwiftShader crashes as it compiles such a choice.
#[test]
fn no_module_chooses_between_buffer_references() {
    use rspirv::spirv::Op;
    for &Module { spirv, .. } in MODULES {
        let module = rspirv::dr::load_bytes(std::fs::read(spirv).unwrap()).unwrap();
        let pointers = module.types_global_values.iter().filter(|one| one.class.opcode == Op::TypePointer);
        let pointers: Vec<_> = pointers.map(|one| one.result_id).collect();
        let mut choices = module.all_inst_iter().filter(|one| matches!(one.class.opcode, Op::Phi | Op::Select));
        assert!(!choices.any(|one| pointers.contains(&one.result_type)), "{spirv}");
    }
}
