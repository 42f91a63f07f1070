//! Files that tests write and read back.

use std::{
    fs::{self, File},
    io::BufReader,
    path::{Path, PathBuf},
};

/// Makes any folders on the way, and returns the file's whole path.
pub fn write(folder: impl AsRef<Path>, path: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.as_ref().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

/// The size and the bytes of its first frame.
#[cfg(feature = "standalone")]
pub fn read_png(path: &Path) -> ([u32; 2], Vec<u8>) {
    let file = File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let mut reader = png::Decoder::new(BufReader::new(file)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    ([frame.width, frame.height], bytes)
}
