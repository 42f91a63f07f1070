//! What a deferred engine asks for: fur in the G-buffer, a mip bias, a stencil value and a second queue.

use std::sync::Arc;

use throng::{
    Camera, Color, Frame, Fur, Lighting, Material, Phase, Target, Texture, TextureSlot,
    ash::{
        self,
        vk::{self, AttachmentLoadOp as Load, Format},
    },
    builtin,
    glam::{Affine3A, Vec3},
    gpu::{MemoryLocation, MemoryRequest},
};

use super::outputs::bench_of;
use crate::support::{
    drawing::{alone, ball, image, prop, square, unlit, walkers},
    harness::{
        Bench, PLAIN, SIDE,
        canvas::Setup,
        front,
        host::Host,
        image::{DEPTH_FORMAT, Use, area},
        objects::Objects,
        with_host,
    },
};

#[test]
fn opaque_fur_writes_depth_normals_and_motion() {
    const COLORS: &[Format] = &[Format::R8G8B8A8_SRGB, Format::R32G32_SFLOAT, Format::R16G16B16A16_SFLOAT];
    let (mut look, camera) =
        (prop(ball(), Material::builder("")), Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, [SIDE; 2]));
    let mut fur = Fur::for_size(2.0);
    fur.length = 0.3;
    look.set_fur("prop", Some(&fur)).unwrap();
    let target = Target::color(COLORS[0], DEPTH_FORMAT).motion_vectors(COLORS[1]).normals(COLORS[2]);
    with_host(|host| {
        let [[blended, ..], [depth, motion, normals]] = [target.clone(), target.clone().opaque_fur()].map(|target| {
            let (mut bench, (mut crowd, id)) =
                (bench_of(host, Setup { colors: COLORS, ..PLAIN }, target), alone(&look));
            bench.picture(&crowd, camera);
            crowd.set_transform(id, Affine3A::from_translation(Vec3::X * 0.1)).unwrap();
            bench.picture(&crowd, camera);
            [bench.depth(), bench.color(1), bench.color(2)]
        });
        let fringe =
            Vec::from_iter(depth.places().filter(|&(x, y)| depth.at(x, y).x > 0.0 && blended.at(x, y).x == 0.0));
        assert!(fringe.len() > 100, "{}", fringe.len());
        // A tenth of a unit, seen from about 3.7 units away.
        let moved = -0.1 / 3.7 / (2.0 * 22.5f32.to_radians().tan());
        for (x, y) in fringe {
            let (normal, outward) = (normals.rgb(x, y), Vec3::new(x as f32 - 33.5, 31.5 - y as f32, 0.0).normalize());
            assert!((normal.length() - 1.0).abs() < 0.01 && normal.dot(outward) > 0.5, "{normal} at {x}, {y}");
            assert!((motion.at(x, y).x / moved - 1.0).abs() < 0.3, "{} at {x}, {y}", motion.at(x, y));
        }
    });
}

#[test]
fn a_mip_bias_chooses_a_finer_or_a_coarser_level() {
    // Stripes two texels wide, on about two texels to the pixel: the second level is the last to have them.
    let stripes = Vec::from_iter((0..128 * 128).map(|at| if at / 2 % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let paint = unlit(Color::WHITE).texture(TextureSlot::BaseColor, Texture::new(&image(128, &stripes)));
    let crowd = alone(&prop(square(), paint)).0;
    with_host(|host| {
        let mut bench = Bench::new(host, PLAIN);
        let [sharp, usual, soft] = [-1.5, 0.0, 1.0].map(|bias| {
            let picture = bench.picture(&crowd, front().with_mip_bias(bias));
            (12..52).map(|x| (picture.at(x, 32).x - 0.5).abs()).sum::<f32>() / 40.0
        });
        assert!(sharp > 1.3 * usual && usual > 0.05 && soft < 0.02, "{sharp}, {usual} and {soft}");
    });
}

#[test]
fn work_that_is_prepared_for_a_second_queue_gives_the_same_picture() {
    let (mut crowd, mut lighting) = (walkers(100, |n| builtin::look(n as u64 % 3)), Lighting::default());
    let camera = Camera::look_at(Vec3::new(0.3, 2.0, 1.8), Vec3::new(0.0, 0.8, -2.0), [SIDE; 2]);
    lighting.tone_mapping = false;
    with_host(|host| {
        // SAFETY: the bench borrows the host.
        let device = unsafe { host.lend(Arc::clone(&host.allocator) as _) }.unwrap();
        assert!(device.clone().with_compute_family(99).is_err());
        let mut usual = Bench::on_device(host, &device, PLAIN);
        let (mut apart, mut objects) =
            (Bench::on_device(host, &device.with_compute_family(host.family).unwrap(), PLAIN), Objects::new(host));
        for compute in objects.command_buffers(2).unwrap() {
            let (graphics, views, ready) =
                (apart.frames.begin().unwrap(), [(apart.view, camera)], objects.semaphore().unwrap());
            let frame = Frame::new(apart.frames.number, apart.frames.completed, &views).lighting(lighting);
            let signal =
                [vk::SemaphoreSubmitInfo::default().semaphore(ready).stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)];
            let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(compute)];
            // SAFETY: the queue is idle, and the draws wait for the semaphore.
            unsafe {
                host.device.begin_command_buffer(compute, &Default::default()).unwrap();
                apart.renderer.prepare(compute, &crowd, &frame).unwrap();
                host.device.end_command_buffer(compute).unwrap();
                let submit = vk::SubmitInfo2::default().command_buffer_infos(&buffers).signal_semaphore_infos(&signal);
                host.device.queue_submit2(host.queue, &[submit], vk::Fence::null()).unwrap();
                apart.canvas.pass(graphics, Load::CLEAR, || apart.draw(graphics, apart.view));
            }
            apart.frames.submit(&signal, &[]).and_then(|()| apart.frames.wait_idle()).unwrap();
            assert!(apart.color(0).covered() > 500 && apart.color(0) == usual.picture(&crowd, camera));
            crowd.advance(0.2).unwrap();
        }
    });
}

