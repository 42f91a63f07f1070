use throng::{
    AlphaMode, Color, Crowd, Fur, builtin,
    glam::{Affine3A, Vec3},
};

use crate::support::drawing::*;

/// A crowd that reaches from large triangles to impostors, with a wall across half of it.
fn walled() -> Crowd {
    let mut furred = builtin::look(9);
    furred.set_fur("Top", Some(&Fur::for_size(1.75))).unwrap();
    let mut crowd = walkers(400, |n| if n % 41 == 0 { furred.clone() } else { builtin::look(n as u64 % 8) });
    let wall = Affine3A::from_translation(Vec3::new(-4.0, 2.0, 1.0)) * Affine3A::from_scale(Vec3::splat(4.0));
    crowd.spawn(&prop(square(), unlit(Color::linear(0.2, 0.1, 0.1)).double_sided(true)), wall).unwrap();
    let pane = prop(square(), unlit(Color::WHITE.with_alpha(0.4)).alpha_mode(AlphaMode::Blended));
    (0..6).for_each(|n| {
        _ = crowd.spawn(&pane, Affine3A::from_translation(Vec3::new(n as f32 - 3.0, 1.0, -0.7 * n as f32))).unwrap()
    });
    crowd
}

#[test]
fn occlusion_changes_no_pixel_even_on_the_frame_after_a_cut() {
    check_occlusion(1, false, 0.0);
    check_occlusion(1, true, 2.0);
}

/// It fails on SwiftShader: see `docs/testing.md`.
#[test]
fn occlusion_changes_no_pixel_with_msaa() {
    check_occlusion(4, false, 1.0);
}

/// As a Mac has by default: MSAA and occlusion, with no 64-bit atomics and no draw count.
#[test]
fn occlusion_changes_no_pixel_with_msaa_and_only_the_required_features() {
    check_occlusion(4, true, 1.0);
}

fn check_occlusion(samples: u32, required_only: bool, start: f64) {
    let mut crowd = walled();
    crowd.set_time(start).unwrap();
    let [mut culled, mut whole] = [true, false].map(|culling| {
        let mut studio = Studio::with([200, 112], samples, required_only);
        studio.stage.lighting.sky_color = Color::linear(0.3, 0.3, 0.3);
        studio.set(|settings| settings.culling = culling);
        studio
    });
    let (front, behind) = (Vec3::new(0.0, 1.6, 5.0), Vec3::new(-5.0, 2.5, -9.0));
    let mut triangles = Vec::new();
    for (frame, eye) in [front, front, behind, behind, front].into_iter().enumerate() {
        crowd.set_time(crowd.time() + 0.2).unwrap();
        let [seen, expected] = [&mut culled, &mut whole].map(|studio| {
            studio.aim(eye, Vec3::new(0.0, 1.0, -3.0));
            studio.render(&crowd)
        });
        assert_eq!(differing(&seen, &expected, 0), 0, "frame {frame} with {samples} samples");
        assert!(frame % 2 == 0 || culled.statistics().occluded_meshes > 0, "frame {frame} with {samples} samples");
        triangles.push(culled.statistics().triangles);
    }
    assert!(triangles[1] < triangles[0] * 3 / 4, "{triangles:?}");
}

#[test]
fn culling_for_each_cascade_changes_no_shadow() {
    let (mut studio, crowd) = (Studio::new([200, 112]), walkers(400, |n| builtin::look(n as u64 % 8)));
    studio.aim(Vec3::new(2.0, 3.0, 3.0), Vec3::new(0.0, 0.5, -5.0));
    (studio.stage.backdrop, studio.stage.shadow_distance) = (throng::standalone::Backdrop::Outdoors, Some(40.0));
    for sun in [Vec3::new(1.0, -0.3, 0.2), Vec3::new(0.1, -0.5, 1.0)] {
        studio.stage.lighting.sun_direction = sun;
        let [(culled, few), (whole, all)] = [true, false].map(|culling| {
            studio.set(|settings| settings.culling = culling);
            (studio.render(&crowd), studio.statistics().triangles)
        });
        assert_eq!(differing(&culled, &whole, 0), 0);
        assert!(few < all * 2 / 5, "{few} of {all}");
    }
}
