//! Ray queries on acceleration structures that are built from exported geometry, against the CPU's skinned mesh.

use std::{ptr::NonNull, sync::Arc};

use throng::{
    Camera, ExportedPart,
    ash::{self, khr::acceleration_structure, vk},
    builtin,
    glam::{Affine3A, Vec3, Vec4},
    gpu::MemoryLocation,
};

use crate::support::{
    drawing::walkers,
    harness::{Bench, PLAIN, SIDE, host::Host, objects::Objects, with_ray_queries},
};

/// Each ray goes along -Z, and gets its distance and the geometry that it hit.
const SHADER: &str = "#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(buffer_reference, std430) buffer Rays { vec4 at[]; };
layout(push_constant) uniform Constants { uvec2 scene; Rays rays; };
void main() {
    rayQueryEXT query;
    vec3 origin = rays.at[gl_WorkGroupID.x].xyz;
    rayQueryInitializeEXT(query, accelerationStructureEXT(scene), gl_RayFlagsOpaqueEXT, 255, origin, 0, vec3(0, 0, -1), 1e3);
    while (rayQueryProceedEXT(query)) {}
    bool hits = rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
    rays.at[gl_WorkGroupID.x] = vec4(-1);
    if (hits) rays.at[gl_WorkGroupID.x].xy = vec2(rayQueryGetIntersectionTEXT(query, true), rayQueryGetIntersectionGeometryIndexEXT(query, true));
}";

struct Tracer<'a> {
    host: &'a Host,
    structures: acceleration_structure::Device,
    objects: Objects<'a>,
    commands: vk::CommandBuffer,
}

impl Tracer<'_> {
    fn buffer(&mut self, size: usize) -> (vk::Buffer, u64, NonNull<[u8]>) {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::SHADER_DEVICE_ADDRESS | Usage::STORAGE_BUFFER | Usage::ACCELERATION_STRUCTURE_STORAGE_KHR;
        let usage = usage | Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        let (buffer, bytes) = self.objects.mapped_buffer(size, usage, MemoryLocation::Readback).unwrap();
        // SAFETY: it is bound, and was made to have an address.
        (
            buffer,
            unsafe {
                self.host.device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer))
            },
            bytes,
        )
    }

    unsafe fn barrier(&self) {
        let (stages, access) =
            (vk::PipelineStageFlags2::ALL_COMMANDS, vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE);
        let barrier = vk::MemoryBarrier2::default().src_stage_mask(stages).src_access_mask(access);
        let barriers = [barrier.dst_stage_mask(stages | vk::PipelineStageFlags2::HOST).dst_access_mask(access)];
        // SAFETY: the buffer is recording.
        unsafe {
            self.host
                .device
                .cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&barriers))
        };
    }

    /// Returns its address.
    unsafe fn build(
        &mut self,
        kind: vk::AccelerationStructureTypeKHR,
        geometries: &[vk::AccelerationStructureGeometryKHR],
        counts: &[u32],
    ) -> u64 {
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(kind).geometries(geometries);
        let ranges = Vec::from_iter(
            counts.iter().map(|&count| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count)),
        );
        let (mut sizes, structures) = (vk::AccelerationStructureBuildSizesInfoKHR::default(), self.structures.clone());
        // SAFETY: the buffers have the sizes that the driver asks for, and outlast the commands.
        unsafe {
            structures.get_acceleration_structure_build_sizes(
                vk::AccelerationStructureBuildTypeKHR::DEVICE,
                &info,
                counts,
                &mut sizes,
            );
            let (buffer, ..) = self.buffer(sizes.acceleration_structure_size as usize);
            let device_address = self.buffer(sizes.build_scratch_size as usize + 256).1.next_multiple_of(256);
            let create = vk::AccelerationStructureCreateInfoKHR::default()
                .buffer(buffer)
                .size(sizes.acceleration_structure_size)
                .ty(kind);
            let built = structures.create_acceleration_structure(&create, None).unwrap();
            let info =
                info.dst_acceleration_structure(built).scratch_data(vk::DeviceOrHostAddressKHR { device_address });
            self.barrier();
            structures.cmd_build_acceleration_structures(self.commands, &[info], &[&ranges]);
            self.objects.on_drop(move || structures.destroy_acceleration_structure(built, None));
            let of = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(built);
            self.structures.get_acceleration_structure_device_address(&of)
        }
    }

    /// All the parts in the world, as one instance.
    unsafe fn scene(&mut self, parts: &[ExportedPart]) -> u64 {
        let at = |device_address| vk::DeviceOrHostAddressConstKHR { device_address };
        let geometry = |part: &ExportedPart| {
            let triangles = part.triangles().transform_data(at(part.transform));
            vk::AccelerationStructureGeometryKHR::default()
                .geometry(vk::AccelerationStructureGeometryDataKHR { triangles })
        };
        let (geometries, counts): (Vec<_>, Vec<_>) =
            parts.iter().map(|part| (geometry(part), part.triangle_count)).unzip();
        // SAFETY: the parts were exported by commands that come before, and the buffer holds one instance.
        unsafe {
            let device_handle = self.build(vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, &geometries, &counts);
            let (_, address, bytes) = self.buffer(size_of::<vk::AccelerationStructureInstanceKHR>());
            bytes.cast().write(vk::AccelerationStructureInstanceKHR {
                transform: vk::TransformMatrixKHR { matrix: std::array::from_fn(|cell| f32::from(cell % 5 == 0)) },
                instance_custom_index_and_mask: vk::Packed24_8::new(0, 255),
                instance_shader_binding_table_record_offset_and_flags: vk::Packed24_8::new(0, 0),
                acceleration_structure_reference: vk::AccelerationStructureReferenceKHR { device_handle },
            });
            let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(at(address));
            let top = vk::AccelerationStructureGeometryKHR::default().geometry_type(vk::GeometryTypeKHR::INSTANCES);
            let top = top.geometry(vk::AccelerationStructureGeometryDataKHR { instances });
            self.build(vk::AccelerationStructureTypeKHR::TOP_LEVEL, &[top], &[1])
        }
    }

    /// Returns where the answers will be.
    unsafe fn trace(&mut self, scene: u64, origins: &[Vec4]) -> NonNull<[u8]> {
        let mut options = shaderc::CompileOptions::new().unwrap();
        options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_3 as u32);
        let compiler = shaderc::Compiler::new().unwrap();
        let spirv =
            compiler.compile_into_spirv(SHADER, shaderc::ShaderKind::Compute, "rays", "main", Some(&options)).unwrap();
        let (device, stage) = (&self.host.device, vk::ShaderStageFlags::COMPUTE);
        let (ranges, (_, rays, mut bytes)) =
            ([vk::PushConstantRange::default().stage_flags(stage).size(16)], self.buffer(size_of_val(origins)));
        // SAFETY: the objects are new and outlast the commands, and there is a group for each ray.
        unsafe {
            bytes.as_mut().copy_from_slice(bytemuck::cast_slice(origins));
            let module =
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv.as_binary()), None);
            let module = self.objects.keep(module.unwrap(), ash::Device::destroy_shader_module);
            let layout = device
                .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges), None);
            let layout = self.objects.keep(layout.unwrap(), ash::Device::destroy_pipeline_layout);
            let shader = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
            let info = vk::ComputePipelineCreateInfo::default().stage(shader).layout(layout);
            let pipeline = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0];
            self.barrier();
            device.cmd_bind_pipeline(
                self.commands,
                vk::PipelineBindPoint::COMPUTE,
                self.objects.keep(pipeline, ash::Device::destroy_pipeline),
            );
            device.cmd_push_constants(self.commands, layout, stage, 0, bytemuck::cast_slice(&[scene, rays]));
            device.cmd_dispatch(self.commands, origins.len() as u32, 1, 1);
            self.barrier();
        }
        bytes
    }
}

