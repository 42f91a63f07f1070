//! What the validation layer advises, with AMD's and NVIDIA's checks on.

/// Words of each message that is left, under its reason.
const ACCEPTED: [&str; 9] = [
    // Hosts' pipelines share the layout, so its range is the 128 bytes that every device has. No shader reads past what
    // is pushed.
    "never set with vkCmdPushConstants",
    "pipeline layout size is too large",
    // Each view and phase is a pass of the host's, which may bind anything in between.
    "was bound twice in the frame",
    // Apple's devices allow far fewer samplers than images.
    "instead of separate samplers",
    // The rest are about the stand-alone host. Its allocator has no priorities.
    "VkMemoryPriorityAllocateInfoEXT",
    "without pageable device local memory",
    // It clears to the stage's colour.
    "The clear will not get compressed",
    // Its depth is reversed and has no far plane, which needs floats. The crowd tests it only with GREATER_OR_EQUAL,
    // and the backdrop with ALWAYS.
    "32-bit depth format",
    "Z-cull is disabled for the least used direction",
];

#[test]
fn each_piece_of_advice_that_is_left_has_its_reason() {
    let folder = tempfile::tempdir().unwrap();
    let output = crate::support::process::throng()
        .args("render --count 40 --fur 4 --size 160x90 --frames 2 --validate --out crowd.png".split(' '))
        .envs(["", "_AMD", "_NVIDIA"].map(|vendor| (format!("VK_LAYER_VALIDATE_BEST_PRACTICES{vendor}"), "1")))
        .env("VK_LAYER_ENABLE_MESSAGE_LIMIT", "0")
        .current_dir(folder.path())
        .output()
        .unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(folder.path().join("crowd.png").exists() && said.contains("[AMD]") && said.contains("[NVIDIA]"), "{said}");
    let is_new = |line: &&str| line.starts_with("validation:") && !ACCEPTED.iter().any(|words| line.contains(words));
    assert_eq!(said.lines().filter(is_new).collect::<Vec<_>>(), [""; 0]);
}
