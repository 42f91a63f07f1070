//! Checks what C passes, and gives it lifetimes.

use std::{
    ffi::{CStr, c_char},
    marker::PhantomData,
    mem::MaybeUninit,
};

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::status::{ThrongStatus, guarded};
use crate::{Error, Result, error::ensure};

/// Three rows of four, as in `VkTransformMatrixKHR`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongTransform {
    pub rows: [[f32; 4]; 3],
}

impl From<&ThrongTransform> for Affine3A {
    fn from(transform: &ThrongTransform) -> Self {
        let [x, y, z] = transform.rows.map(Vec4::from);
        Self::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
    }
}

/// Reads the pointers of one call, and those in its structs. Only [`call`] makes one.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(PhantomData<&'a ()>);

/// # Safety
/// Each pointer that `body` reads through its argument is null, or is valid for as many values as it asks for, and is
/// not otherwise used during the call. A struct that is read for its size need only have that field.
pub unsafe fn call(body: impl FnOnce(Arguments<'_>) -> Result<()>) -> ThrongStatus {
    guarded(|| body(Arguments(PhantomData)))
}

impl<'a> Arguments<'a> {
    pub fn list<T>(self, first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
        if count == 0 {
            return Ok(&[]);
        }
        check(first, count, name)?;
        // SAFETY: it is not null and is aligned, and `call` was promised the rest.
        Ok(unsafe { std::slice::from_raw_parts(first, count) })
    }

    /// Of structs whose first field is their size.
    pub fn sized_list<T>(self, first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
        if count > 0 {
            check(first, count, name)?;
        }
        for index in 0..count {
            let (size, own) = (self.list(first.wrapping_add(index).cast::<usize>(), 1, name)?[0], size_of::<T>());
            ensure!(size == own, name, "its size is {size}, and this library's is {own}");
        }
        self.list(first, count, name)
    }

    pub fn sized<T>(self, pointer: *const T, name: &str) -> Result<&'a T> {
        Ok(&self.sized_list(pointer, 1, name)?[0])
    }

    pub fn optional<T>(self, pointer: *const T, name: &str) -> Result<Option<&'a T>> {
        Ok(self.sized_list(pointer, usize::from(!pointer.is_null()), name)?.first())
    }

    pub fn results<T>(self, first: *mut T, count: usize, name: &str) -> Result<&'a mut [MaybeUninit<T>]> {
        if count == 0 {
            return Ok(&mut []);
        }
        check(first, count, name)?;
        // SAFETY: as in `list`.
        Ok(unsafe { std::slice::from_raw_parts_mut(first.cast(), count) })
    }

    pub fn result<T>(self, pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
        Ok(&mut self.results(pointer, 1, name)?[0])
    }

    /// A struct to fill, in which the host has set the size.
    pub fn sized_result<T>(self, pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
        let (size, own) = (self.list(pointer.cast::<usize>(), 1, name)?[0], size_of::<T>());
        ensure!(size == own, name, "its size is {size}, and this library's is {own}");
        self.result(pointer, name)
    }

    pub fn editable<T>(self, pointer: *mut T, name: &str) -> Result<&'a mut T> {
        // SAFETY: `call` was promised a valid value.
        Ok(unsafe { self.result(pointer, name)?.assume_init_mut() })
    }

    pub fn point(self, first: *const f32, name: &str) -> Result<Vec3> {
        self.list(first, 3, name).map(Vec3::from_slice)
    }

    pub fn text(self, pointer: *const c_char, name: &str) -> Result<&'a str> {
        check(pointer, 1, name)?;
        // SAFETY: it is not null, and `call` was promised a string.
        unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Error::invalid(name, "it is not UTF-8"))
    }
}

fn check<T>(first: *const T, count: usize, name: &str) -> Result<()> {
    ensure!(!first.is_null(), name, "it is null");
    ensure!(first.is_aligned(), name, "it is not aligned");
    ensure!(count <= u32::MAX as usize / size_of::<T>().min(64), name, "{count} is too many");
    Ok(())
}

pub fn choice<T: Copy>(value: u32, choices: &[(u32, T)], name: &str) -> Result<T> {
    let unknown = || Error::invalid(name, format_args!("{value} is not one of its constants"));
    choices.iter().find(|choice| choice.0 == value).map(|choice| choice.1).ok_or_else(unknown)
}

pub fn present<T: ash::vk::Handle + Copy>(handle: T, name: &str) -> Result<T> {
    ensure!(!handle.is_null(), name, "it is null");
    Ok(handle)
}
