//! Borrows another library's array.

use std::borrow::Cow;

use navray::core::{Pod, View, bytemuck};
use navray::device::{Buffer, Device};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict};

use super::abi::{CAPSULE, Managed, Place, Scalar, Tensor, VERSION, VERSIONED_CAPSULE, Versioned};
use crate::cuda;
use crate::error::{Error, Result};

/// Any object with `__dlpack__`, to read. As with NumPy's own functions, the caller must not change
/// it from another thread meanwhile.
pub struct Array {
    /// Keeps the memory. It is never marked as used, so its producer frees the tensor with it.
    _capsule: Py<PyCapsule>,
    address: usize,
    gpu: Option<u32>,
    /// Every GPU can read such memory, and DLPack may say 0 for its `gpu`.
    is_managed: bool,
    scalar: Scalar,
    shape: Vec<usize>,
    is_contiguous: bool,
}

/// What the rows of an array must be: its name for messages, its scalar and the shape of one row.
pub type Form<'a> = (&'a str, Scalar, &'a [usize]);

/// An array where a device's kernels can read it.
pub enum Resident<'a, T> {
    InPlace(View<'a, T>),
    Copied(Buffer<T>),
}

impl<T: Pod> Resident<'_, T> {
    pub fn view(&self) -> View<'_, T> {
        match self {
            Self::InPlace(view) => *view,
            Self::Copied(buffer) => buffer.view(),
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for Array {
    type Error = PyErr;

    fn extract(source: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let capsule = request(&source)?;
        let tensor = if let Ok(pointer) = capsule.pointer_checked(Some(VERSIONED_CAPSULE)) {
            // SAFETY: every version's structure begins with its version.
            let [major, _] = unsafe { pointer.cast::<[u32; 2]>().read() };
            if major != VERSION[0] {
                return Err(Error::input(format_args!("DLPack {major} is not known")).into());
            }
            // SAFETY: a capsule of this name and version holds this structure, while it lives.
            unsafe { &(*pointer.cast::<Versioned>().as_ptr()).tensor }
        } else {
            let pointer = capsule.pointer_checked(Some(CAPSULE))?;
            // SAFETY: a capsule of this name holds this structure, while it lives.
            unsafe { &(*pointer.cast::<Managed>().as_ptr()).tensor }
        };
        Ok(Self::of(tensor, capsule.clone().unbind())?)
    }
}

/// Asks for the capsule. A GPU's array is then ready once the default stream is done.
fn request<'py>(source: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyCapsule>> {
    let (py, options) = (source.py(), PyDict::new(source.py()));
    let (kind, _): (i32, i32) = source.call_method0(intern!(py, "__dlpack_device__"))?.extract()?;
    if matches!(kind, Place::CUDA | Place::CUDA_MANAGED) {
        options.set_item(intern!(py, "stream"), cuda::DEFAULT_STREAM)?;
    }
    let ask = || source.call_method(intern!(py, "__dlpack__"), (), Some(&options));
    options.set_item(intern!(py, "max_version"), (VERSION[0], VERSION[1]))?;
    let capsule = match ask() {
        // Older libraries know no versions.
        Err(error) if error.is_instance_of::<PyTypeError>(py) => {
            options.del_item("max_version").and_then(|()| ask())
        }
        answer => answer,
    };
    Ok(capsule?.cast_into()?)
}

impl Array {
    fn of(tensor: &Tensor, capsule: Py<PyCapsule>) -> Result<Self> {
        let list = |first: *const i64| match (first.is_null(), tensor.dimensions) {
            // SAFETY: the shape and the strides have an element for each dimension.
            (false, len @ 1..) => unsafe { std::slice::from_raw_parts(first, len as usize) },
            _ => &[],
        };
        let (shape, mut step) = (list(tensor.shape), 1);
        let in_order = shape.iter().zip(list(tensor.strides)).rev().all(|(&len, &stride)| {
            let fits = len == 1 || stride == step;
            step *= len;
            fits
        });
        let gpu = match tensor.place.kind {
            Place::HOST | Place::PINNED_HOST => None,
            Place::CUDA | Place::CUDA_MANAGED => Some(tensor.place.ordinal as u32),
            kind => {
                return Err(Error::input(format_args!(
                    "an array must be in host or CUDA memory, but has DLPack's device type {kind}"
                )));
            }
        };
        Ok(Self {
            _capsule: capsule,
            address: tensor.data.expose_provenance() + tensor.byte_offset as usize,
            gpu,
            is_managed: tensor.place.kind == Place::CUDA_MANAGED,
            scalar: tensor.scalar,
            shape: shape.iter().map(|&len| len as usize).collect(),
            is_contiguous: in_order || shape.contains(&0),
        })
    }

