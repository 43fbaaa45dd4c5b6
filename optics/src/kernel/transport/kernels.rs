//! The kernels that place photons in a geometry and move them through it.

use core::marker::PhantomData;
use core::ops::Range;

use navray_core::{DeviceCopy, Kernel, Precision, Real, View, ViewMut, Zeroable, warp};
use navray_navigation::{Navigator, Status, take_step, visit_surface};
use navray_solids::NONE;
use navray_solids::mesh::AssemblyView;
use navray_solids::tree::WorldView;

use super::TransportSettings;
use super::lanes::ballot;
use super::records::Records;
use crate::kernel::navigator::{Navigable, Place};
use crate::kernel::photon::location::VolumeOrMaterial;
use crate::kernel::photon::stepper::Straight;
use crate::kernel::photon::stored::StoredPhoton;
use crate::kernel::process::actor::OpticalProcesses;
use crate::kernel::tables::Tables;

kernels! {
    locate_in_world<R> = Locate<'_, R, WorldView<'_, R>>;
    initialise_in_world<R> = Initialise<'_, R, WorldView<'_, R, false>>;
    initialise_in_any_world<R> = Initialise<'_, R, WorldView<'_, R, true, false>>;
    initialise_in_layers<R> = Initialise<'_, R, WorldView<'_, R>>;
    transport_in_world<R> = Transport<'_, R, WorldView<'_, R, false>, false>;
    transport_in_rough_world<R> = Transport<'_, R, WorldView<'_, R, false>, false, true>;
    transport_in_any_world<R> = Transport<'_, R, WorldView<'_, R, true, false>, false, true>;
    transport_in_rough_layers<R> = Transport<'_, R, WorldView<'_, R>, false, true>;
    transport_in_layers<R> = Transport<'_, R, WorldView<'_, R>, true>;
    locate_in_scene<R> = Locate<'_, R, AssemblyView<'_>>;
    initialise_in_scene<R> = Initialise<'_, R, AssemblyView<'_>>;
    transport_in_scene<R> = Transport<'_, R, AssemblyView<'_>, false>;
    transport_in_any_scene<R> = Transport<'_, R, AssemblyView<'_>, true>;
}

/// Whether the kernels with `ROUGH` but not `RARE` have any code in this precision. Each costs
/// compile time, and `f64` is seldom wanted for its speed.
pub(crate) const fn has_rough_kernels<R: Real>() -> bool {
    matches!(R::PRECISION, Precision::Single)
}

/// Finds the volume and the material at each point.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Locate<'a, R: Real, G: Navigable<R>> {
    pub geometry: G,
    pub points: View<'a, [f64; 3]>,
    pub places: ViewMut<'a, Place>,
    pub precision: PhantomData<R>,
}

impl<R: Real, G: Navigable<R>> Kernel for Locate<'_, R, G> {
    #[inline(always)]
    fn run(&self, index: u32) {
        self.places.set(index, self.geometry.place(self.points.at(index).into()));
    }
}

/// Starts the navigator and the records of each photon that has not moved yet. Here a warp's lanes
/// all do that at once; in [`Transport`] they would take turns.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Initialise<'a, R: Real, G: Navigable<R>> {
    pub geometry: G,
    pub photons: ViewMut<'a, StoredPhoton<R>>,
    pub records: Records<'a>,
    pub max_interactions: u32,
}

impl<R: Real, G: Navigable<R>> Kernel for Initialise<'_, R, G> {
    const PORTABLE: bool = !G::IS_TUNED;

    #[inline(always)]
    fn run(&self, index: u32) {
        let mut photon = self.photons.at(index).restore(0);
        if photon.interactions == 0 || photon.status == Status::BadStart {
            self.records.begin(index, &photon);
        }
        if photon.is_alive() && photon.volume == VolumeOrMaterial::NONE {
            self.geometry.navigator(&mut G::Workspace::default()).start(&mut photon, false);
            if !photon.is_alive() {
                if photon.interactions > self.max_interactions {
                    // It lies outside the world, but may have no further flag yet.
                    return;
                }
                self.records.note(index, &photon);
            }
            // Among meshes, the first step finds the volume.
            if photon.volume != VolumeOrMaterial::NONE || !photon.is_alive() {
                self.photons.set(index, photon.store());
            }
        }
    }
}

