//! Motion vectors, normals and ids, against rays cast on the CPU.

use throng::{
    AlphaMode, Camera, CharacterId, Color, Crowd, Playback, PosedPart, Target,
    ash::vk::{Format, SampleCountFlags},
    builtin,
    glam::{Affine3A, Mat4, Vec2, Vec3},
};

use crate::support::{
    drawing::{alone, prop, square, unlit},
    harness::{
        Bench, PLAIN, SIDE,
        canvas::{Canvas, Setup},
        front,
        host::Host,
        image::DEPTH_FORMAT,
        with_host,
    },
};

const MOTION: Format = Format::R32G32_SFLOAT;
const NORMAL: Format = Format::R16G16B16A16_SFLOAT;
const IDS: Format = Format::R32G32_UINT;
const ALL: Setup = Setup { colors: &[Format::R8G8B8A8_SRGB, MOTION, NORMAL, IDS], ..PLAIN };

fn all_outputs() -> Target {
    Target::color(Format::R8G8B8A8_SRGB, DEPTH_FORMAT).motion_vectors(MOTION).normals(NORMAL).ids()
}

pub fn bench_of<'a>(host: &'a Host, setup: Setup, target: Target) -> Bench<'a> {
    let mut bench = Bench::new(host, PLAIN);
    bench.canvas = Canvas::new(host, setup).unwrap();
    let mut target = target.reversed_depth().samples(setup.samples);
    if let Some(pass) = bench.canvas.render_pass() {
        // SAFETY: callers give the canvas's attachments, and the view goes with the bench.
        target = unsafe { target.render_pass(pass, 0) };
    }
    bench.renderer.set_target(bench.view, &target).unwrap();
    bench
}

/// A character's parts in the world.
fn placed(crowd: &Crowd, id: CharacterId) -> Vec<PosedPart> {
    let (mut parts, place) = (crowd.posed_parts(id).unwrap(), crowd.transform(id).unwrap());
    parts.iter_mut().flat_map(|part| &mut part.positions).for_each(|point| *point = place.transform_point3(*point));
    parts
}

fn pixel_of(camera: &Camera, point: Vec3) -> Vec2 {
    let clip_from_world = camera.clip_from_view() * Mat4::from(camera.world_from_view().inverse());
    (clip_from_world.project_point3(point).truncate() + 1.0) * SIDE as f32 / 2.0
}

/// The nearest triangle under a place in the picture: its part, its corners and their weights.
fn cast(parts: &[PosedPart], camera: &Camera, place: Vec2) -> Option<(usize, [usize; 3], Vec3)> {
    let world_from_clip = Mat4::from(camera.world_from_view()) * camera.clip_from_view().inverse();
    let eye = Vec3::from(camera.world_from_view().translation);
    let ray = world_from_clip.project_point3((place * 2.0 / SIDE as f32 - 1.0).extend(0.001)) - eye;
    let triangles = parts
        .iter()
        .enumerate()
        .flat_map(|(number, one)| one.part.indices().as_chunks().0.iter().map(move |corners| (number, corners)));
    let hit = |(number, corners): (usize, &[u32; 3])| {
        let corners = corners.map(|index| index as usize);
        let [a, b, c] = corners.map(|index| parts[number].positions[index] - eye);
        let volumes = Vec3::new(ray.dot(b.cross(c)), ray.dot(c.cross(a)), ray.dot(a.cross(b)));
        let weights = volumes / volumes.element_sum();
        (weights.min_element() >= 0.0)
            .then(|| ((a * weights.x + b * weights.y + c * weights.z).length(), (number, corners, weights)))
    };
    triangles.filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit)
}

