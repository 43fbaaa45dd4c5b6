//! Picks photons, and gives each its place among those picked, in their order.

use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut};

use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::state::Photon;
use crate::kernel::photon::stored::StoredPhoton;

/// The photons of one mask.
pub(crate) const GROUP: u32 = u32::BITS;

/// Which photons to pick.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
#[non_exhaustive]
pub enum Filter {
    /// Those that have had all the flags with these [bits](Flag::bit), as for Opticks's hit mask.
    WithFlags(u32),
    /// Those that have had none of them.
    WithoutFlags(u32),
    /// Those whose latest flag is this.
    Latest(Flag),
    /// Those that are under way.
    Alive,
}

impl Filter {
    /// Those that were detected.
    pub const DETECTED: Self = Self::WithFlags(Flag::Detected.bit());

    /// Whether it picks `photon`.
    #[inline(always)]
    pub(crate) fn picks<R: Real>(self, photon: &Photon<R>) -> bool {
        match self {
            Self::WithFlags(bits) => photon.flags() & bits == bits,
            Self::WithoutFlags(bits) => photon.flags() & bits == 0,
            Self::Latest(flag) => photon.latest() == flag,
            Self::Alive => photon.is_alive(),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Pick<'a, R: Real> {
    pub(crate) photons: View<'a, StoredPhoton<R>>,
    pub(crate) filter: Filter,
    pub(crate) masks: ViewMut<'a, u32>,
    pub(crate) counts: ViewMut<'a, u64>,
}

impl<R: Real> Kernel for Pick<'_, R> {
    #[inline(always)]
    fn run(&self, group: u32) {
        let (first, mut mask) = (group * GROUP, 0);
        for member in 0..GROUP.min(self.photons.len() - first) {
            let photon = self.photons.at(first + member).restore(0);
            mask |= u32::from(self.filter.picks(&photon)) << member;
        }
        self.masks.set(group, mask);
        self.counts.set(group, mask.count_ones().into());
    }
}

// These keep their GPU code in unit tests, one of which checks it.
navray_device::kernels! {
    @in crate::kernel::PTX;
    pick<R> = Pick<'_, R>;
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct SelectionView<'a> {
    pub(crate) masks: View<'a, u32>,
    pub(crate) before: View<'a, u64>,
}

impl SelectionView<'_> {
    /// The place of the photon in `slot` among those picked, if it is one.
    #[inline(always)]
    pub fn place(&self, slot: u32) -> Option<u32> {
        let (mask, bit) = (self.masks.at(slot / GROUP), 1 << (slot % GROUP));
        let earlier = (mask & (bit - 1)).count_ones();
        if mask & bit == 0 { None } else { Some(self.before.at(slot / GROUP) as u32 + earlier) }
    }
}
