//! A kernel's code for each executor.

use std::io;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use flate2::read::GzDecoder;
use navray_core::Kernel;

use crate::host::cpu;
use crate::host::error::DeviceError;

/// A kernel that a [`Device`](crate::Device) can launch.
///
/// [`kernels!`](crate::kernels) implements it for both executors. An empty `impl` gives a kernel
/// for the CPU alone, and needs no build script.
pub trait Launch: Kernel {
    #[doc(hidden)]
    fn entry() -> Entry<Self> {
        // SAFETY: this is the entry of `Self`.
        unsafe { Entry::of::<Self>(None).cast() }
    }

    /// Checks, with no GPU, that this kernel has GPU code built from the present source.
    fn check_ptx() -> Result<(), DeviceError> {
        Self::entry().ptx()?.module().map(drop)
    }
}

#[doc(hidden)]
pub struct Entry<K> {
    /// Needs a pointer to a `K`.
    run_range: unsafe fn(*const (), Range<u32>),
    ptx: Option<Ptx>,
    kernel: PhantomData<fn(K) -> K>,
}

impl Entry<()> {
    pub const fn of<K: Kernel>(ptx: Option<Ptx>) -> Self {
        Self { run_range: cpu::run_range::<K>, ptx, kernel: PhantomData }
    }

    /// # Safety
    /// `K` must be the type that this entry was made for, lifetimes aside.
    pub unsafe fn cast<K>(&self) -> Entry<K> {
        Entry { run_range: self.run_range, ptx: self.ptx, kernel: PhantomData }
    }
}

impl<K: Kernel> Entry<K> {
    pub(crate) fn name(&self) -> &'static str {
        self.ptx.map_or(std::any::type_name::<K>(), |ptx| ptx.name)
    }

    pub(crate) fn run_range(&self, kernel: &K, indices: Range<u32>) {
        // SAFETY: `cast` promises that the function was made for `K`.
        unsafe { (self.run_range)(std::ptr::from_ref(kernel).cast(), indices) }
    }

    pub(crate) fn ptx(&self) -> Result<Ptx, DeviceError> {
        self.ptx.ok_or_else(|| DeviceError::CpuOnly { kernel: self.name().into() })
    }
}

/// One entry point in a crate's compressed PTX.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Ptx {
    pub name: &'static str,
    pub packed: &'static [u8],
    pub fingerprint: &'static str,
}

impl Ptx {
    /// The crate's PTX without its other entries, which the driver would compile for nothing.
    pub(crate) fn module(&self) -> Result<String, DeviceError> {
        let stale = || DeviceError::StalePtx { kernel: self.name.into() };
        // A run loads several kernels of one crate, whose text can take 30 ms to unpack.
        static UNPACKED: Mutex<Vec<(&[u8], String)>> = Mutex::new(Vec::new());
        let mut unpacked = UNPACKED.lock().unwrap_or_else(PoisonError::into_inner);
        let known = unpacked.iter().position(|(packed, _)| *packed == self.packed);
        if known.is_none() {
            let text = io::read_to_string(GzDecoder::new(self.packed)).map_err(|_| stale())?;
            unpacked.push((self.packed, text));
        }
        let all = &unpacked[known.unwrap_or(unpacked.len() - 1)].1;

        let mut parts = all.split(".visible .entry ");
        let (mut module, mut current) = (parts.next().unwrap_or_default().to_owned(), false);
        for part in parts {
            let (entry, rest) = part.split_once("\n}").ok_or_else(stale)?;
            if entry.strip_prefix(self.name).is_some_and(|entry| entry.starts_with('(')) {
                current = entry.contains(self.fingerprint);
                module.extend([".visible .entry ", entry, "\n}"]);
            }
            module += rest;
        }
        if current { Ok(module) } else { Err(stale()) }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use flate2::{Compression, read::GzEncoder};

    use super::*;

    fn module(name: &'static str, fingerprint: &'static str) -> Result<String, DeviceError> {
        let text =
            "head\n.visible .entry ab(\n{\n// f00d\n}\nshared\n.visible .entry a(\n{\n// f00d\n}\n";
        let mut packed = Vec::new();
        GzEncoder::new(text.as_bytes(), Compression::fast()).read_to_end(&mut packed).unwrap();
        Ptx { name, packed: packed.leak(), fingerprint }.module()
    }

    #[test]
    fn a_module_holds_one_entry_and_all_that_is_shared() {
        assert_eq!(
            module("a", "f00d").unwrap(),
            "head\n\nshared\n.visible .entry a(\n{\n// f00d\n}\n"
        );
    }

    #[test]
    fn ptx_from_other_source_or_without_the_entry_is_refused() {
        assert_eq!(module("a", "beef"), Err(DeviceError::StalePtx { kernel: "a".into() }));
        assert_eq!(module("b", "f00d"), Err(DeviceError::StalePtx { kernel: "b".into() }));
    }
}
