//! The shipped shaders.

#[path = "../examples/compile_shaders/manifest.rs"]
mod manifest;

#[test]
fn the_checked_in_spirv_was_made_from_the_present_sources() {
    for folder in manifest::folders() {
        let recorded = std::fs::read_to_string(folder.join("spv/manifest.txt")).unwrap();
        let is_fresh = recorded.lines().eq(manifest::describe(&folder).unwrap().lines());
        assert!(is_fresh, "the SPIR-V in {} is stale: run scripts/shaders", folder.display());
    }
}

/// So the size of a device's subgroups cannot change a result.
#[test]
fn no_shader_uses_subgroup_operations_or_shared_memory() {
    use rspirv::{dr::Operand, spirv::StorageClass};
    let folder = &manifest::folders()[0];
    for variant in manifest::variants(folder).unwrap() {
        let bytes = std::fs::read(folder.join(format!("spv/{}.spv", variant.module))).unwrap();
        let module = rspirv::dr::load_bytes(bytes).unwrap();
        for operand in module.all_inst_iter().flat_map(|instruction| &instruction.operands) {
            let depends = match operand {
                Operand::Capability(capability) => format!("{capability:?}").to_lowercase().contains("group"),
                other => *other == Operand::StorageClass(StorageClass::Workgroup),
            };
            assert!(!depends, "{} has {operand:?}", variant.module);
        }
    }
}
