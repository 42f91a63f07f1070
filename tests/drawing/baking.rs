//! What baking, compressing and sharing do to the picture and to the device's memory.

use throng::{
    AlphaMode, Color, Crowd, Image, LoadOptions, Look, Material, MaterialBuilder, Model, Morph, Playback, Texture,
    TextureSlot,
    bake::{Baker, Compression},
    builtin,
    glam::{Affine3A, Vec3},
    standalone::Picture,
};

use crate::support::{corpus, drawing::*, gltf::samples, random::Random};

fn baked(model: &Model) -> Model {
    Model::from_bytes(&Baker::new().bake_model(model), &LoadOptions::default()).unwrap()
}

/// A row that runs from triangles to impostors.
fn row(model: &Model) -> Crowd {
    let (mut crowd, look) = (Crowd::new(), Look::new(model));
    for n in 0..8 {
        let place = Vec3::new(0.3 * n as f32 - 1.2, -0.2, -3.0) * 1.7f32.powi(n) + Vec3::new(0.0, -1.0, 3.0);
        let id = crowd.spawn(&look, Affine3A::from_translation(place)).unwrap();
        model.clips().iter().take(1).for_each(|clip| crowd.play(id, Playback::new(clip).phase(0.3)).unwrap());
    }
    crowd
}

fn assert_same_when_baked(studio: &mut Studio, model: &Model) {
    let expected = studio.render(&row(model));
    assert!(covered(&expected) > 50 && studio.statistics().impostors > 0, "{:?}", studio.statistics());
    assert_eq!(differing(&studio.render(&row(&baked(model))), &expected, 0), 0);
}

