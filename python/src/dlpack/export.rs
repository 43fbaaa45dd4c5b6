//! Lends results to other libraries.

use std::ffi::{CStr, c_void};
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use navray::core::{Pod, ViewMut};
use navray::device::Buffer;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::abi::{CAPSULE, Managed, Place, Scalar, Tensor, VERSION, VERSIONED_CAPSULE, Versioned};
use crate::cuda;
use crate::device::{OnDevice, detached};
use crate::error::{Error, Result};

/// The bytes of a finished result, on the host or a GPU. They last as long as any array over them.
#[pyclass(frozen, module = "navray._native")]
pub struct Memory(Arc<Block>);

struct Block {
    address: usize,
    bytes: usize,
    gpu: Option<u32>,
    was_lent: AtomicBool,
    owner: Box<dyn Owner>,
}

impl Block {
    /// A consumer's kernels may still be queued, on any stream and also after it has let go.
    fn wait_for_consumers(&self) -> Result<()> {
        self.gpu.filter(|_| self.was_lent.load(Relaxed)).map_or(Ok(()), cuda::wait_for_all_streams)
    }
}

trait Owner: Send + Sync {
    /// A copy on the host, unless it is there already.
    fn download(&self) -> Result<Option<Memory>>;
}

impl<T: Send + Sync> Owner for Vec<T> {
    fn download(&self) -> Result<Option<Memory>> {
        Ok(None)
    }
}

impl<T: Pod + Send + Sync> Owner for OnDevice<Buffer<T>> {
    fn download(&self) -> Result<Option<Memory>> {
        Ok(self
            .device()
            .is_gpu()
            .then(|| Ok::<_, Error>(self.own()?.to_vec()?))
            .transpose()?
            .map(Memory::from))
    }
}

impl Drop for Block {
    /// The buffer's pool is about to reuse it.
    fn drop(&mut self) {
        // If this fails the context is lost, and nothing runs any more.
        let _ = self.wait_for_consumers();
    }
}

impl<T: Pod + Send + Sync> From<Vec<T>> for Memory {
    fn from(mut values: Vec<T>) -> Self {
        let (address, bytes) = (values.as_mut_ptr().expose_provenance(), size_of_val(&values[..]));
        Self(Arc::new(Block {
            address,
            bytes,
            gpu: None,
            was_lent: false.into(),
            owner: Box::new(values),
        }))
    }
}

impl Memory {
    /// Waits for the work on `buffer`, so that any stream may read it.
    pub fn of_buffer<T: Pod + Send + Sync>(mut buffer: Buffer<T>) -> Result<Self> {
        buffer.device().wait()?;
        // SAFETY: a view is `repr(C)`, as kernels need, and begins with its pointer.
        let first = unsafe { std::mem::transmute_copy::<ViewMut<T>, *mut T>(&buffer.view_mut()) };
        Ok(Self(Arc::new(Block {
            address: first.expose_provenance(),
            bytes: buffer.len() * size_of::<T>(),
            gpu: cuda::ordinal(buffer.device()),
            was_lent: false.into(),
            owner: Box::new(OnDevice::from(buffer)),
        })))
    }
}

#[pymethods]
impl Memory {
    #[getter]
    fn nbytes(&self) -> usize {
        self.0.bytes
    }

    /// DLPack's device type and number.
    #[getter]
    fn place(&self) -> (i32, i32) {
        self.0.gpu.map_or((Place::HOST, 0), |ordinal| (Place::CUDA, ordinal as i32))
    }

    /// The same bytes on the host, after all that any library has queued for them.
    fn on_host(&self, py: Python<'_>) -> Result<Self> {
        detached(py, || {
            self.0.wait_for_consumers()?;
            Ok(self.0.owner.download()?.unwrap_or_else(|| Self(self.0.clone())))
        })
    }

    /// The address of the first byte, for another library that may use it from now on.
    fn lend(&self, py: Python<'_>) -> Result<usize> {
        py.detach(|| self.0.wait_for_consumers())?;
        self.0.was_lent.store(true, Relaxed);
        Ok(self.0.address)
    }

    /// The capsule of an array within these bytes. The offset and the strides count elements.
    fn capsule<'py>(
        &self,
        py: Python<'py>,
        scalar: (char, usize),
        offset: u64,
        axes: Vec<(u64, u64)>,
        versioned: bool,
    ) -> Result<Bound<'py, PyCapsule>> {
        let scalar = Scalar::of_numpy(scalar.0, scalar.1)
            .ok_or_else(|| Error::input("DLPack takes only integers and floats"))?;
        let is_empty = axes.iter().any(|&(len, _)| len == 0);
        let last = axes.iter().try_fold(offset, |last, &(len, stride)| {
            last.checked_add(len.saturating_sub(1).checked_mul(stride)?)
        });
        if !is_empty && last.is_none_or(|last| last >= (self.0.bytes / scalar.bytes()) as u64) {
            return Err(Error::input("the array reaches past its memory"));
        }

        let (shape, strides): (Vec<_>, Vec<_>) =
            axes.iter().map(|&(len, stride)| (len as i64, stride as i64)).unzip();
        let (kind, ordinal) = self.place();
        // Some consumers ignore `byte_offset`.
        let address = self.lend(py)? + if is_empty { 0 } else { offset as usize * scalar.bytes() };
        let tensor = Tensor {
            data: ptr::with_exposed_provenance_mut(address),
            place: Place { kind, ordinal },
            dimensions: shape.len() as i32,
            scalar,
            shape: shape.as_ptr(),
            strides: strides.as_ptr(),
            byte_offset: 0,
        };
        let (kept, context) = ((shape, strides, self.0.clone()), ptr::null_mut());
        Ok(match versioned {
            true => {
                let deleter = delete::<Versioned>;
                lend(py, Versioned { version: VERSION, context, deleter, flags: 0, tensor }, kept)
            }
            false => lend(py, Managed { tensor, context, deleter: delete::<Managed> }, kept),
        }?)
    }
}

/// A tensor's shape, strides and memory.
type Kept = (Vec<i64>, Vec<i64>, Arc<Block>);

/// A consumer sees only the header, which comes first.
#[repr(C)]
struct Loan<H> {
    header: H,
    kept: Kept,
}

trait Header {
    const NAME: &CStr;
}

impl Header for Managed {
    const NAME: &CStr = CAPSULE;
}

impl Header for Versioned {
    const NAME: &CStr = VERSIONED_CAPSULE;
}

fn lend<H: Header>(py: Python<'_>, header: H, kept: Kept) -> PyResult<Bound<'_, PyCapsule>> {
    let loan = NonNull::from(Box::leak(Box::new(Loan { header, kept }))).cast();
    // SAFETY: the loan lives until the consumer, or else the destructor, deletes it.
    unsafe { PyCapsule::new_with_pointer_and_destructor(py, loan, H::NAME, Some(unless_used::<H>)) }
}

/// Needs no interpreter, so a consumer may call it from any thread.
unsafe extern "C" fn delete<H>(loan: *mut c_void) {
    // SAFETY: `lend` leaked this box, and DLPack calls a deleter once.
    drop(unsafe { Box::from_raw(loan.cast::<Loan<H>>()) });
}

/// A consumer renames the capsule when it takes over the duty to delete.
unsafe extern "C" fn unless_used<H: Header>(capsule: *mut ffi::PyObject) {
    // SAFETY: Python hands over a capsule from `lend`, which under this name still owns its loan.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, H::NAME.as_ptr()) == 1 {
            delete::<H>(ffi::PyCapsule_GetPointer(capsule, H::NAME.as_ptr()));
        }
    }
}
