//! Devices that tests take turns with. Building pipelines is most of a small test's time, and renderers share them.

use std::sync::Mutex;

use throng::{
    Crowd,
    glam::Vec3,
    standalone::{Gpu, GpuOptions, Offscreen, Stage},
};

static IDLE: Mutex<Vec<Rental>> = Mutex::new(Vec::new());

struct Rental {
    options: (Option<bool>, bool),
    gpu: Gpu,
    /// They keep the pipelines alive. Each has its number of samples, which is zero with temporal antialiasing.
    keepers: Vec<(u32, Offscreen)>,
}

/// A device that no other test is using. It fails the test if validation has said anything by the time it is gone.
pub struct Lease(Option<Rental>);

impl Lease {
    pub fn new(options: &GpuOptions) -> Self {
        let wanted = (options.gpu_shaders, options.required_features_only);
        let mut idle = IDLE.lock().unwrap();
        let known = idle.iter().rposition(|rental| rental.options == wanted).map(|index| idle.remove(index));
        drop(idle);
        let open = || Gpu::with_options(options).unwrap_or_else(|error| panic!("{error}"));
        Self(known.or_else(|| Some(Rental { options: wanted, gpu: open(), keepers: Vec::new() })))
    }

    pub fn gpu(&self) -> &Gpu {
        &self.0.as_ref().unwrap().gpu
    }

    pub fn has_required_features_only(&self) -> bool {
        self.0.as_ref().unwrap().options.1
    }

    /// With no samples, it has temporal antialiasing.
    pub fn offscreen(&mut self, size: [u32; 2], samples: u32) -> throng::Result<Offscreen> {
        let Rental { gpu, keepers, .. } = self.0.as_mut().unwrap();
        let new = |size| if samples == 0 { Offscreen::temporal(gpu, size) } else { Offscreen::new(gpu, size, samples) };
        if keepers.iter().all(|(known, _)| *known != samples) {
            let mut keeper = new([1, 1])?;
            if keepers.is_empty() {
                keeper.draw(&Crowd::new(), &Stage::new(Vec3::ONE, Vec3::ZERO)).and_then(|()| keeper.finish())?;
            }
            keepers.push((samples, keeper));
        }
        new(size)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(rental) = self.0.take().filter(|_| !std::thread::panicking()) {
            let messages = rental.gpu.validation_log().messages();
            assert!(messages.is_empty(), "validation: {messages:#?}");
            IDLE.lock().unwrap().push(rental);
        }
    }
}
