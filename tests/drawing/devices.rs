//! What a renderer fits to its device must not show in the picture.

use throng::{AlphaMode, Color, Crowd, Mesh, Morph, builtin, glam::Vec3};

use crate::support::drawing::*;

/// From near enough for the hardware's triangles to far enough for impostors.
fn avenue(studio: &mut Studio) -> Crowd {
    studio.aim(Vec3::new(0.0, 2.5, 3.0), Vec3::new(0.0, 0.5, -6.0));
    walkers(400, |n| builtin::look(n as u64 % 4))
}

#[test]
fn the_shaders_for_a_gpu_change_no_pixel() {
    let [without, with] = [false, true].map(|is_used| {
        let mut studio = Studio::with_gpu_shaders([160, 90], 1, is_used);
        assert_eq!(studio.offscreen.renderer().capabilities().gpu_shaders, is_used);
        let crowd = avenue(&mut studio);
        let (picture, statistics) = (studio.render(&crowd), studio.statistics());
        assert!(statistics.impostors > 0 && statistics.skinned_vertices > 0);
        picture
    });
    assert!(covered(&with) > 2000 && differing(&without, &with, 0) == 0);
}

#[test]
fn the_size_of_small_triangles_does_not_show() {
    let mut studio = Studio::new([160, 90]);
    let crowd = avenue(&mut studio);
    let has_rasteriser = studio.offscreen.renderer().capabilities().atomics_64;
    let [hardware, others @ ..] = [0.0, 1.5, 24.0].map(|size| {
        studio.set(|settings| settings.small_triangle_size = Some(size));
        let picture = studio.render(&crowd);
        assert_eq!(studio.statistics().small_triangle_size, if has_rasteriser { size } else { 0.0 });
        picture
    });
    for picture in others {
        let wrong = differing(&hardware, &picture, 4);
        assert!(wrong < covered(&hardware) / 200, "{wrong} of {}", covered(&hardware));
    }
}

#[test]
fn a_heavy_scene_tries_other_sizes_unless_one_is_fixed() {
    let mut studio = Studio::new([96, 54]);
    studio.aim(Vec3::new(0.0, 14.0, 10.0), Vec3::new(0.0, 0.0, -4.0));
    studio.set(|settings| settings.lod_error = 0.0);
    let (crowd, has_rasteriser) =
        (walkers(64, |_| builtin::look(1)), studio.offscreen.renderer().capabilities().atomics_64);
    let first = studio.render(&crowd);
    let mut is_trial = |size| {
        studio.set(|settings| settings.small_triangle_size = size);
        assert!(differing(&first, &studio.render(&crowd), 4) < 4);
        studio.statistics().is_tuning
    };
    assert_eq!((0..18).filter(|_| is_trial(None)).count(), if has_rasteriser { 3 } else { 0 });
    assert!(!is_trial(Some(12.0)));
}

#[test]
fn a_few_of_many_morphs_move_the_vertices_that_are_theirs() {
    let offset = |morph: usize, vertex: usize| match (morph + vertex) % 3 {
        0 => Vec3::ZERO,
        _ => Vec3::new(morph as f32, vertex as f32, 1.0) / 100.0,
    };
    let morph = |number: usize| Morph::new(format!("m{number}"), (0..4).map(|vertex| offset(number, vertex)).collect());
    let mut look = prop((0..100).map(morph).fold(square(), |mesh, morph| mesh.morph(morph)), unlit(Color::WHITE));
    let weights = [(0, 0.5), (1, -1.0), (30, 2.0), (31, 0.25), (32, 1.0), (99, 0.75)];
    weights.iter().for_each(|&(number, weight)| look.set_morph(&format!("m{number}"), Some(weight)).unwrap());
    let (mut studio, (crowd, id)) = (Studio::new([16, 16]), alone(&look));
    for budget in [1 << 20, 0] {
        studio.set(|settings| settings.skinning_budget = budget);
        let posed = studio.offscreen.capture(&crowd, &studio.stage, id).unwrap().remove(0);
        for (vertex, (rest, found)) in posed.part.mesh().positions().iter().zip(&posed.positions).enumerate() {
            let moved: Vec3 = weights.iter().map(|&(number, weight)| offset(number, vertex) * weight).sum();
            assert!(found.distance(*rest + moved) < 1e-4, "{vertex}: {found}");
        }
    }
}

/// Two sheets, one on the other, whose triangles are shuffled: the vertex cache would have them in another order.
#[test]
fn a_blended_surface_keeps_the_order_of_its_file() {
    const SIDE: u32 = 9;
    let place = |n: u32| Vec3::new((n % SIDE) as f32 / 4.0 - 1.0, (n / SIDE % SIDE) as f32 / 4.0 - 1.0, 0.0);
    let quads = |sheet: u32| (0..64).map(move |n| n * 37 % 64).map(move |n| sheet * SIDE * SIDE + n / 8 * SIDE + n % 8);
    let mut studio = Studio::new([32, 32]);
    studio.set(|settings| settings.lod_error = 0.0);
    // Each sheet comes last on one side.
    let is_last = |sheet: u32, first: &u32| (place(*first).x < 0.0) == (sheet == 0);
    let turn = |last: bool| (0..2).flat_map(move |sheet| quads(sheet).filter(move |n| is_last(sheet, n) == last));
    let indices = turn(false).chain(turn(true)).flat_map(|n| [n, n + 1, n + SIDE + 1, n, n + SIDE + 1, n + SIDE]);
    let colors = [Color::hex(0xff0000), Color::hex(0x0000ff)];
    let mesh = Mesh::builder((0..2 * SIDE * SIDE).map(place).collect()).indices(indices.collect());
    let mesh = mesh.colors((0..2 * SIDE * SIDE).map(|n| colors[(n / (SIDE * SIDE)) as usize]).collect());
    let picture = studio.shoot(&prop(mesh, unlit(Color::WHITE).alpha_mode(AlphaMode::Blended)));
    for (side, color) in [-0.5, 0.5].into_iter().zip(colors) {
        assert_color(studio.at(&picture, Vec3::X * side), color);
    }
}
