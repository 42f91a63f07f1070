//! Point and spot lights.

use throng::{Color, Lighting, LocalLight, Material, ash::vk, glam::Vec3};

use crate::support::{
    drawing::{alone, prop, square},
    harness::{Bench, PLAIN, SIDE, canvas::Setup, front, with_host},
};

#[test]
fn local_lights_fall_off_with_distance_range_and_angle() {
    with_host(|host| {
        let mut bench = Bench::new(host, Setup { colors: &[vk::Format::R16G16B16A16_SFLOAT], ..PLAIN });
        let (crowd, mut night) = (alone(&prop(square(), Material::builder("").roughness(1.0))).0, Lighting::default());
        (night.sun_color, night.sky_color, night.ground_color, night.tone_mapping) =
            (Color::BLACK, Color::BLACK, Color::BLACK, false);
        let mut picture = |lights: &[LocalLight]| {
            let views = [(bench.view, front())];
            let commands = bench.prepare(&crowd, &views, |frame| frame.lighting(night).local_lights(lights))?;
            // SAFETY: the draws are inside the pass, in the frame just prepared.
            unsafe { bench.canvas.pass(commands, vk::AttachmentLoadOp::CLEAR, || bench.draw(commands, bench.view)) };
            bench.finish();
            Ok::<_, throng::Error>(bench.color(0))
        };
        let (above, green) = (Vec3::Z * 0.5, Color::linear(0.0, 0.5, 0.0));
        let red = LocalLight::point(above, Color::linear(0.25, 0.0, 0.0), 0.9);
        let lit = picture(&[red, LocalLight::point(above, green, f32::INFINITY).spot(Vec3::NEG_Z, 0.3, 0.8)]).unwrap();
        for x in SIDE / 2..SIDE - 8 {
            let per_pixel = 3.0 * 22.5f32.to_radians().tan() / 32.0;
            let way = above - Vec3::new(x as f32 - 31.5, 0.5, 0.0) * per_pixel;
            let (matt, cosine) = (0.97 * way.normalize().z / way.length_squared(), way.normalize().z);
            let cone = ((cosine - 0.8f32.cos()) / (0.3f32.cos() - 0.8f32.cos())).clamp(0.0, 1.0);
            let expected =
                Vec3::new(0.25 * (1.0 - (way.length() / 0.9).powi(4)).max(0.0), 0.5 * cone * cone, 0.0) * matt;
            assert!(
                lit.rgb(x, 32).distance(expected) <= 0.02 * expected.length() + 1e-3,
                "{} and {expected}",
                lit.rgb(x, 32)
            );
        }
        let bad = [
            LocalLight::point(Vec3::NAN, green, 1.0),
            LocalLight::point(above, green, 0.0),
            red.spot(Vec3::X, 1.0, 0.5),
        ];
        assert!(
            bad.iter().all(|light| picture(&[red, *light]).is_err_and(|error| error.to_string().contains("light 1")))
        );
        assert!(picture(&[red; 65]).is_err() && picture(&[red; 64]).is_ok());
    });
}