#[test]
fn outputs_agree_with_the_cpu_for_large_triangles_small_ones_and_impostors() {
    // The allowed error, the characters out of sight, and how near the motion must be, in pixels.
    let tiers = [("large", 0.0, 0, 0.02), ("small", 0.0, 8, 0.02), ("impostors", 8.0, 8, 0.7)];
    with_host(|host| {
        let (mut bench, run) = (bench_of(host, ALL, all_outputs()), builtin::person().clip("run").unwrap().clone());
        for ((tier, error, others, tolerance), is_host_pose) in
            tiers.into_iter().flat_map(|tier| [(tier, false), (tier, true)])
        {
            let mut settings = bench.renderer.settings();
            (settings.lod_error, settings.compute_raster) = (error, others > 0);
            bench.renderer.set_settings(settings).unwrap();
            let (mut crowd, look) = (Crowd::new(), builtin::look(3));
            (0..others).for_each(|_| _ = crowd.spawn(&look, Affine3A::from_translation(Vec3::Y * 99.0)).unwrap());
            let id = crowd.spawn(&look, Affine3A::IDENTITY).unwrap();
            crowd.play(id, &run).unwrap();
            let [(before, earlier), (now, camera)] = [0.0, 1.0].map(|step: f32| {
                crowd.set_time(f64::from(0.2 + 0.07 * step)).unwrap();
                crowd
                    .set_transform(
                        id,
                        Affine3A::from_rotation_y(0.9 + 0.2 * step) * Affine3A::from_translation(Vec3::X * 0.1 * step),
                    )
                    .unwrap();
                if is_host_pose {
                    crowd.play(id, Playback::pose(run.pose_at(0.2 + 0.07 * step))).unwrap();
                }
                // A long lens, since nothing close to the eye is an impostor.
                let placed_at =
                    Camera::look_at(Vec3::new(0.9 * step, 1.8, 8.0), Vec3::new(0.0, 0.9 + 0.1 * step, 0.0), [SIDE; 2]);
                let lens = throng::glam::camera::rh::proj::vulkan::perspective_infinite_reverse(0.26, 1.0, 0.1);
                let camera = Camera::new(placed_at.world_from_view(), lens, [SIDE; 2]);
                bench.picture(&crowd, camera.with_jitter(Vec2::new(0.8, -0.6) * step - Vec2::new(0.4, -0.3)));
                (placed(&crowd, id), camera)
            });
            assert_eq!(bench.renderer.statistics().unwrap().impostors, u64::from(tier == "impostors"));
            let [motion, normals, ids] = [1, 2, 3].map(|index| bench.color(index));
            let (mut checked, mut agreed, mut travelled) = (0, 0, 0.0);
            for (x, y) in ids.places().filter(|&(x, y)| ids.at(x, y).x > 0.0) {
                assert_eq!(crowd.id_at(ids.at(x, y).x as usize - 1), Some(id));
                let place = Vec2::new(x as f32, y as f32) + 0.5 - Vec2::new(0.4, -0.3);
                checked += 1;
                let Some((part, corners, weights)) = cast(&now, &camera, place) else { continue };
                let [[a, b, c], [d, e, f]] =
                    [&before, &now].map(|parts| corners.map(|index| parts[part].positions[index]));
                let expected = pixel_of(&earlier, a * weights.x + b * weights.y + c * weights.z) - place;
                let (drawn, normal) = (motion.rgb(x, y).truncate() * SIDE as f32, normals.rgb(x, y));
                assert!((normal.length() - 1.0).abs() < 0.01);
                let faces_right = normal.dot((e - d).cross(f - d).normalize()) > 0.6;
                agreed +=
                    usize::from(drawn.distance(expected) < tolerance && ids.at(x, y).y == part as f32 && faces_right);
                travelled += expected.length();
            }
            let share = if tier == "impostors" { 0.7 } else { 0.96 };
            assert!(checked > 300 && travelled > 2.0 * checked as f32, "{checked}, {travelled}");
            assert!(agreed as f32 > share * checked as f32, "{tier}, {is_host_pose}: {agreed} of {checked}");
        }
    });
}

