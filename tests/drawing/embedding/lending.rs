//! The allocator and the pipeline cache that a host lends.

use std::{
    cell::{Cell, RefCell},
    ffi::{CStr, c_void},
    ptr,
    sync::Arc,
};

use throng::{
    Camera, Target,
    ash::{self, vk},
    builtin,
    glam::Vec3,
    gpu::Device,
};

use super::flag;
use crate::support::{
    drawing::walkers,
    harness::{
        Bench, PLAIN, Refusing, SIDE, front, host::Host, image::DEPTH_FORMAT, objects::Objects, pipelines::Pipelines,
        with_guarded_memory, with_host,
    },
};

#[test]
fn a_hosts_own_allocator_draws_the_same_picture() {
    with_host(|host| {
        let (mut usual, above) =
            (Bench::new(host, PLAIN), Camera::look_at(Vec3::new(0.0, 3.0, 4.0), Vec3::ZERO, [SIDE; 2]));
        with_guarded_memory(host, |allocator| {
            let mut own = Bench::with_allocator(host, allocator, PLAIN);
            for crowd in [flag(), walkers(16, |n| builtin::look(n as u64))] {
                let (expected, live) = (usual.picture(&crowd, above), host.allocator.live());
                assert!(expected.covered() > 200 && own.picture(&crowd, above) == expected);
                assert_eq!(host.allocator.live(), live, "it allocates through nothing else");
            }
        });
    });
}

#[test]
fn each_allocation_can_fail_and_the_renderer_goes_on() {
    with_host(|host| {
        let (crowd, allocator) = (flag(), Refusing::new(host));
        let expected = Bench::new(host, PLAIN).picture(&crowd, front());
        for granted in 0.. {
            let mut bench = Bench::with_allocator(host, allocator.clone(), PLAIN);
            allocator.refuse_after(granted);
            let Err(error) = bench.record(&crowd, &[(bench.view, front())]) else {
                bench.finish();
                assert!(granted > 10 && bench.color(0) == expected);
                break;
            };
            assert!(matches!(error, throng::Error::Allocation { .. }), "{error}");
            assert!(bench.picture(&crowd, front()) == expected, "after refusing allocation {granted}");
        }
    });
}

#[test]
fn every_pipeline_is_built_through_the_hosts_cache_and_none_during_a_frame() {
    with_host(|host| {
        // SAFETY: the cache is the device's.
        let cached_bytes = || unsafe { host.device.get_pipeline_cache_data(host.pipeline_cache) }.unwrap().len();
        let empty = cached_bytes();
        let mut bench = Bench::on_device(host, &watched(host), PLAIN);
        bench.renderer.add_view(&Target::shadow(DEPTH_FORMAT)).unwrap();
        let built = BUILT.take();
        assert!(built.iter().all(|&(_, cache)| cache == host.pipeline_cache));
        for point in [vk::PipelineBindPoint::COMPUTE, vk::PipelineBindPoint::GRAPHICS] {
            assert!(built.iter().any(|&(kind, _)| kind == point));
        }
        assert!(bench.picture(&flag(), front()).covered() > 0 && BUILT.take().is_empty());

        // Lavapipe keeps nothing in a cache, whoever builds the pipeline. Any driver that does must have kept these.
        let with_crowd = cached_bytes();
        Pipelines::new(&mut Objects::new(host), &bench.canvas).unwrap();
        assert!(with_crowd > empty || cached_bytes() == empty, "only the engine's own pipelines were cached");
    });
}

thread_local! {
    static DRIVER: Cell<Option<(vk::PFN_vkCreateComputePipelines, vk::PFN_vkCreateGraphicsPipelines)>> = const { Cell::new(None) };
    /// Each pipeline that was built through a watched device, with its cache.
    static BUILT: RefCell<Vec<(vk::PipelineBindPoint, vk::PipelineCache)>> = const { RefCell::new(Vec::new()) };
}

/// The host's device and cache, through a function table that fills `BUILT`.
fn watched(host: &Host) -> Device {
    let (instance, handle, calls) = (&host.instance.raw, host.device.handle(), host.device.fp_v1_0());
    DRIVER.set(Some((calls.create_compute_pipelines, calls.create_graphics_pipelines)));
    // SAFETY: each function has its name's signature, and the tests drop what they make from it before the host.
    unsafe {
        let find = |name: &CStr| match name.to_bytes() {
            b"vkCreateComputePipelines" => create_compute as *const c_void,
            b"vkCreateGraphicsPipelines" => create_graphics as *const c_void,
            _ => instance.get_device_proc_addr(handle, name.as_ptr()).map_or(ptr::null(), |call| call as *const c_void),
        };
        let (device, allocator) = (ash::Device::load_with(find, handle), Arc::clone(&host.allocator));
        let device = Device::borrow(instance, host.physical, &device, host.family, host.features, allocator);
        device.unwrap().with_pipeline_cache(host.pipeline_cache)
    }
}

macro_rules! watcher {
    ($name:ident, $info:ident, $point:ident, $driver:tt) => {
        unsafe extern "system" fn $name(
            device: vk::Device,
            cache: vk::PipelineCache,
            count: u32,
            infos: *const vk::$info<'_>,
            callbacks: *const vk::AllocationCallbacks<'_>,
            pipelines: *mut vk::Pipeline,
        ) -> vk::Result {
            BUILT.with_borrow_mut(|built| built.push((vk::PipelineBindPoint::$point, cache)));
            // SAFETY: the caller's promise is the call's.
            unsafe { (DRIVER.get().unwrap().$driver)(device, cache, count, infos, callbacks, pipelines) }
        }
    };
}
watcher!(create_compute, ComputePipelineCreateInfo, COMPUTE, 0);
watcher!(create_graphics, GraphicsPipelineCreateInfo, GRAPHICS, 1);
