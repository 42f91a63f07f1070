//! The shipped shaders.

#[path = "../examples/compile_shaders/manifest.rs"]
mod manifest;

#[test]
fn the_checked_in_spirv_was_made_from_the_present_sources() {
    let recorded = std::fs::read_to_string(manifest::folder().join("spv/manifest.txt")).unwrap();
    assert!(recorded.lines().eq(manifest::describe().unwrap().lines()), "the SPIR-V is stale: run scripts/shaders");
}
