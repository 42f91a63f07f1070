use image::{ImageBuffer, ImageFormat, Luma, LumaA, Rgb};
use serde_json::json;
use throng::{
    AlphaMode, Color, Filter, Image, Material, Sampler, Texture, TextureSlot, UvSet, Wrap,
    glam::{Affine2, Vec2},
};

use super::checks::*;
use crate::support::gltf::{pictures::*, samples::*};

const RED: [u8; 4] = [200, 40, 10, 255];
const BLUE: [u8; 4] = [10, 40, 200, 128];

#[test]
fn every_factor_and_sampler_setting_is_kept() {
    let mut file = textured(&png(RED));
    let transform =
        json!({"KHR_texture_transform": {"offset": [0.5, 0], "scale": [2, 3], "rotation": 1, "texCoord": 1}});
    file.json["textures"][0]["sampler"] =
        json!(file.push("samplers", json!({"magFilter": 9728, "minFilter": 9729, "wrapS": 33071, "wrapT": 33648})));
    file.material(json!({
        "name": "all", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true, "emissiveFactor": [1, 0, 0.5],
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 0, 0.75], "metallicFactor": 0.25, "roughnessFactor": 0.5},
        "normalTexture": {"index": 0, "scale": 2, "extensions": transform},
        "extensions": {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }));
    let model = load(&file);
    let mut sampler = Sampler::default();
    // A crowd needs mipmaps, though the file asks for none.
    (sampler.magnify, sampler.mipmap, sampler.wrap) =
        (Filter::Nearest, Some(Filter::Linear), [Wrap::Clamp, Wrap::Mirror]);
    let texture = (Texture::new(model.images()[0]).with_sampler(sampler).with_uv_set(UvSet::Second))
        .with_transform(Affine2::from_scale_angle_translation(Vec2::new(2.0, 3.0), -1.0, Vec2::new(0.5, 0.0)));
    let wanted = (Material::builder("all").alpha_mode(AlphaMode::Cutout(0.25)).double_sided(true).unlit(true))
        .base_color(Color::linear(0.5, 1.0, 0.0).with_alpha(0.75))
        .emissive(Color::linear(4.0, 0.0, 2.0))
        .texture(TextureSlot::Normal, texture);
    assert_eq!(model.parts()[0].material().to_builder(), wanted.metallic(0.25).roughness(0.5).normal_scale(2.0));
}

#[test]
fn images_of_any_depth_and_size_load_whatever_their_mime_type() {
    let cases = [
        (jpeg([200, 40, 10]), [9, 7], RED),
        (webp(BLUE), [3, 5], BLUE),
        (ktx2([8, 4], &[BLUE, RED], false), [8, 4], BLUE),
        (ktx2([7, 5], &[RED, BLUE, BLUE], true), [7, 5], RED),
        (encode(ImageBuffer::from_pixel(1, 3, Luma([90u8])), ImageFormat::Png), [1, 3], [90, 90, 90, 255]),
        (encode(ImageBuffer::from_pixel(5, 3, Luma([90u8])), ImageFormat::Jpeg), [5, 3], [90, 90, 90, 255]),
        (
            encode(ImageBuffer::from_pixel(3, 1, LumaA([0x4000u16, 0x8000])), ImageFormat::Png),
            [3, 1],
            [64, 64, 64, 128],
        ),
        (encode(ImageBuffer::from_pixel(3, 3, Rgb([0xc8c8u16, 0x2828, 0x0a0a])), ImageFormat::Png), [3, 3], RED),
    ];
    for (bytes, size, color) in cases {
        let model = load(&textured(&bytes));
        assert_eq!(model.warnings(), []);
        for image in [model.images()[0], &Image::decode(&bytes).unwrap()] {
            assert_eq!((image.size(), image.rgba().len() as u32), (size, 4 * size[0] * size[1]));
            image.rgba().chunks(4).for_each(|pixel| assert_color(pixel, color, 3));
        }
    }
}