/// Moves initialised photons until they end or pause. `RARE` and `ROUGH` are those of [`OpticalProcesses`].
///
/// Photons live for very different numbers of steps, so on a GPU a thread takes a new one as soon
/// as its last has ended. Its launch has whole blocks, and any number of them. Where the geometry
/// is [always regrouped](Navigable::IS_REGROUPED), it is built only for a CPU.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Transport<
    'a,
    R: Real,
    G: Navigable<R>,
    const RARE: bool,
    const ROUGH: bool = RARE,
> {
    pub geometry: G,
    pub tables: Tables<'a, R>,
    pub settings: TransportSettings,
    pub photons: ViewMut<'a, StoredPhoton<R>>,
    pub records: Records<'a>,
    /// One counter, from 0: the photons that a GPU's threads have taken.
    pub taken: ViewMut<'a, u32>,
}

impl<R: Real, G: Navigable<R>, const RARE: bool, const ROUGH: bool> Kernel
    for Transport<'_, R, G, RARE, ROUGH>
{
    const BLOCK_THREADS: u32 = if G::HAS_LONG_STEPS { 512 } else { 128 };
    const RESIDENT_BLOCKS: u32 = 512 / Self::BLOCK_THREADS;
    const PORTABLE: bool = RARE && !G::IS_TUNED;

    #[inline(always)]
    fn run(&self, _index: u32) {
        self.work(
            #[inline(always)]
            || self.taken.fetch_add(0, 1),
        );
    }

    #[inline(always)]
    fn run_range(&self, mut rows: Range<u32>) {
        self.work(
            #[inline(always)]
            || rows.next().unwrap_or(NONE),
        );
    }
}

impl<R: Real, G: Navigable<R>, const RARE: bool, const ROUGH: bool>
    Transport<'_, R, G, RARE, ROUGH>
{
    /// Moves the photons whose rows `next_row` gives, until it gives one past the end.
    #[inline(always)]
    fn work(&self, mut next_row: impl FnMut() -> u32) {
        if const {
            ROUGH && !RARE && !has_rough_kernels::<R>()
                || cfg!(target_arch = "nvptx64") && G::IS_REGROUPED
        } {
            unreachable!("this kernel is never launched");
        }
        let TransportSettings { seed, weighting, .. } = self.settings;
        let mut workspace = G::Workspace::default();
        let mut navigator = self.geometry.navigator(&mut workspace);
        let mut photon = StoredPhoton::<R>::zeroed().restore(seed);
        let (mut row, mut is_moving) = (0, false);
        loop {
            if !is_moving && row < self.photons.len() {
                row = next_row();
                if row < self.photons.len() {
                    photon = self.photons.at(row).restore(seed);
                    is_moving = self.settings.moves(&photon);
                }
            }
            // The vote also makes the lanes, or the whole block, begin each step as one.
            let has_work = ballot(row < self.photons.len()) != 0;
            if !(if G::HAS_LONG_STEPS { warp::any_in_block(has_work) } else { has_work }) {
                return;
            }
            if is_moving {
                let earlier = photon.interactions;
                let mut processes = OpticalProcesses::<R, RARE, ROUGH>::new(self.tables, weighting);
                if let Some(passage) =
                    take_step(&mut photon, &Straight, &mut navigator, &mut processes)
                {
                    visit_surface(&mut photon, passage, &navigator, &mut processes);
                }
                if photon.interactions != earlier {
                    self.records.note(row, &photon);
                }
                is_moving = self.settings.moves(&photon);
                if !is_moving {
                    self.photons.set(row, photon.store());
                }
            }
        }
    }
}
