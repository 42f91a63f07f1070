use std::{fs, path::PathBuf};

use serde_json::json;
use tempfile::TempDir;
use throng::{Image, LoadOptions, Model, TextureSlot};

use super::checks::*;
use crate::support::gltf::{file::File, pictures::png, samples::*};

const COLOR: [u8; 4] = [1, 2, 3, 4];

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        crate::support::files::write(&self.0, name, bytes)
    }

    fn load(&self, file: &File, options: &LoadOptions) -> throng::Result<Model> {
        Model::load_with(self.write("pack/models/model.glb", file.glb()), options)
    }
}

fn with_image_at(uri: &str) -> File {
    textured(&[]).with("/images/0", json!({"uri": uri}))
}

fn with_buffer_at(uri: &str) -> File {
    square().with("/buffers/0/uri", json!(uri))
}

#[test]
fn untidy_uris_find_their_files() {
    let cases = [
        ("models/armure dorée.png", "armure%20dor%C3%A9e.png"),
        ("models/armure dorée.png", "armure dorée.png"),
        ("models/100%25 wool.png", "100%25 wool.png"),
        ("models/a+b#1.png", "a+b#1.png"),
        ("models/maps/skin.png", ".\\maps\\skin.png"),
        ("textures/skin.png", "../textures/skin.png"),
        ("Textures/ÉPÉE.PNG", "..%5Ctextures\\épée.png"),
        ("models/skin.png", "../../absent/../pack/models/skin.png"),
        ("models/really-a-png.jpg", "really-a-png.jpg"),
        ("models/skin.png", "Q:\\Users\\artist\\skin.png"),
        ("models/skin.png", "file:///Q:/art/Skin.png"),
    ];
    for (name, uri) in cases {
        let folder = Folder::new();
        folder.write(&format!("pack/{name}"), png(COLOR));
        for options in [LoadOptions::default(), LoadOptions::default().confine_to(folder.path("pack"))] {
            let model = folder.load(&with_image_at(uri), &options).unwrap();
            assert_eq!(texel(&model, TextureSlot::BaseColor), Some(COLOR), "{uri}: {:?}", model.warnings());
        }
    }
}

#[test]
fn the_contents_decide_the_container_and_errors_name_the_file() {
    let folder = Folder::new();
    Model::load(folder.write("binary.gltf", square().glb())).unwrap();
    Model::load(folder.write("text.vrm", square().gltf())).unwrap();
    assert_refused(Model::load(folder.write("empty.glb", "")), "empty.glb: not glTF");
    assert_refused(Model::load(folder.path("absent.glb")), "absent.glb: ");
    assert_refused(Model::load(folder.0.path()), "not a regular file");
}

#[test]
fn base64_may_be_wrapped_or_unpadded() {
    use base64::Engine;
    let mut text = base64::engine::general_purpose::STANDARD_NO_PAD.encode([square().binary, vec![0]].concat());
    for _ in 0..2 {
        assert_eq!(load(&with_buffer_at(&format!("data:image/png;base64,{text}"))).parts()[0].indices(), INDICES);
        text.insert(9, '\n');
    }
}

#[test]
fn a_buffer_that_cannot_be_had_is_refused() {
    let (folder, options) = (Folder::new(), LoadOptions::default());
    folder.write("pack/models/pointer.bin", "version https://git-lfs.github.com/spec/v1");
    let cases = [
        ("gone.bin", "buffer 0, URI `gone.bin`: the file cannot be read"),
        ("pointer.bin", "git lfs pull"),
        (".", "not a regular file"),
        ("data:;base64,@@", "bad base64"),
        ("data:nothing", "no comma"),
        ("dor%E9e.bin", "not UTF-8"),
    ];
    for (uri, cause) in cases {
        assert_refused(folder.load(&with_buffer_at(uri), &options), cause);
    }
}

#[test]
fn bytes_in_memory_open_no_file_and_remote_uris_are_refused() {
    let folder = Folder::new();
    let path = folder.write("data.bin", square().binary);
    assert_refused(Model::from_gltf(&with_buffer_at(path.to_str().unwrap()).glb()), "cannot open files");

    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = server.local_addr().unwrap();
    for start in ["http://", "file://", "//", "\\\\", "%2f%2f"] {
        let file = with_buffer_at(&format!("{start}{address}/data.bin"));
        assert_refused(folder.load(&file, &LoadOptions::default()), "only local files and data URIs");
    }
    assert!(server.accept().is_err());
}

