use throng::{
    AlphaMode, Color, Filter, Material, Sampler, Texture, TextureSlot, UvSet, Wrap,
    glam::{Affine2, Vec2},
    scene::Library,
};

use super::fixtures::{BLUE, MATERIAL, RED, assets, pixel};
use crate::support::refusal::assert_refused;

fn read(text: impl AsRef<[u8]>) -> throng::Result<Material> {
    Material::from_toml(text.as_ref(), |_| Ok(pixel(RED)))
}

#[test]
fn the_frozen_material_reads_the_same() {
    let folder = assets();
    let mut library = Library::new(&folder).unwrap();
    let (red, blue) = (library.image("Textures/red.png").unwrap(), library.image("Models/card.gltf#image1").unwrap());
    assert_eq!([red.rgba(), blue.rgba()], [RED, BLUE]);
    let mut sampler = Sampler::default();
    (sampler.magnify, sampler.minify, sampler.mipmap) = (Filter::Nearest, Filter::Nearest, Some(Filter::Nearest));
    sampler.wrap = [Wrap::Clamp; 2];
    let transform = Affine2::from_translation(Vec2::X * 0.5) * Affine2::from_scale(Vec2::new(2.0, 4.0));
    let occlusion = Texture::new(&red).with_uv_set(UvSet::Second).with_sampler(sampler).with_transform(transform);
    let expected = Material::builder("worn brass")
        .base_color(Color::hex(0xffd36b))
        .metallic(0.75)
        .roughness(0.25)
        .emissive(Color::linear(0.5, 0.25, 0.0))
        .normal_scale(2.0)
        .occlusion_strength(0.5)
        .alpha_mode(AlphaMode::Cutout(0.375))
        .double_sided(true)
        .unlit(true)
        .texture(TextureSlot::BaseColor, Texture::new(&red))
        .texture(TextureSlot::Normal, Texture::new(&blue))
        .texture(TextureSlot::Occlusion, occlusion);
    assert_eq!(library.material("material-1.toml").unwrap().to_builder(), expected);
}

#[test]
fn an_image_goes_by_its_index_in_the_file() {
    let folder = assets();
    assert_eq!(Library::new(&folder).unwrap().image("Models/card.gltf#image2").unwrap().rgba(), RED);
}

#[test]
fn a_texture_is_not_blanked_by_a_default_factor() {
    assert_eq!(read("version = 1").unwrap().to_builder(), Material::builder(""));
    let material = read("version = 1\ntextures = { emissive = 'a.png', metallic_roughness = 'b.png' }").unwrap();
    assert_eq!(material.to_builder(), material.to_builder().emissive(Color::WHITE).metallic(1.0));
}

#[test]
fn files_from_windows_editors_read_the_same() {
    let image = pixel(RED);
    let read = |bytes: &[u8]| {
        let open = |path: &str| {
            assert!(path.starts_with("Textures/") || path.starts_with("Models/"), "{path}");
            Ok(image.clone())
        };
        Material::from_toml(bytes, open).unwrap().to_builder()
    };
    let windows = format!("\u{feff}{}", MATERIAL.replace('\n', "\r\n").replace('/', "\\\\"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(read(&bytes), read(MATERIAL.as_bytes()));
    }
}

#[test]
fn numbers_in_quotes_are_numbers() {
    assert_eq!(read("version = '1'\nroughness = '0.5'").unwrap().to_builder(), Material::builder("").roughness(0.5));
}

#[test]
fn mistakes_name_their_line_and_the_fix() {
    for (line, words) in [
        ("roughnes = 1", &["did you mean `roughness`"][..]),
        ("roughness = 50", &["from 0 to 1"]),
        ("roughness = nan", &["finite"]),
        ("roughness = 0,5", &["decimal point"]),
        ("roughness = \"0,5\"", &["not the text"]),
        ("```toml", &["Markdown"]),
        ("base_color = \"Crimsom\"", &["did you mean `Crimson`"]),
        ("base_color = [255, 128, 0]", &["#rrggbb"]),
        ("base_color = \"255 128 0\"", &["#rrggbb"]),
        ("base_color = #ff8000", &["in quotes"]),
        ("name = “brass”", &["straight quotes"]),
        ("metallic\u{a0}= 1", &["no-break"]),
        ("alpha_mode = \"blend\"", &["did you mean `blended`"]),
        ("alpha_cutoff = 0.5", &["cutout"]),
        ("textures.normal = \"../a.png\"", &["`..`"]),
        ("textures.normal = \"Maps\\new.png\"", &["write `/`"]),
        ("textures.normal = { wrap = \"clamp\" }", &["needs the key `image`"]),
    ] {
        assert_refused(read(format!("version = 1\n\n{line}\n")), &[&["line 3"], words].concat());
    }
    assert_refused(read(b"version = 1\nname = \"caf\xe9\""), &["line 2", "UTF-8"]);
    assert_refused(read("roughness = 1"), &["version = 1"]);
    assert_refused(read("sheen = 1\nversion = 2"), &["line 2", "reads version 1"]);
    assert_refused(read(vec![b' '; (64 << 20) + 1]), &["over the limit"]);
}
