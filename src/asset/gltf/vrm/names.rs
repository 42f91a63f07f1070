//! The names of VRM's extensions.

pub(super) const VRM_0: &str = "VRM";
pub(super) const VRM_1: &str = "VRMC_vrm";
pub(super) const ANIMATION: &str = "VRMC_vrm_animation";
