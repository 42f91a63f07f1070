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