#[test]
fn an_extension_image_is_preferred_and_falls_back() {
    for (extension, bytes) in [("EXT_texture_webp", webp(BLUE)), ("KHR_texture_basisu", ktx2([4, 4], &[BLUE], false))] {
        let color = |bytes: &[u8]| {
            let mut file = textured(&png(RED));
            file.texture(bytes);
            file.require(extension);
            texel(
                &load(&file.with("/textures/0/extensions", json!({extension: {"source": 1}}))),
                TextureSlot::BaseColor,
            )
        };
        assert_eq!(color(&bytes), Some(BLUE));
        assert_eq!(color(&bytes[..20]), Some(RED));
    }
}

#[test]
fn a_missing_texture_warns_and_neither_glows_nor_turns_to_metal() {
    let mut file = textured(&[]).with("/images/0", json!({"name": "skin", "uri": "gone.png"}));
    let map = json!({"index": 0});
    file.material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": map, "metallicRoughnessTexture": map},
        "normalTexture": map, "occlusionTexture": map, "emissiveTexture": map, "emissiveFactor": [1, 1, 1],
    }));
    let model = load(&file);
    assert_eq!(model.warnings().len(), 1);
    assert_warns(&model, "image 0 `skin` is left out: URI `gone.png`");
    assert_eq!(model.parts()[0].material().to_builder(), Material::builder(""));
}

#[test]
fn an_unusable_image_is_a_warning_with_its_cause() {
    let edited = |place: usize, word: u32| {
        let mut bytes = ktx2([8, 8], &[RED, RED], true);
        bytes[place..place + 4].copy_from_slice(&word.to_le_bytes());
        bytes
    };
    let cases = [
        (png(RED)[..45].to_vec(), "image data"),
        (b"version https://git-lfs.github.com/spec/v1".to_vec(), "git lfs pull"),
        (b"GIF89a".to_vec(), "image/gif; convert it"),
        (b"hello".to_vec(), "not PNG, JPEG, WebP or KTX2"),
        (edited(12, 37), "not Basis Universal"),
        (edited(20, 20_000), "each side must be from 1 to 16384"),
        (edited(36, 6), "cube"),
        (edited(40, 9), "9 mipmap levels"),
        (edited(84, u32::MAX), "cut short"),
        (edited(100, 255), "level 0 unpacks to"),
        (edited(172, 0), "cannot be decoded"),
    ];
    for (bytes, cause) in cases {
        let model = load(&textured(&bytes));
        assert!(model.images().is_empty(), "{cause}");
        assert_warns(&model, cause);
        assert_refused(Image::decode(&bytes), cause);
    }
}

#[test]
fn images_with_the_same_data_are_decoded_once() {
    let mut file = textured(&png(RED));
    let source = file.push("images", file.json["images"][0].clone());
    let index = file.push("textures", json!({"source": source}));
    assert_eq!(load(&file.with("/materials/0/emissiveTexture", json!({"index": index}))).images().len(), 1);
}

#[test]
fn specular_glossiness_maps_become_metal_or_not() {
    let gold = load(&specular([0, 0, 0, 255], [255, 200, 80, 204]));
    assert_color(&texel(&gold, TextureSlot::BaseColor).unwrap(), [255, 200, 80, 255], 1);
    assert_color(&texel(&gold, TextureSlot::MetallicRoughness).unwrap()[..3], [255, 153, 255, 0], 1);
    let plastic = load(&specular(BLUE, [56, 56, 56, 255]));
    assert_color(&texel(&plastic, TextureSlot::BaseColor).unwrap(), BLUE, 1);
    assert_color(&texel(&plastic, TextureSlot::MetallicRoughness).unwrap()[..3], [255, 128, 0, 0], 1);
}

#[test]
fn specular_glossiness_factors_need_no_new_images() {
    let fields = json!({"diffuseTexture": {"index": 0}, "specularFactor": [0, 0, 0], "glossinessFactor": 0.25});
    let material = json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": fields}});
    let model = load(&textured(&png(RED)).with("/materials/0", material));
    let wanted = Material::builder("").roughness(0.75).texture(TextureSlot::BaseColor, Texture::new(model.images()[0]));
    assert_eq!(model.parts()[0].material().to_builder(), wanted);
}
