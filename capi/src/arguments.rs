//! Reads and checks what C passes. Each `name` is the argument's in the header.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::path::Path;

use navray_core::Zeroable;

use crate::error::{Error, Result, Status, guard};

/// Where C wants a value.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;
/// A handle that C owns.
pub type Owned<T> = Option<Box<T>>;

pub fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| Error::argument(format!("`{name}` is null")))
}

/// The body of each function that makes a handle, which is null unless `make` succeeds.
pub fn create<T>(out: Out<Owned<T>>, name: &str, make: impl FnOnce() -> Result<T>) -> Status {
    guard(|| {
        let handle = required(out, name)?.write(None);
        *handle = Some(Box::new(make()?));
        Ok(())
    })
}

/// Gives C an array that a handle keeps.
pub fn lend<T>(items: &[T], first: Out<*const T>, name: &str, count: Out<usize>) -> Result {
    let (first, count) = (required(first, name)?, required(count, "count")?);
    first.write(items.as_ptr());
    count.write(items.len());
    Ok(())
}

pub fn check_array<T>(first: *const T, count: usize, name: &str) -> Result {
    let fault = if first.is_null() {
        "is null".into()
    } else if !first.is_aligned() {
        format!("is not aligned to {} bytes", align_of::<T>())
    } else if count > isize::MAX as usize / size_of::<T>() {
        format!("cannot have {count} elements")
    } else {
        return Ok(());
    };
    Err(Error::argument(format!("`{name}` {fault}")))
}

/// # Safety
/// `first` is null, or points to `count` values that stay as they are during `'a`.
pub unsafe fn array<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(first, count, name)?;
    // SAFETY: the pointer and the length were just checked, and the caller vouches for the memory.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// An array that C may leave out.
///
/// # Safety
/// As for [`array()`].
pub unsafe fn optional_array<'a, T>(
    first: *const T,
    count: usize,
    name: &str,
) -> Result<Option<&'a [T]>> {
    // SAFETY: the caller's promise.
    (!first.is_null()).then(|| unsafe { array(first, count, name) }).transpose()
}

/// Copies `values` to C's array, if that has just as many places.
///
/// # Safety
/// `first` is null, or points to `count` places that C owns and nothing else is using.
pub unsafe fn fill<T: Copy>(first: *mut T, count: usize, name: &str, values: &[T]) -> Result {
    if count != values.len() {
        let needed = values.len();
        return Err(Error::argument(format!("`{name}` needs {needed} places, but has {count}")));
    }
    if count > 0 {
        check_array(first, count, name)?;
        // SAFETY: both have `count` places, and `values` is ours, so they do not overlap.
        unsafe { first.copy_from_nonoverlapping(values.as_ptr(), count) };
    }
    Ok(())
}

/// # Safety
/// `text` is null, or points to a C string that stays as it is during `'a`.
pub unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose().map_err(|_| Error::argument(format!("`{name}` is not UTF-8")))
}

/// # Safety
/// As for [`text`].
pub unsafe fn path<'a>(path: *const c_char, name: &str) -> Result<Option<&'a Path>> {
    // SAFETY: the caller's promise.
    Ok(unsafe { text(path, name) }?.map(Path::new))
}

/// Reads a struct that begins with its size, as a header of any version defines it. Fields that
/// the caller does not know are zero, and those that we do not know must be.
///
/// # Safety
/// `options` is null, or points to as many bytes as its first `usize` says. `T` has no padding, and
/// all its bit patterns are valid.
pub unsafe fn options<T: Zeroable>(options: *const T, name: &str) -> Result<T> {
    /// A larger size was never set.
    const MOST_BYTES: usize = 1024;
    let mut known = T::zeroed();
    if options.is_null() {
        return Ok(known);
    }
    // SAFETY: the struct begins with its size.
    let size = unsafe { array(options.cast::<usize>(), 1, name) }?[0];
    if size == 0 || size > MOST_BYTES || !size.is_multiple_of(size_of::<usize>()) {
        return Err(Error::argument(format!("`{name}` has size {size}: set that to its sizeof")));
    }
    // SAFETY: it has that many bytes.
    let bytes = unsafe { array(options.cast::<u8>(), size, name) }?;
    let (shared, newer) = bytes.split_at(size.min(size_of::<T>()));
    if newer.iter().any(|&byte| byte != 0) {
        let version = env!("CARGO_PKG_VERSION");
        return Err(Error::argument(format!("`{name}` sets a field that navray {version} lacks")));
    }
    // SAFETY: `shared` is no longer than a `T`, and any bytes make one.
    unsafe { (&raw mut known).cast::<u8>().copy_from(shared.as_ptr(), shared.len()) };
    Ok(known)
}
