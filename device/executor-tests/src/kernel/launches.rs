//! Kernels with awkward arguments and block sizes, and kernels that panic.

use navray_core::{DeviceCopy, Kernel, ViewMut};

use crate::kernel::memory::Wide;

#[repr(u32)]
#[derive(Clone, Copy, DeviceCopy)]
pub enum Choice {
    Narrow(u8),
    Broad(f64),
}

/// Writes back its arguments, which have padding and every alignment.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Echo<'a> {
    pub flag: bool,
    pub wide: Wide,
    pub short: i16,
    pub choices: [Choice; 2],
    pub heard: ViewMut<'a, [f64; 4]>,
}

impl Kernel for Echo<'_> {
    fn run(&self, index: u32) {
        let choice = match self.choices[index as usize] {
            Choice::Narrow(byte) => byte.into(),
            Choice::Broad(real) => real,
        };
        let word = self.wide.0[7 - index as usize];
        self.heard.set(index, [u8::from(self.flag).into(), word.into(), self.short.into(), choice]);
    }
}

/// Has no fields, and panics at index 2.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct FailAtTwo;

impl FailAtTwo {
    /// Where it panics.
    pub const LINE: u32 = line!() + 5;
}

impl Kernel for FailAtTwo {
    fn run(&self, index: u32) {
        assert!(index != 2);
    }
}

/// Panics, with a formatted message, at every index from this one on.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct FailFrom(pub u32);

impl Kernel for FailFrom {
    fn run(&self, index: u32) {
        assert!(index < self.0, "{index} is too far");
    }
}

/// Counts the runs of the first and of the last index, in blocks whose size does not divide 2^32.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct VisitEnds<'a> {
    pub last: u32,
    pub visits: ViewMut<'a, u32>,
}

impl Kernel for VisitEnds<'_> {
    const BLOCK_THREADS: u32 = 96;
    const RESIDENT_BLOCKS: u32 = 4;

    fn run(&self, index: u32) {
        if index == 0 || index >= self.last {
            self.visits.fetch_add(index.min(1), 1);
        }
    }
}

navray_device::kernels! {
    echo = Echo<'_>;
    fail_at_two = FailAtTwo;
    fail_from = FailFrom;
    visit_ends = VisitEnds<'_>;
}
