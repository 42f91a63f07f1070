//! The images, transforms and depth that a host lends.

use throng::{
    Camera, Color, DepthBuffer, Phase, Texture, TextureSlot,
    ash::vk::{self, AttachmentLoadOp as Load},
    builtin,
    glam::{Affine3A, Mat4, Vec3},
    gpu::MemoryLocation,
};

use super::flag;
use crate::support::{
    drawing::{alone, prop, square, unlit, walkers},
    harness::{
        Bench, PLAIN, SIDE,
        canvas::Setup,
        front,
        image::{Use, area, depth_value},
        objects::Objects,
        with_host,
    },
};

#[test]
fn a_material_shows_a_hosts_image_as_it_changes() {
    with_host(|host| {
        let (mut screen, mut bench) = (Bench::new(host, PLAIN), Bench::new(host, PLAIN));
        let sampled = Use::sampled(vk::PipelineStageFlags2::FRAGMENT_SHADER | vk::PipelineStageFlags2::COMPUTE_SHADER);
        // SAFETY: `screen` outlives `bench`, and its image is moved to that layout before each frame that draws it.
        let image = unsafe { bench.renderer.borrow_image(screen.canvas.output(0).view, sampled.2, PLAIN.size) };
        let crowd = alone(&prop(square(), unlit(Color::WHITE).texture(TextureSlot::BaseColor, Texture::new(&image)))).0;
        let blue = alone(&prop(square(), unlit(Color::linear(0.0, 0.0, 1.0)))).0;
        for (shown, expected) in [(flag(), [Vec3::Y * 0.5, Vec3::X]), (blue, [Vec3::Z; 2])] {
            screen.record(&shown, &[(screen.view, front())]).unwrap();
            screen.finish();
            let views = [(bench.view, front())];
            let commands = bench.prepare(&crowd, &views, |frame| frame).unwrap();
            // SAFETY: the barrier is outside the pass, and the draws are inside it.
            unsafe {
                screen.canvas.output(0).begin_use(commands, sampled);
                bench.canvas.pass(commands, Load::CLEAR, || bench.draw(commands, bench.view));
            }
            bench.finish();
            let picture = bench.color(0);
            assert!([22, 42].into_iter().zip(expected).all(|(y, color)| picture.rgb(32, y).distance(color) < 0.02));
        }
        assert!(bench.renderer.memory().iter().all(|(purpose, _)| *purpose != "textures"));
    });
}

#[test]
fn transforms_from_a_hosts_buffer_place_the_crowd_and_bad_ones_do_no_harm() {
    with_host(|host| {
        let (mut bench, mut objects) = (Bench::new(host, PLAIN), Objects::new(host));
        let camera = Camera::look_at(Vec3::new(0.0, 3.0, 4.0), Vec3::NEG_Z * 2.0, [SIDE; 2]);
        let [still, mut moved] = [(); 2].map(|()| walkers(16, |n| builtin::look(n as u64 % 2)));
        let mut rows = Vec::new();
        for (n, id) in moved.ids().enumerate().collect::<Vec<_>>() {
            let turn = Affine3A::from_rotation_y(n as f32)
                * Affine3A::from_scale(Vec3::new(if n == 5 { -1.0 } else { 1.0 }, 1.2, 1.0));
            moved.set_transform(id, moved.transform(id).unwrap() * turn).unwrap();
            rows.extend(&Mat4::from(moved.transform(id).unwrap()).transpose().to_cols_array()[..12]);
        }
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        let (buffer, bytes) = objects.mapped_buffer(4 * rows.len(), usage, MemoryLocation::Upload).unwrap();
        let expected = Bench::new(host, PLAIN).picture(&moved, camera);
        let mut picture = |rows: &[f32], count| {
            let views = [(bench.view, camera)];
            // SAFETY: the buffer holds 16 transforms, no frame is in flight while it is written, and submitting makes
            // host writes visible.
            unsafe {
                bytes.cast::<f32>().as_ptr().copy_from(rows.as_ptr(), rows.len());
                let address =
                    host.device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer));
                let commands = bench.prepare(&still, &views, |frame| frame.transforms(address, count))?;
                bench.canvas.pass(commands, Load::CLEAR, || bench.draw(commands, bench.view));
            }
            bench.finish();
            Ok::<_, throng::Error>(bench.color(0))
        };
        assert!(picture(&rows, 15).is_err());
        for odd in [f32::NAN, f32::INFINITY, 1e38, 0.0] {
            let spoiled: Vec<f32> =
                rows.iter().enumerate().map(|(n, &value)| if n % 13 == 0 { odd } else { value }).collect();
            picture(&spoiled, 16).unwrap();
        }
        assert!(expected.covered() > 300 && picture(&rows, 16).unwrap() == expected);
    });
}

#[test]
fn a_hosts_own_depth_hides_characters_under_either_convention() {
    let crowd = walkers(36, |n| builtin::look(n as u64 % 2));
    with_host(|host| {
        for (reversed_depth, classic_pass) in [(true, false), (false, true)] {
            let mut bench = Bench::new(host, Setup { reversed_depth, classic_pass, ..PLAIN });
            // The saving is counted in triangles.
            let mut settings = bench.renderer.settings();
            settings.impostors = false;
            bench.renderer.set_settings(settings).unwrap();
            let placed = Camera::look_at(Vec3::new(0.0, 3.0, 4.0), Vec3::NEG_Z * 2.0, [SIDE; 2]).world_from_view();
            let [near, far] = if reversed_depth { [100.0, 0.1] } else { [0.1, 100.0] };
            let projection = throng::glam::camera::rh::proj::vulkan::perspective(0.8, 1.0, near, far);
            let (views, sampled) = (
                [(bench.view, Camera::new(placed, projection, [SIDE; 2]))],
                Use::sampled(vk::PipelineStageFlags2::COMPUTE_SHADER),
            );
            let lent = [DepthBuffer::new(bench.view, bench.canvas.depth.view, sampled.2)];
            let mut frame = |has_wall: bool, lends: bool| {
                let commands =
                    bench.prepare(&crowd, &views, |frame| frame.occlusion(&lent[..usize::from(lends)])).unwrap();
                let wall = vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::DEPTH);
                let wall = wall.clear_value(depth_value(projection.project_point3(Vec3::NEG_Z).z));
                let left = vk::ClearRect::default().rect(area([SIDE * 5 / 8, SIDE])).layer_count(1);
                // SAFETY: each draw is inside a pass, and the depth is sampled between the two.
                unsafe {
                    let draw = |phase| bench.renderer.draw(commands, bench.view, phase);
                    bench.canvas.pass(commands, Load::CLEAR, || {
                        if has_wall {
                            host.device.cmd_clear_attachments(commands, &[wall], &[left]);
                        }
                        draw(Phase::Opaque).unwrap();
                        assert!(!lends || draw(Phase::Late).is_err());
                    });
                    bench.canvas.depth.begin_use(commands, sampled);
                    assert_eq!(bench.renderer.cull_hidden(commands, bench.view).is_ok(), lends);
                    bench.canvas.pass(commands, Load::LOAD, || draw(Phase::Late).unwrap());
                }
                bench.finish();
                (bench.color(0), bench.renderer.statistics().unwrap().triangles)
            };
            let ((walled, all), (open, _)) = (frame(true, false), frame(false, false));
            assert!(walled.covered() > 100 && open.covered() > 2 * walled.covered());
            assert!(frame(true, true).0 == walled);
            let (again, few) = frame(true, true);
            assert!(again == walled && few < all * 6 / 10, "{few} of {all}");
            assert!(frame(false, true).0 == open);
        }
    });
}