    pub fn is_on_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// The number of rows, each of which is a `T`.
    fn rows<T>(&self, (name, scalar, row): Form<'_>) -> Result<usize> {
        let spelt =
            |scalar: Scalar, lens: Vec<String>| format!("{scalar} of shape ({})", lens.join(", "));
        let words = |lens: &[usize]| lens.iter().map(usize::to_string).collect::<Vec<_>>();
        if self.scalar != scalar || self.shape.get(1..) != Some(row) {
            let wanted = spelt(scalar, [vec!["N".into()], words(row)].concat());
            let found = spelt(self.scalar, words(&self.shape));
            return Err(Error::input(format_args!("{name} must be {wanted}, but are {found}")));
        }
        if !self.is_contiguous {
            return Err(Error::input(format_args!("{name} must be contiguous, in C's order")));
        }
        assert_eq!(row.iter().product::<usize>() * scalar.bytes(), size_of::<T>(), "{name}");
        Ok(self.shape[0])
    }

    /// The rows of a host's array. They are copied only if they are not aligned for `T`.
    pub fn host<T: Pod>(&self, form: Form<'_>) -> Result<Cow<'_, [T]>> {
        let len = self.rows::<T>(form)? * size_of::<T>();
        if let Some(ordinal) = self.gpu {
            let name = form.0;
            return Err(Error::input(format_args!(
                "{name} are on cuda:{ordinal}, not on the host"
            )));
        }
        if len == 0 {
            return Ok(Cow::Borrowed(&[]));
        }
        let first = std::ptr::with_exposed_provenance(self.address);
        // SAFETY: the tensor is contiguous host memory of this length, which the capsule keeps.
        let bytes = unsafe { std::slice::from_raw_parts::<u8>(first, len) };
        Ok(bytemuck::try_cast_slice(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
            let mut copy = vec![T::zeroed(); len / size_of::<T>()];
            bytemuck::cast_slice_mut(&mut copy).copy_from_slice(bytes);
            Cow::Owned(copy)
        }))
    }

    /// The rows for `device`'s kernels: in place if they are there, or else copied from the host.
    /// The caller waits for the device before it lets this array go.
    pub fn on<T: Pod>(&self, device: &Device, form: Form<'_>) -> Result<Resident<'_, T>> {
        let (name, rows) = (form.0, self.rows::<T>(form)?);
        let rows = u32::try_from(rows).or(Err(navray::device::DeviceError::TooLong(rows)))?;
        let Some(ordinal) = self.gpu else {
            return Ok(match self.host(form)? {
                Cow::Borrowed(rows) if !device.is_gpu() => Resident::InPlace(View::new(rows)),
                rows => Resident::Copied(device.upload(&rows)?),
            });
        };
        let Some(own) = cuda::ordinal(device).filter(|&own| own == ordinal || self.is_managed)
        else {
            return Err(Error::input(format_args!(
                "{name} are on cuda:{ordinal}, not on {device}"
            )));
        };
        if rows == 0 {
            return Ok(Resident::InPlace(View::EMPTY));
        }
        if !self.address.is_multiple_of(align_of::<T>()) {
            let bytes = align_of::<T>();
            return Err(Error::input(format_args!("{name} must be aligned to {bytes} bytes")));
        }
        cuda::wait_for_default_stream(ordinal)?;
        if own != ordinal {
            cuda::wait_for_default_stream(own)?;
        }
        let first = std::ptr::with_exposed_provenance(self.address);
        // SAFETY: these rows are aligned, on this GPU and written, and the capsule keeps them.
        Ok(Resident::InPlace(unsafe { View::from_raw(first, rows, device.space()) }))
    }
}