#[test]
fn motion_is_zero_at_first_after_a_cut_for_a_newcomer_and_under_jitter_alone() {
    with_host(|host| {
        let (mut bench, look) = (bench_of(host, ALL, all_outputs()), prop(square(), unlit(Color::WHITE)));
        let (mut crowd, id) = alone(&look);
        let mut motion = |crowd: &Crowd, camera: Camera| {
            bench.picture(crowd, camera);
            assert!(bench.color(3).at(32, 32).x > 0.0);
            bench.color(1).rgb(32, 32).truncate() * SIDE as f32
        };
        let aside = Camera::look_at(Vec3::new(0.2, 0.0, 3.0), Vec3::X * 0.2, [SIDE; 2]);
        assert_eq!(motion(&crowd, front()), Vec2::ZERO);
        assert!(motion(&crowd, front().with_jitter(Vec2::splat(0.5))).length() < 1e-3);
        assert!(motion(&crowd, aside).distance(pixel_of(&front(), Vec3::X * 0.2) - 32.0) < 0.01);
        assert_eq!(motion(&crowd, front().after_cut()), Vec2::ZERO);
        crowd.despawn(id).unwrap();
        let id = crowd.spawn(&look, Affine3A::from_translation(Vec3::Y * 0.3)).unwrap();
        assert!(motion(&crowd, front()).length() < 1e-3);
        crowd.set_transform(id, Affine3A::IDENTITY).unwrap();
        assert!(motion(&crowd, front()).y < -5.0);
        assert!(motion(&crowd, front()).length() < 1e-3);
    });
}

#[test]
fn outputs_go_in_any_order_and_with_any_kind_of_pass() {
    const NO_COLOR: Setup = Setup { colors: &[IDS, Format::R8G8B8A8_UNORM, NORMAL], ..PLAIN };
    with_host(|host| {
        let (mut crowd, _) = alone(&prop(square(), unlit(Color::WHITE)));
        let pane = prop(square(), unlit(Color::BLACK.with_alpha(0.5)).alpha_mode(AlphaMode::Blended));
        crowd
            .spawn(&pane, Affine3A::from_translation(Vec3::new(1.1, 0.0, 0.2)) * Affine3A::from_rotation_y(0.1))
            .unwrap();
        for setup in [ALL, Setup { classic_pass: true, ..ALL }] {
            let mut bench = bench_of(host, setup, all_outputs());
            let (color, normals, ids) = (bench.picture(&crowd, front()), bench.color(2), bench.color(3));
            assert!(color.at(20, 32).x == 1.0 && (color.at(44, 32).x - 0.5).abs() < 0.01);
            // What is blended can be picked, and leaves the normal of what is behind it.
            assert_eq!([20, 44].map(|x| (ids.at(x, 32).x, normals.rgb(x, 32))), [(1.0, Vec3::Z), (2.0, Vec3::Z)]);
        }
        // Not every device can multisample integers, so these are the floats alone.
        let setup = Setup { colors: &ALL.colors[..3], samples: SampleCountFlags::TYPE_4, ..PLAIN };
        let floats = Target::color(ALL.colors[0], DEPTH_FORMAT).motion_vectors(MOTION).normals(NORMAL);
        let mut bench = bench_of(host, setup, floats);
        bench.picture(&crowd, Camera::look_at(Vec3::new(0.2, 0.0, 3.0), Vec3::X * 0.2, [SIDE; 2]));
        assert!((bench.picture(&crowd, front()).at(44, 32).x - 0.5).abs() < 0.01);
        let (moved, expected) =
            (bench.color(1).at(20, 32).x * SIDE as f32, pixel_of(&front(), Vec3::NEG_X * 0.2).x - 32.0);
        assert!((moved - expected).abs() < 0.01 && bench.color(2).rgb(44, 32) == Vec3::Z, "{moved}, {expected}");

        let target = Target::depth_only(DEPTH_FORMAT).ids().attachment(NO_COLOR.colors[1]).normals(NORMAL);
        let mut bench = bench_of(host, NO_COLOR, target);
        assert_eq!(bench.picture(&crowd, front()).at(44, 32).x, 1.0);
        assert_eq!((bench.color(1).covered(), bench.color(2).rgb(44, 32)), (0, Vec3::Z));

        for bad in
            [all_outputs().ids(), Target::shadow(DEPTH_FORMAT).ids(), Target::depth_only(DEPTH_FORMAT).normals(IDS)]
        {
            assert!(bench.renderer.add_view(&bad).is_err());
        }
    });
}
