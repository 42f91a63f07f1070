//! Builds the C++ programs against the installed header and library, and runs them.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use throng::{
    Camera, Crowd, Playback, builtin,
    glam::{Affine3A, Mat3, Mat4, Vec3},
    scene::Library,
};

use crate::support::harness::{Bench, PLAIN, canvas::Setup, with_host};

const SIZE: [u32; 2] = [640, 360];

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?}: {}\n{out}\n{errors}", output.status);
    out
}

/// With the loader that `scripts/vulkan` installs, if it has.
fn program(name: &str, folder: &Path) -> Command {
    let cache = env::var_os("XDG_CACHE_HOME").map_or(env::home_dir().unwrap().join(".cache"), PathBuf::from);
    let mut command = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("target/c/build").join(name));
    command.env("LD_LIBRARY_PATH", cache.join("throng/vulkan/lib")).current_dir(folder);
    command
}

/// The scene of `examples/cpp/crowd.cpp`.
fn rust_picture() -> Vec<u8> {
    let recipe = "look1|builtin:person|Face;Skin;Top;Bottom;Shoes;Hat_Cap|Honey,Crimson,Navy,Brown".parse().unwrap();
    let (look, mut crowd) = (Library::new(".").unwrap().look(&recipe).unwrap().0, Crowd::new());
    for n in 0..400 {
        let place = Vec3::new(1.5 * (n % 20) as f32 - 14.0, 0.0, -1.5 * (n / 20) as f32);
        let id = crowd.spawn(&look, Affine3A::from_translation(place)).unwrap();
        crowd
            .play(id, Playback::new(builtin::person().clip("walk").unwrap()).phase((n * 7 % 16) as f32 / 16.0))
            .unwrap();
    }
    crowd.advance(0.5).unwrap();
    let pitch = Mat3::from_cols(Vec3::X, Vec3::new(0.0, 0.96, -0.28), Vec3::new(0.0, 0.28, 0.96));
    let lens = Mat4::from_cols_array_2d(&[
        [1.125, 0.0, 0.0, 0.0],
        [0.0, -2.0, 0.0, 0.0],
        [0.0, 0.0, 0.0, -1.0],
        [0.0, 0.0, 0.125, 0.0],
    ]);
    let camera = Camera::new(Affine3A::from_mat3_translation(pitch, Vec3::new(0.0, 4.0, 6.0)), lens, SIZE);
    with_host(|host| {
        let mut bench = Bench::new(host, Setup { size: SIZE, ..PLAIN });
        let views = [(bench.view, camera)];
        let commands = bench.prepare(&crowd, &views, |frame| frame.lighting(Default::default())).unwrap();
        // SAFETY: the draws are inside the pass, in the frame just prepared.
        unsafe {
            bench.canvas.pass(commands, throng::ash::vk::AttachmentLoadOp::CLEAR, || bench.draw(commands, bench.view))
        };
        bench.finish();
        let picture = bench.color(0);
        assert!(picture.covered() > 50_000);
        picture.places().flat_map(|(x, y)| picture.texel(x, y)[..3].to_vec()).collect()
    })
}

#[test]
#[ignore = "installs cargo-c, and builds the library again"]
fn the_cpp_example_draws_what_rust_does_and_every_function_refuses_bad_arguments() {
    let (repository, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    run(&mut Command::new(repository.join("scripts/cpp")));
    run(&mut program("example/crowd", folder.path()));
    let picture = fs::read(folder.path().join("crowd.ppm")).unwrap();
    assert!(picture.strip_prefix(b"P6 640 360 255\n") == Some(&rust_picture()));

    let header = fs::read_to_string(repository.join("target/c/installed/include/throng.h")).unwrap();
    let names = header.split([' ', '*']).filter_map(|word| Some(word.split_once('(')?.0));
    let (declared, tried) =
        (names.filter(|name| name.starts_with("throng_")), run(&mut program("arguments", folder.path())));
    assert_eq!(BTreeSet::from_iter(declared), BTreeSet::from_iter(tried.lines()));
}
