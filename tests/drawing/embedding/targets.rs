//! The kinds of target and camera.

use std::cell::RefCell;

use throng::{
    Camera, Crowd, Phase,
    ash::vk::{self, AttachmentLoadOp as Load, SampleCountFlags as Samples},
    builtin,
    glam::{Affine3A, Mat4, Vec2, Vec3, Vec3Swizzles, camera::rh::proj::vulkan},
};

use super::flag;
use crate::support::{
    drawing::walkers,
    harness::{
        Bench, PLAIN, SIDE,
        allocator::AllocatorKind,
        canvas::{Canvas, Setup},
        front,
        host::Host,
        image::{Use, area, depth_value},
        with_each_allocator, with_host,
    },
};

const FORMATS: [&[vk::Format]; 3] =
    [&[vk::Format::R8G8B8A8_SRGB], &[vk::Format::R8G8B8A8_UNORM], &[vk::Format::R16G16B16A16_SFLOAT]];

/// Fills the left half with blue at one depth, which needs no pipeline.
///
/// # Safety
/// `commands` is inside a pass over a canvas of the usual size.
unsafe fn wall(host: &Host, commands: vk::CommandBuffer, depth: f32) {
    let blue = vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 1.0, 1.0] } };
    let fills = [(vk::ImageAspectFlags::COLOR, blue), (vk::ImageAspectFlags::DEPTH, depth_value(depth))]
        .map(|(aspect_mask, clear_value)| vk::ClearAttachment { aspect_mask, color_attachment: 0, clear_value });
    let left = vk::ClearRect { rect: area([SIDE / 2, SIDE]), base_array_layer: 0, layer_count: 1 };
    // SAFETY: the caller's promise is the call's.
    unsafe { host.device.cmd_clear_attachments(commands, &fills, &[left]) };
}

