//! A host for tests of the embedding contract: the `embed` example's engine, and what tests add to it.

#[path = "../../../examples/embed"]
mod embed {
    pub mod allocator;
    pub mod block;
    pub mod canvas;
    pub mod engine;
    pub mod frames;
    pub mod host;
    pub mod image;
    pub mod instance;
    pub mod objects;
    pub mod pipelines;
    mod scenery;
    pub mod shadows;
}

mod bench;
mod guarded;
mod pixels;
mod ray_queries;
mod refusing;

use allocator::AllocatorKind;
pub use bench::{Bench, PLAIN, SIDE, front};
pub use embed::*;
pub use guarded::with_guarded_memory;
use host::Host;
pub use pixels::Pixels;
pub use ray_queries::with_ray_queries;
pub use refusing::Refusing;
use throng::ash::vk;

/// Runs a test on a new device. It fails if validation says anything, or if anything leaks.
pub fn with_host<T>(test: impl FnOnce(&Host) -> T) -> T {
    run_on(AllocatorKind::GpuAllocator, test)
}

/// As [`with_host`], once for each allocator that is built.
pub fn with_each_allocator(test: impl Fn(&Host)) {
    AllocatorKind::ALL.iter().for_each(|&(_, kind)| run_on(kind, &test));
}

fn run_on<T>(kind: AllocatorKind, test: impl FnOnce(&Host) -> T) -> T {
    let host = Host::new(kind, true, &[]).unwrap_or_else(|error| panic!("{error}"));
    check_subgroup_size(&host);
    let result = test(&host);
    host.close().unwrap_or_else(|error| panic!("with {kind:?}: {error}"));
    result
}

/// `scripts/drivers` says what it asked the driver for, so that a run at another size cannot pass in its place.
fn check_subgroup_size(host: &Host) {
    let Ok(wanted) = std::env::var("THRONG_SUBGROUP_SIZE") else { return };
    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
    // SAFETY: the device is the instance's own.
    unsafe { host.instance.raw.get_physical_device_properties2(host.physical, &mut properties) };
    assert_eq!(subgroups.subgroup_size.to_string(), wanted, "the driver's subgroups are of another size");
}
