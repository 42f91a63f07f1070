//! Third-party models, which are not in the repository.

use std::path::PathBuf;

/// The folder that `THRONG_CORPUS` names. Mark a test that calls this `#[ignore = "needs THRONG_CORPUS"]`.
pub fn folder() -> PathBuf {
    std::env::var_os("THRONG_CORPUS").expect("THRONG_CORPUS must name the folder of third-party models").into()
}
