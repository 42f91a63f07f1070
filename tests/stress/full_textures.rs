//! Filling the texture array.

use throng::{
    CharacterId, Color, Crowd, Filter, Image, Material, Sampler, Texture, TextureSlot, Wrap,
    ash::vk,
    glam::{Affine3A, Vec3},
};

use crate::support::{
    drawing::*,
    harness::{Bench, PLAIN, canvas::Canvas, front, with_host},
};

const MAX_TEXTURES: usize = 16_384;

/// Each image takes a place in the array. Between them they have every kind of sampler.
fn distinct_textures(mut new_image: impl FnMut() -> Image) -> impl Iterator<Item = Texture> {
    let (filters, wraps) = ([Filter::Nearest, Filter::Linear], [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp]);
    (0..).map(move |n: usize| {
        let mut sampler = Sampler::default();
        (sampler.magnify, sampler.minify, sampler.mipmap) =
            (filters[n % 2], filters[n / 2 % 2], filters.get(n / 4 % 3).copied());
        sampler.wrap = [wraps[n / 12 % 3], wraps[n / 36 % 3]];
        Texture::new(&new_image()).with_sampler(sampler)
    })
}

/// Fills the array with characters behind the camera.
fn hoard(crowd: &mut Crowd, new_image: impl FnMut() -> Image) -> Vec<CharacterId> {
    use TextureSlot::{BaseColor, Emissive, MetallicRoughness, Occlusion};
    let slots = [BaseColor, Emissive, MetallicRoughness, Occlusion];
    let (mut look, mut textures) = (prop(square(), unlit(Color::WHITE)), distinct_textures(new_image));
    let spawn = |_| {
        let paint = slots.iter().fold(Material::builder(""), |paint, &slot| paint.texture(slot, textures.next()));
        look.set_all_materials(Some(&paint.build().unwrap()));
        crowd.spawn(&look, Affine3A::from_translation(Vec3::Z * 100.0)).unwrap()
    };
    (0..MAX_TEXTURES / slots.len()).map(spawn).collect()
}

/// Adds a green square with one texture too many, and despawns what `choose` picks from it and the hoard. Returns the
/// colour in the middle of the picture.
fn overflow_then_despawn(choose: impl FnOnce(CharacterId, Vec<CharacterId>) -> Vec<CharacterId>) -> Vec3 {
    with_host(|host| {
        let canvas = Canvas::new(host, PLAIN).unwrap();
        let (mut crowd, mut bench) = (Crowd::new(), Bench::new(host, PLAIN));
        let (view, layout) = (canvas.output(0).view, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        // SAFETY: no frame draws these. They are borrowed since so many images would be slow to make.
        let hoard = hoard(&mut crowd, || unsafe { bench.renderer.borrow_image(view, layout, PLAIN.size) });
        let views = [(bench.view, front())];
        assert_eq!(bench.picture(&crowd, front()).covered(), 0);

        let green = unlit(Color::WHITE).texture(TextureSlot::BaseColor, Texture::new(&image(1, &[[0, 255, 0, 255]])));
        let extra = crowd.spawn(&prop(square(), green), Affine3A::IDENTITY).unwrap();
        let error = bench.record(&crowd, &views).unwrap_err().to_string();
        assert!(error.contains("textures") && error.contains("at once"), "{error}");

        choose(extra, hoard).into_iter().for_each(|id| crowd.despawn(id).unwrap());
        // A place is free only a few frames after its texture is dropped.
        assert!(
            (0..20).any(|_| bench.record(&crowd, &views).is_ok()),
            "frames are still refused, though there is room"
        );
        bench.finish();
        bench.color(0).rgb(32, 32)
    })
}

#[test]
fn a_texture_too_many_is_refused_until_it_is_dropped() {
    assert_eq!(overflow_then_despawn(|extra, _| vec![extra]), Vec3::ZERO);
}

#[test]
fn a_texture_too_many_is_drawn_once_others_are_dropped() {
    assert_eq!(overflow_then_despawn(|_, hoard| hoard), Vec3::Y);
}
