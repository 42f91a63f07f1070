use std::{io::Write, path::PathBuf};

/// The folder of third-party models. Without one, it says that the calling test checks nothing.
pub fn folder() -> Option<PathBuf> {
    let folder = std::env::var_os("THRONG_CORPUS").map(PathBuf::from);
    if folder.is_none() {
        // The test harness would hide `eprintln!`.
        let (test, mut stderr) = (std::thread::current(), std::io::stderr());
        writeln!(stderr, "THRONG_CORPUS is not set, so {} left out its models", test.name().unwrap()).unwrap();
    }
    folder
}
