//! The shipped shaders.

use std::path::Path;

include!(concat!(env!("OUT_DIR"), "/modules.rs"));

#[test]
fn the_checked_in_spirv_was_made_from_the_present_sources() {
    let (recorded, present) = (std::fs::read_to_string(MANIFEST).unwrap(), manifest(Path::new(".")).unwrap());
    assert!(recorded.lines().eq(present.lines()), "the SPIR-V is stale: run scripts/shaders");
}

/// So the size of a device's subgroups cannot change a result.
#[test]
fn no_shader_uses_subgroup_operations_or_shared_memory() {
    use rspirv::{dr::Operand, spirv::StorageClass};
    for Module { spirv, .. } in MODULES {
        let module = rspirv::dr::load_bytes(std::fs::read(spirv).unwrap()).unwrap();
        for operand in module.all_inst_iter().flat_map(|instruction| &instruction.operands) {
            let depends = match operand {
                Operand::Capability(capability) => format!("{capability:?}").to_lowercase().contains("group"),
                other => *other == Operand::StorageClass(StorageClass::Workgroup),
            };
            assert!(!depends, "{spirv} has {operand:?}");
        }
    }
}
