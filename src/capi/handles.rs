//! Handles are numbers that are never used twice, so a stale one is found without touching freed memory.

use std::{
    any::Any,
    collections::BTreeMap,
    sync::{
        Arc, PoisonError, RwLock,
        atomic::{AtomicU64, Ordering},
    },
};

use super::status::{ThrongStatus, guarded};
use crate::{Error, Result};

/// Stands for an object until `throng_release`. Zero stands for none.
pub type ThrongHandle = u64;

static OBJECTS: RwLock<BTreeMap<ThrongHandle, Arc<dyn Any + Send + Sync>>> = RwLock::new(BTreeMap::new());

/// Lets go of any handle. What other objects use lives on, so the order is free. Release a renderer only after its last
/// frame has completed, and release it and its device before you destroy the `VkDevice`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_release(handle: ThrongHandle) -> ThrongStatus {
    guarded(|| {
        // Dropping it may call the host's allocator, so that waits until the table is free.
        let object = OBJECTS.write().unwrap_or_else(PoisonError::into_inner).remove(&handle);
        object.map(drop).ok_or(Error::StaleHandle("object"))
    })
}

pub fn add<T: Any + Send + Sync>(object: T) -> ThrongHandle {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    OBJECTS.write().unwrap_or_else(PoisonError::into_inner).insert(handle, Arc::new(RwLock::new(object)));
    handle
}

fn find<T: Any + Send + Sync>(handle: ThrongHandle, kind: &'static str) -> Result<Arc<RwLock<T>>> {
    let object = OBJECTS.read().unwrap_or_else(PoisonError::into_inner).get(&handle).cloned();
    object.and_then(|object| object.downcast().ok()).ok_or(Error::StaleHandle(kind))
}

/// An object that a panic has left half changed counts as stale.
pub fn read<T: Any + Send + Sync, R>(
    handle: ThrongHandle,
    kind: &'static str,
    with: impl FnOnce(&T) -> Result<R>,
) -> Result<R> {
    with(&*find(handle, kind)?.read().map_err(|_| Error::StaleHandle(kind))?)
}

pub fn write<T: Any + Send + Sync, R>(
    handle: ThrongHandle,
    kind: &'static str,
    with: impl FnOnce(&mut T) -> Result<R>,
) -> Result<R> {
    with(&mut *find(handle, kind)?.write().map_err(|_| Error::StaleHandle(kind))?)
}

pub fn cloned<T: Any + Send + Sync + Clone>(handle: ThrongHandle, kind: &'static str) -> Result<T> {
    read(handle, kind, |object: &T| Ok(object.clone()))
}