#[test]
fn ray_queries_hit_exported_characters_where_the_cpu_does() {
    let mut crowd = walkers(2, |n| builtin::look(n as u64 + 3));
    let [seen, unseen] = [0, 1].map(|row| crowd.id_at(row).unwrap());
    crowd.set_transform(seen, Affine3A::IDENTITY).unwrap();
    crowd.set_transform(unseen, Affine3A::from_translation(Vec3::X * 40.0) * Affine3A::from_rotation_y(1.0)).unwrap();
    crowd.advance(0.4).unwrap();
    let grid = |x: f32| {
        (0..600)
            .map(move |at| Vec4::new(x + (at % 20) as f32 * 0.043 - 0.41, (at / 20) as f32 * 0.061 + 0.02, 5.0, 0.0))
    };
    let origins = Vec::from_iter(grid(0.0).chain(grid(40.0)));
    let expected = Vec::from_iter(origins.iter().map(|origin| crowd.raycast(origin.truncate(), Vec3::NEG_Z).unwrap()));
    assert!(expected.chunks(600).all(|hits| hits.iter().flatten().count() > 150));
    with_ray_queries(|host| {
        // SAFETY: the bench borrows the host, whose device has the extension.
        let device = unsafe { host.lend(Arc::clone(&host.allocator) as _).unwrap().with_acceleration_structures() };
        let mut bench = Bench::on_device(host, &device, PLAIN);
        let views = [(bench.view, Camera::look_at(Vec3::new(0.0, 1.0, 3.0), Vec3::Y, [SIDE; 2]))];
        let [(finest, exact), (coarser, rough)] = [(0, 2e-3), (2, 0.05)].map(|(level, tolerance)| {
            let exports = [(seen, level), (unseen, level)];
            let commands = bench.prepare(&crowd, &views, |frame| frame.export(&exports)).unwrap();
            let (parts, structures) = (
                bench.renderer.exported().to_vec(),
                acceleration_structure::Device::new(&host.instance.raw, &host.device),
            );
            let mut tracer = Tracer { host, structures, objects: Objects::new(host), commands };
            // SAFETY: the buffer is recording outside a pass, and the answers are read once the queue is idle.
            let answers: Vec<Vec4> = unsafe {
                let scene = tracer.scene(&parts);
                let answers = tracer.trace(scene, &origins);
                bench.finish();
                bytemuck::pod_collect_to_vec(answers.as_ref())
            };
            let agrees = |(answer, hit): &(&Vec4, &Option<throng::RayHit>)| match hit {
                Some(hit) if answer.x >= 0.0 => {
                    let part = parts[answer.y as usize];
                    (answer.x - hit.distance).abs() < tolerance
                        && part.character == hit.character
                        && (level > 0 || part.part == hit.part)
                }
                _ => hit.is_none() && answer.x < 0.0,
            };
            let wrong = answers.iter().zip(&expected).filter(|pair| !agrees(pair)).count();
            (parts.iter().map(|part| part.triangle_count).sum::<u32>(), wrong)
        });
        assert!(
            exact <= 2 && rough < 40 && 2 * coarser < finest,
            "{exact} and {rough} rays; {finest} and {coarser} triangles"
        );
    });
}
