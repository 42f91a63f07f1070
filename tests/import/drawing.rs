//! Pictures of what was loaded, with and without the optional device features, under validation.

use serde_json::json;
use throng::{
    Color, Look, Model,
    glam::Vec3,
    standalone::{Offscreen, Picture, Stage},
};

use super::checks::*;
use crate::support::{
    corpus,
    drawing::{Studio, bare_stage},
    gltf::{pictures, samples, vrm},
};

/// Calls `draw` for each set of features, with whether it is the required ones only.
fn on_both_devices(size: [u32; 2], mut draw: impl FnMut(&mut Offscreen, bool)) {
    for required_only in [false, true] {
        let mut studio = Studio::with(size, 1, required_only);
        studio.set(|settings| settings.lod_error = 0.0);
        draw(&mut studio.offscreen, required_only);
    }
}

/// Over the pixels that are lit in either: the mean of the largest channel difference, and the share that is over 24.
fn difference(a: &Picture, b: &Picture) -> (f32, f32) {
    let lit = a.pixels().iter().zip(b.pixels()).filter(|(a, b)| a[..3] != [0; 3] || b[..3] != [0; 3]);
    let steps: Vec<u8> =
        lit.map(|(a, b)| (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()).collect();
    assert!(steps.len() > a.pixels().len() / 10, "almost nothing was drawn");
    let mean = |of: fn(u8) -> f32| steps.iter().copied().map(of).sum::<f32>() / steps.len() as f32;
    (mean(f32::from), mean(|step| f32::from(step > 24)))
}

#[test]
fn ktx2_stays_compressed_with_its_own_mipmaps_where_the_device_allows() {
    let (red, green) = ([200, 40, 10, 255], [30, 180, 60, 255]);
    let stage = bare_stage(Vec3::new(0.5, 0.5, 1.5), Vec3::new(0.5, 0.5, 0.0));
    on_both_devices([32, 32], |offscreen, required_only| {
        let mut draw = |image: &[u8]| {
            let mut file = samples::textured(image);
            // Its twelve bytes may be staged first, and leave the blocks after them unaligned.
            let odd = pictures::encode(image::RgbImage::new(3, 1), image::ImageFormat::Png);
            file.json["materials"][0]["emissiveTexture"] = file.texture(&odd);
            let model = load(&file.with("/materials/0/extensions", json!({"KHR_materials_unlit": {}})));
            let picture = offscreen.render(&staged(&Look::new(&model), None), &stage).unwrap();
            let memory = offscreen.renderer().memory();
            (picture, memory.iter().find(|(purpose, _)| *purpose == "textures").unwrap().1)
        };
        // The square covers few pixels, so it shows a coarse level: the file's green one, or one made from the red.
        let (picture, bytes) = draw(&pictures::ktx2([318, 301], &[red, green, green, green, green], false));
        assert_eq!(bytes < 318 * 301 * 2, !required_only, "the textures take {bytes} bytes");
        let wanted = draw(&pictures::png(if required_only { red } else { green })).0;
        assert!(difference(&picture, &wanted).0 <= 2.0);
        let without_mipmaps = draw(&pictures::ktx2([64, 64], &[red], true)).0;
        assert!(difference(&without_mipmaps, &draw(&pictures::png(red)).0).0 <= 2.0);
    });
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn variants_match_the_plain_knight_in_picture() {
    let corpus = corpus::folder();
    let models = VARIANTS.map(|name| Model::load(corpus.join(format!("assets/variants/Knight-{name}"))).unwrap());
    let stage = bare_stage(Vec3::new(1.2, 1.8, 3.6), Vec3::Y * 1.15);
    on_both_devices([192, 224], |offscreen, required_only| {
        let pictures = models.each_ref().map(|model| {
            let crowd = staged(&Look::new(model), Some((model.clip("Walking_A").unwrap(), 0.3)));
            offscreen.render(&crowd, &stage).unwrap()
        });
        for (name, picture) in VARIANTS.iter().zip(&pictures) {
            let path = format!("{}/knight-{name}-{required_only}.png", env!("CARGO_TARGET_TMPDIR"));
            picture.save_png(&path).unwrap();
            let (mean, far) = difference(picture, &pictures[0]);
            println!("{name}, required features only {required_only}: mean {mean:.2}, {:.2}% far", 100.0 * far);
            assert!(mean < 3.0 && far < 0.01, "see {path}");
        }
    });
}

fn middle(offscreen: &mut Offscreen, look: &Look, stage: &Stage) -> [u8; 4] {
    offscreen.render(&staged(look, None), stage).unwrap().pixels()[16 * 32 + 16]
}

#[test]
fn mtoon_is_its_base_colour_in_the_sun_and_its_shade_colour_out_of_it() {
    let mut stage = bare_stage(Vec3::new(0.5, 0.5, 3.0), Vec3::new(0.5, 0.5, 0.0));
    let light = &mut stage.lighting;
    (light.sun_color, light.sky_color, light.ground_color) = (Color::WHITE, Color::BLACK, Color::BLACK);
    (light.fog_density, light.tone_mapping) = (0.0, false);
    on_both_devices([32, 32], |offscreen, _| {
        for version in [0, 1] {
            let mut look = Look::new(&load(&vrm::avatar(version)));
            look.set_tint(Color::linear(0.5, 0.5, 0.5)).unwrap();
            for (depth, wanted) in [(-0.3, [188, 188, 188, 255]), (0.3, [188, 0, 0, 255])] {
                stage.lighting.sun_direction = Vec3::new(1.0, 0.0, depth);
                assert_color(&middle(offscreen, &look, &stage), wanted, 2);
            }
        }
    });
}

#[test]
fn a_binary_expression_is_all_or_nothing_on_the_device_too() {
    let stage = bare_stage(Vec3::new(0.5, 0.5, 3.0), Vec3::new(0.5, 0.5, 0.0));
    on_both_devices([32, 32], |offscreen, _| {
        let mut look = Look::new(&load(&vrm::avatar(1)));
        let [open, nearly, just, shut] = [0.0, 0.45, 0.55, 1.0].map(|weight| {
            look.set_morph("blink", Some(weight)).unwrap();
            offscreen.render(&staged(&look, None), &stage).unwrap().pixels().to_vec()
        });
        assert!(open == nearly && just == shut && open != shut);
    });
}

#[test]
fn a_variant_is_drawn_with_its_own_material() {
    let mut stage = bare_stage(Vec3::new(0.5, 0.5, 3.0), Vec3::new(0.5, 0.5, 0.0));
    (stage.lighting.fog_density, stage.lighting.tone_mapping) = (0.0, false);
    let mut look = Look::new(&load(&samples::with_variants()));
    on_both_devices([32, 32], |offscreen, _| {
        for (variant, wanted) in
            [(Some("Red"), [255, 0, 0, 255]), (Some("Plain"), [0, 0, 255, 255]), (None, [0, 0, 255, 255])]
        {
            look.set_variant(variant).unwrap();
            assert_color(&middle(offscreen, &look, &stage), wanted, 0);
        }
    });
}