#[test]
fn confinement_keeps_every_path_inside() {
    let folder = Folder::new();
    // The name starts as the confining folder's does.
    let secret = folder.write("pack-private/data.bin", square().binary);
    let picture = folder.write("pack-private/skin.png", png(COLOR));
    fs::create_dir_all(folder.path("pack/models")).unwrap();
    let mut uris = vec![
        "../../pack-private/data.bin",
        "..\\..\\PACK-private\\DATA.bin",
        "%2e%2e/%2e%2e%2fpack-private/data.bin",
        secret.to_str().unwrap(),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, folder.path("pack/models/link.bin")).unwrap();
        std::os::unix::fs::symlink("../../pack-private", folder.path("pack/models/door")).unwrap();
        uris.extend(["link.bin", "LINK.bin", "door/data.bin"]);
    }
    let confined = LoadOptions::default().confine_to(folder.path("pack"));
    for uri in uris {
        assert_refused(folder.load(&with_buffer_at(uri), &LoadOptions::default()), "LoadOptions::allow_folder");
        folder.load(&with_buffer_at(uri), &LoadOptions::default().allow_folder(folder.path(""))).expect(uri);
        assert_refused(folder.load(&with_buffer_at(uri), &confined), "confined");
    }
    assert_refused(folder.load(&with_buffer_at("../../pack-private/absent.bin"), &confined), "confined");

    let model = folder.load(&with_image_at("../../pack-private/skin.png"), &confined).unwrap();
    assert!(model.images().is_empty());
    assert_warns(&model, "confined");
    assert_refused(Image::load_embedded(folder.path("pack/models/model.glb"), 0, &confined), "confined");
    assert_refused(Image::load_with(picture, &confined), "confined");
    assert_refused(Model::load_with(folder.write("outside.glb", square().glb()), &confined), "confined");
}

#[test]
fn by_default_a_buffer_is_beside_the_model_and_an_image_at_most_one_step_up() {
    let (folder, options) = (Folder::new(), LoadOptions::default());
    for place in ["", "pack/", "pack/models/deeper/"] {
        folder.write(&format!("{place}data.bin"), square().binary);
        folder.write(&format!("{place}skin.png"), png(COLOR));
    }
    folder.load(&with_buffer_at("deeper/data.bin"), &options).unwrap();
    for uri in ["../data.bin", "../absent.bin"] {
        assert_refused(folder.load(&with_buffer_at(uri), &options), "outside the model's folder");
    }
    assert_eq!(folder.load(&with_image_at("../skin.png"), &options).unwrap().images().len(), 1);
    let model = folder.load(&with_image_at("../../skin.png"), &options).unwrap();
    assert!(model.images().is_empty());
    assert_warns(&model, "LoadOptions::allow_folder");
}

#[test]
fn the_file_limit_covers_named_files_and_counts_each_once() {
    let folder = Folder::new();
    folder.write("pack/models/big.png", [png(COLOR), vec![0; 100_000]].concat());
    let mut file = with_image_at("big.png");
    let source = file.push("images", json!({"uri": "./BIG.png"}));
    file.json["materials"][0]["emissiveTexture"] = json!({"index": file.push("textures", json!({"source": source}))});
    assert_eq!(folder.load(&file, &LoadOptions::default().max_file_bytes(110_000)).unwrap().warnings(), []);
    assert_refused(folder.load(&file, &LoadOptions::default().max_file_bytes(100_000)), "LoadOptions::max_file_bytes");

    let huge = folder.path("huge.glb");
    fs::File::create(&huge).unwrap().set_len((1 << 30) + 1).unwrap();
    let (result, peak) = crate::support::memory::peak(|| Model::load(&huge));
    assert_refused(result, "huge.glb: bytes of files");
    assert!(peak < 10_000);
}

#[test]
fn images_load_alone_or_by_their_index_in_a_model() {
    let (folder, options) = (Folder::new(), LoadOptions::default());
    assert_eq!(Image::load(folder.write("skin.jpg", png(COLOR))).unwrap().rgba()[..4], COLOR);
    assert_refused(Image::load(folder.write("text.png", "hello")), "text.png: image data");
    let mut file = textured(&png([9; 4]));
    file.push("images", json!({"uri": "skin.jpg"}));
    let path = folder.write("model.glb", file.glb());
    assert_eq!(Image::load_embedded(&path, 0, &options).unwrap().rgba()[..4], [9; 4]);
    assert_eq!(Image::load_embedded(&path, 1, &options).unwrap().rgba()[..4], COLOR);
    assert_refused(Image::load_embedded(&path, 2, &options), "model.glb: image 2: the file has only 2");
}