#[test]
fn a_baked_model_gives_the_same_picture() {
    let mut studio = Studio::new([160, 120]);
    studio.set(|settings| settings.detail_limit = 3);
    assert_same_when_baked(&mut studio, &builtin::person());
    for file in [samples::hill(), samples::rigged()] {
        assert_same_when_baked(&mut studio, &Model::from_gltf(&file.glb()).unwrap());
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn a_baked_avatar_gives_the_same_picture() {
    let avatar = Model::load(corpus::folder().join("assets/valid/AIAN_F_1_Casual.glb")).unwrap();
    assert_same_when_baked(&mut Studio::new([160, 120]), &avatar);
}

const SIDE: u32 = 518;

/// Smooth colours with some grain, a little too large to stay uncompressed, and of no whole number of blocks.
fn photograph(alpha: impl Fn(u32) -> u8) -> Image {
    let mut random = Random(1);
    let pixel = |n: u32| {
        let (x, y) = ((n % SIDE) as f32, (n / SIDE) as f32);
        let [red, green, blue] = [x / 31.0, y / 47.0, (x + y) / 71.0].map(|angle| 120.0 + 100.0 * angle.sin());
        let grain = random.below(8) as u8;
        [red as u8 + grain, green as u8 + grain, blue as u8 + grain, alpha(n % SIDE)]
    };
    image(SIDE, &Vec::from_iter((0..SIDE * SIDE).map(pixel)))
}

fn painted(image: &Image) -> MaterialBuilder {
    unlit(Color::WHITE).texture(TextureSlot::BaseColor, Texture::new(image))
}

fn ripples() -> Image {
    let pixel = |n: u32| {
        let normal = Vec3::new(((n % SIDE) as f32 / 23.0).sin(), ((n / SIDE) as f32 / 29.0).sin(), 3.0).normalize();
        (normal.extend(1.0) * 127.5 + 128.0).to_array().map(|value| value as u8)
    };
    image(SIDE, &Vec::from_iter((0..SIDE * SIDE).map(pixel)))
}

fn root_mean_square(a: &Picture, b: &Picture) -> f32 {
    let channels = a.pixels().iter().zip(b.pixels()).flat_map(|(a, b)| (0..3).map(|at| a[at].abs_diff(b[at])));
    (channels.map(|gap| f32::from(gap).powi(2)).sum::<f32>() / (3 * covered(a)) as f32).sqrt()
}

#[test]
fn compressed_images_are_small_and_look_like_the_exact_ones() {
    let mut studio = Studio::new([256, 256]);
    studio.aim(Vec3::Z * 1.5, Vec3::ZERO);
    studio.stage.lighting.sun_direction = Vec3::new(1.0, -1.0, -1.0).normalize();
    let cases: [(_, fn() -> MaterialBuilder, _); 3] = [
        ("opaque", || painted(&photograph(|_| 255)), 8),
        ("blended", || painted(&photograph(|x| (x / 3 + 60) as u8)).alpha_mode(AlphaMode::Blended), 4),
        ("normals", || Material::builder("bumps").texture(TextureSlot::Normal, Texture::new(&ripples())), 4),
    ];
    let mut look = prop(square(), unlit(Color::WHITE));
    for (name, material, small_ratio) in cases {
        let [exact, small, fine] = [Compression::None, Compression::Small, Compression::Fine].map(|compression| {
            // An image that is on the device stays as it is, so each turn has a new one.
            look.set_all_materials(Some(&material().build().unwrap()));
            studio.offscreen.set_baker(&Baker::new().with_compression(compression));
            (studio.shoot(&look), studio.statistics().asset_upload_bytes)
        });
        let errors = [&small, &fine].map(|one| root_mean_square(&exact.0, &one.0));
        assert!(errors[0] > 0.0 && errors[0] < 3.0 && errors[1] < 1.5, "{name}: {errors:?}");
        // The first turn has uploaded the mesh. Mipmaps add a third, and whole blocks a little more.
        let most = |ratio: u64| u64::from(4 * SIDE * SIDE) * 7 / 5 / ratio;
        assert!(exact.1 > most(2) && small.1 < most(small_ratio) && fine.1 < most(4), "{name}: {} {}", small.1, fine.1);
    }
}

#[test]
fn a_device_without_the_block_formats_unpacks_a_baked_image() {
    let look = prop(square(), painted(&photograph(|_| 255)));
    let model = baked(&Model::new(look.skeleton(), look.parts().cloned().collect(), Vec::new()).unwrap());
    let [packed, unpacked] =
        [false, true].map(|is_plain| Studio::with([128, 128], 1, is_plain).shoot(&Look::new(&model)));
    assert!(covered(&packed) > 5000 && differing(&packed, &unpacked, 3) == 0);
}

#[test]
fn morphs_are_uploaded_when_one_is_first_used() {
    let vertices = ball().build().unwrap().positions().len();
    let lifted = |name: &str, height: f32| Morph::new(name, vec![Vec3::Y * height; vertices]);
    let many = (0..50).fold(ball(), |mesh, n| mesh.morph(lifted(&n.to_string(), 0.01 * n as f32)));
    let mut studio = Studio::new([64, 64]);
    let mut upload = |look: &Look| (studio.shoot(look), studio.statistics().asset_upload_bytes as usize);
    upload(&prop(square(), unlit(Color::WHITE)));
    let (plain, mut look) = (upload(&prop(ball(), unlit(Color::WHITE))), prop(many, unlit(Color::WHITE)));
    let (at_rest, one_morph) = (upload(&look), 16 * vertices);
    assert!(at_rest.1 < plain.1 + 5 * one_morph, "{} against {}", at_rest.1, plain.1);
    look.set_morph("49", Some(1.0)).unwrap();
    let morphed = upload(&look);
    assert!(differing(&morphed.0, &at_rest.0, 0) > 100);
    assert!((25 * one_morph..52 * one_morph).contains(&morphed.1), "{}", morphed.1);
}

#[test]
fn equal_assets_from_different_files_are_uploaded_once() {
    let mut studio = Studio::new([64, 64]);
    studio.shoot(&prop(ball(), unlit(Color::WHITE)));
    let mut file = samples::rigged();
    let texture = file.texture(&crate::support::gltf::pictures::ktx2([200, 200], &[[9, 9, 200, 255]], false));
    file.material(serde_json::json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}));
    let models = [(); 2].map(|()| Model::from_gltf(&file.glb()).unwrap());
    let [first, second] =
        models.each_ref().map(|model| (studio.render(&row(model)), studio.statistics().asset_upload_bytes));
    assert!(first.0 == second.0 && first.1 > 200_000 && second.1 < 2000, "{} and {}", first.1, second.1);
}
