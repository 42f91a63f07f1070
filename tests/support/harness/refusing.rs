use std::{
    error::Error,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
};

use throng::gpu::{Allocation, Allocator, MemoryRequest};

use super::host::Host;

/// The host's allocator, which refuses one request when told to.
pub struct Refusing {
    inner: Arc<dyn Allocator>,
    until_refusal: AtomicI64,
}

impl Refusing {
    pub fn new(host: &Host) -> Arc<Self> {
        Arc::new(Self { inner: Arc::clone(&host.allocator) as _, until_refusal: AtomicI64::new(-1) })
    }

    /// Grants this many requests, refuses the next, and grants the rest.
    pub fn refuse_after(&self, granted: u32) {
        self.until_refusal.store(granted.into(), Relaxed);
    }

    pub fn grant_all(&self) {
        self.until_refusal.store(-1, Relaxed);
    }
}

// SAFETY: it only passes on what the inner allocator gives.
unsafe impl Allocator for Refusing {
    fn allocate(&self, request: &MemoryRequest) -> Result<Allocation, Box<dyn Error + Send + Sync>> {
        if self.until_refusal.fetch_sub(1, Relaxed) == 0 {
            return Err("refused".into());
        }
        self.inner.allocate(request)
    }

    unsafe fn free(&self, allocation: Allocation) {
        // SAFETY: the caller's promise is the same.
        unsafe { self.inner.free(allocation) }
    }
}