#[test]
fn every_pair_of_target_options_draws_the_same_scene_against_the_hosts_wall() {
    // Rows of an orthogonal array: any two of these three columns hold every pair of three values.
    let triples = (0..9).map(|row| [row / 3, row % 3, (row / 3 + row) % 3]);
    let cases: Vec<_> = triples.flat_map(|triple| [0b000, 0b011, 0b101, 0b110].map(|bits| (triple, bits))).collect();
    // The allocators share out the cases.
    let shares = RefCell::new(cases.chunks(cases.len().div_ceil(AllocatorKind::ALL.len())));
    with_each_allocator(|host| {
        let (crowd, mut bench) = (flag(), Bench::new(host, PLAIN));
        for &([format, depth, flip], bits) in shares.borrow_mut().next().unwrap() {
            let (classic_pass, is_multisampled, is_orthographic) = (bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            let setup = Setup {
                colors: FORMATS[format],
                samples: if is_multisampled { Samples::TYPE_4 } else { Samples::TYPE_1 },
                reversed_depth: depth == 1,
                classic_pass,
                ..PLAIN
            };
            bench.swap_canvas(Canvas::new(host, setup).unwrap());
            let (near, far) = if depth == 1 { (10.0, 0.5) } else { (0.5, 10.0) };
            let projection = match (is_orthographic, depth) {
                (true, _) => vulkan::orthographic(-1.3, 1.3, -1.3, 1.3, near, far),
                (_, 0) => vulkan::perspective(0.8, 1.0, near, far),
                (_, 1) => vulkan::perspective_infinite_reverse(0.8, 1.0, 0.5),
                _ => vulkan::perspective_infinite(0.8, 1.0, 0.5),
            };
            // Y is flipped in the matrix, or in the viewport, or nowhere, which turns the picture upside down.
            let projection = Mat4::from_scale(Vec3::new(1.0, if flip == 0 { 1.0 } else { -1.0 }, 1.0)) * projection;
            let mut camera = Camera::new(Affine3A::from_translation(Vec3::Z * 3.0), projection, [SIDE; 2]);
            if flip == 1 {
                camera = camera.with_viewport(camera.viewport().y(SIDE as f32).height(-(SIDE as f32)));
            }
            let (top, bottom) = if flip == 2 { (48, 16) } else { (16, 48) };
            for (wall_distance, left) in [(2.0, Vec3::Z), (4.0, Vec3::X)] {
                let commands = bench.prepare(&crowd, &[(bench.view, camera)], |frame| frame).unwrap();
                // SAFETY: both are inside the pass, in the frame just prepared.
                unsafe {
                    bench.canvas.pass(commands, Load::CLEAR, || {
                        wall(host, commands, projection.project_point3(Vec3::NEG_Z * wall_distance).z);
                        bench.draw(commands, bench.view);
                    });
                }
                bench.finish();
                let picture = bench.color(0);
                let seen = [picture.rgb(48, top), picture.rgb(48, bottom), picture.rgb(16, bottom)];
                let is_right =
                    seen.iter().zip([Vec3::Y * 0.5, Vec3::X, left]).all(|(seen, wanted)| seen.distance(wanted) < 0.02);
                assert!(is_right, "{seen:?} for {setup:?}, depth {depth}, flip {flip}, orthographic {is_orthographic}");
            }
        }
    });
}

#[test]
fn a_change_of_target_uploads_no_asset() {
    with_host(|host| {
        let (mut crowd, mut bench) = (flag(), Bench::new(host, PLAIN));
        crowd.spawn(&builtin::look(1), Affine3A::from_translation(Vec3::new(0.5, -1.0, 0.3))).unwrap();
        let first = bench.picture(&crowd, front());
        assert!(bench.renderer.statistics().unwrap().asset_upload_bytes > 0);
        for setup in [
            Setup { size: [SIDE * 2; 2], ..PLAIN },
            Setup { colors: FORMATS[2], samples: Samples::TYPE_4, classic_pass: true, ..PLAIN },
            Setup { colors: &[], ..PLAIN },
            PLAIN,
        ] {
            bench.swap_canvas(Canvas::new(host, setup).unwrap());
            bench.record(&crowd, &[(bench.view, front())]).unwrap();
            bench.finish();
            let statistics = bench.renderer.statistics().unwrap();
            assert_eq!((statistics.visible, statistics.asset_upload_bytes), (2, 0), "{setup:?}");
        }
        assert!(bench.color(0) == first);
    });
}

#[test]
fn a_host_may_end_its_pass_to_read_the_depth_and_then_go_on() {
    with_host(|host| {
        for setup in [PLAIN, Setup { samples: Samples::TYPE_4, classic_pass: true, ..PLAIN }] {
            let (crowd, mut bench) = (flag(), Bench::new(host, setup));
            let views = [(bench.view, front())];
            let commands = bench.prepare(&crowd, &views, |frame| frame).unwrap();
            // SAFETY: each draw is inside a pass, and the barrier is between the two.
            unsafe {
                bench.canvas.pass(commands, Load::CLEAR, || wall(host, commands, 0.5));
                bench.canvas.depth.begin_use(commands, Use::sampled(vk::PipelineStageFlags2::COMPUTE_SHADER));
                bench
                    .canvas
                    .pass(commands, Load::LOAD, || bench.renderer.draw(commands, bench.view, Phase::Opaque))
                    .unwrap();
            }
            bench.finish();
            let picture = bench.color(0);
            assert_eq!([picture.rgb(16, 48), picture.rgb(48, 48)], [Vec3::Z, Vec3::X]);
        }
    });
}

/// Every posed triangle, in pixels and depth.
fn project(crowd: &Crowd, camera: &Camera) -> Vec<[Vec3; 3]> {
    let half = Vec3::new(camera.viewport().width / 2.0, camera.viewport().height / 2.0, 1.0);
    let mut triangles = Vec::new();
    for id in crowd.ids() {
        let view_from_model = camera.world_from_view().inverse() * crowd.transform(id).unwrap();
        let clip_from_model = camera.clip_from_view() * Mat4::from(view_from_model);
        for posed in crowd.posed_parts(id).unwrap() {
            let place =
                |index: u32| clip_from_model.project_point3(posed.positions[index as usize]) * half + half.with_z(0.0);
            triangles.extend(posed.part.indices().as_chunks().0.iter().map(|corners| corners.map(place)));
        }
    }
    triangles
}

/// The depth of each front face over a point.
fn depths_at(triangles: &[[Vec3; 3]], point: Vec2) -> impl Iterator<Item = f32> {
    triangles.iter().filter_map(move |corners| {
        let [a, b, c] = corners.map(|corner| corner.xy() - point);
        let weights = Vec3::new(c.perp_dot(b), a.perp_dot(c), b.perp_dot(a));
        let depths = Vec3::from_array(corners.map(|corner| corner.z));
        (weights.min_element() > 0.0).then(|| weights.dot(depths) / weights.element_sum())
    })
}

#[test]
fn a_depth_only_view_holds_the_depth_that_the_cpu_projects() {
    let mut crowd = walkers(4, |n| builtin::look(n as u64));
    crowd.set_time(0.4).unwrap();
    let world_from_view =
        Camera::look_at(Vec3::new(0.3, 1.6, 3.6), Vec3::new(-0.7, 0.9, -0.5), [SIDE; 2]).world_from_view();
    with_host(|host| {
        // SAFETY: the device is the instance's own.
        let limits = unsafe { host.instance.raw.get_physical_device_properties(host.physical) }.limits;
        // Corners are snapped to a grid, of 8 bits in compute, so a pixel may hold the depth from half a step away.
        let snap = 0.5 / (1 << limits.sub_pixel_precision_bits.min(8)) as f32;
        for (projection, reversed_depth) in [
            (vulkan::perspective(0.8, 1.0, 1.0, 10.0), false),
            (vulkan::perspective_infinite_reverse(0.8, 1.0, 1.0), true),
            (vulkan::orthographic(-1.5, 1.5, -1.5, 1.5, 0.0, 10.0), false),
        ] {
            let camera = Camera::new(world_from_view, projection, [SIDE; 2]);
            let mut bench = Bench::new(host, Setup { colors: &[], reversed_depth, ..PLAIN });
            let (far, nearer): (_, fn(f32, f32) -> f32) =
                if reversed_depth { (0.0, f32::max) } else { (1.0, f32::min) };
            let triangles = project(&crowd, &camera);
            let mut rows = vec![Vec::new(); SIDE as usize];
            for corners in triangles {
                let heights = Vec3::from_array(corners.map(|corner| corner.y));
                let spanned =
                    rows.iter_mut().take(heights.max_element() as usize + 1).skip(heights.min_element() as usize);
                spanned.for_each(|row| row.push(corners));
            }
            let depth_at = |point: Vec2| depths_at(&rows[point.y as usize], point).fold(far, nearer);
            let is_right = |point: Vec2, depth: f32| {
                let around =
                    (0..25).map(|n| depth_at(point + (Vec2::new((n % 5) as f32, (n / 5) as f32) / 2.0 - 1.0) * snap));
                let (least, most) = around.fold((1.0, 0.0), |(least, most), one| (one.min(least), one.max(most)));
                (least - 2e-4..=most + 2e-4).contains(&depth)
            };
            for compute_raster in [false, true] {
                let mut settings = bench.renderer.settings();
                (settings.lod_error, settings.compute_raster) = (0.0, compute_raster);
                bench.renderer.set_settings(settings).unwrap();
                bench.record(&crowd, &[(bench.view, camera)]).unwrap();
                bench.finish();
                let depth = bench.depth();
                let drawn: Vec<_> =
                    depth.places().map(|(x, y)| (Vec2::new(x as f32, y as f32) + 0.5, depth.at(x, y).x)).collect();
                let unlike = drawn.iter().filter(|&&(point, depth)| (depth - depth_at(point)).abs() > 2e-4);
                let wrong: Vec<_> = unlike.filter(|&&(point, depth)| !is_right(point, depth)).collect();
                let covered = drawn.iter().filter(|(_, depth)| *depth != far).count();
                assert!(covered > 400 && wrong.is_empty(), "{wrong:?} of {covered} with {projection}, {settings:?}");
            }
        }
    });
}

#[test]
fn a_stencil_needs_a_format_that_has_one() {
    with_host(|host| {
        let mut renderer = Bench::new(host, PLAIN).renderer;
        let mut add = |depth| renderer.add_view(&throng::Target::color(PLAIN.colors[0], depth).stencil());
        // Every device has one of these.
        assert!(add(vk::Format::D32_SFLOAT_S8_UINT).or_else(|_| add(vk::Format::D24_UNORM_S8_UINT)).is_ok());
        assert!(add(vk::Format::D32_SFLOAT).unwrap_err().to_string().contains("no stencil"));
    });
}