#[test]
fn the_stencil_gets_its_value_just_where_the_crowd_is() {
    const FORMAT: Format = Format::D32_SFLOAT_S8_UINT;
    let crowd = walkers(100, |_| builtin::look(2));
    let camera = Camera::look_at(Vec3::new(0.3, 2.0, 1.8), Vec3::new(0.0, 0.8, -2.0), [SIDE; 2]);
    with_host(|host| {
        let (mut bench, mut objects) = (Bench::new(host, Setup { colors: &[], ..PLAIN }), Objects::new(host));
        bench.record(&crowd, &[(bench.view, camera)]).unwrap();
        bench.finish();
        let (depth, both) = (bench.depth(), vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL);
        bench
            .renderer
            .set_target(bench.view, &Target::depth_only(FORMAT).reversed_depth().stencil_value(0x5a))
            .unwrap();
        let (image, view) = attachment(host, &mut objects, FORMAT, both);
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let (buffer, bytes) = objects.mapped_buffer((SIDE * SIDE) as usize, usage, MemoryLocation::Readback).unwrap();
        let views = [(bench.view, camera)];
        let commands = bench.prepare(&crowd, &views, |frame| frame).unwrap();
        let cleared =
            vk::RenderingAttachmentInfo::default().image_view(view).image_layout(Use::DEPTH.2).load_op(Load::CLEAR);
        let pass = vk::RenderingInfo::default().render_area(area([SIDE; 2])).layer_count(1);
        let stencil = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::STENCIL).layer_count(1);
        let copy =
            vk::BufferImageCopy::default().image_subresource(stencil).image_extent(area([SIDE; 2]).extent.into());
        // SAFETY: the image is moved to each layout before its use, and the buffer is read once the queue is idle.
        let values = unsafe {
            let change = |from: Use, to: Use| {
                let barriers = [from.then(to, image, both)];
                host.device
                    .cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barriers));
            };
            change(Use(Default::default(), Default::default(), vk::ImageLayout::UNDEFINED), Use::DEPTH);
            host.device.cmd_begin_rendering(commands, &pass.depth_attachment(&cleared).stencil_attachment(&cleared));
            bench.renderer.draw(commands, bench.view, Phase::Opaque).unwrap();
            host.device.cmd_end_rendering(commands);
            change(Use::DEPTH, Use::COPIED_FROM);
            host.device.cmd_copy_image_to_buffer(commands, image, Use::COPIED_FROM.2, buffer, &[copy]);
            bench.finish();
            bytes.as_ref().to_vec()
        };
        let expected = Vec::from_iter(depth.places().map(|(x, y)| if depth.at(x, y).x > 0.0 { 0x5a } else { 0 }));
        assert!(depth.covered() > 500 && bench.renderer.statistics().unwrap().impostors > 0 && values == expected);
    });
}

fn attachment(
    host: &Host,
    objects: &mut Objects<'_>,
    format: Format,
    aspect: vk::ImageAspectFlags,
) -> (vk::Image, vk::ImageView) {
    let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
    let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).usage(usage);
    let info =
        info.extent(area([SIDE; 2]).extent.into()).samples(vk::SampleCountFlags::TYPE_1).mip_levels(1).array_layers(1);
    let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
    // SAFETY: the image is new, and is bound to memory made for it.
    unsafe {
        let image = objects.keep(host.device.create_image(&info, None).unwrap(), ash::Device::destroy_image);
        let request =
            MemoryRequest::new("test", host.device.get_image_memory_requirements(image), MemoryLocation::Device, false);
        let (memory, offset, _) = objects.allocate(&request).unwrap();
        host.device.bind_image_memory(image, memory, offset).unwrap();
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(format);
        let view = host.device.create_image_view(&info.subresource_range(range), None).unwrap();
        (image, objects.keep(view, ash::Device::destroy_image_view))
    }
}
