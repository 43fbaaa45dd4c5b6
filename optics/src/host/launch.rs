//! Picks the kernel that moves a setup's photons, and queues it.

use navray_core::warp::LANES;
use navray_core::{Kernel, Real, ViewMut};
use navray_device::{Device, DeviceError, Launch};
use navray_solids::TestCounter;
use navray_solids::tree::{DeviceWorld, WorldView};

use crate::host::geometry::Shapes;
use crate::host::tables::ProcessSet;
use crate::kernel::navigator::Navigable;
use crate::kernel::photon::stored::StoredPhoton;
use crate::kernel::regroup::kernels::Regroup;
use crate::kernel::regroup::pool::{MOST_DEPTH, PoolSize};
use crate::kernel::regroup::stages::SAVED_ENTRIES;
use crate::kernel::tables::Tables;
use crate::kernel::transport::TransportSettings;
use crate::kernel::transport::kernels::{Initialise, Transport, has_rough_kernels};
use crate::kernel::transport::records::Records;

/// More threads than any GPU holds at once. Those that start late find no photon left.
const GPU_THREADS: u32 = 1 << 18;
/// With fewer photons, pools are seldom full, and only costly solids make them worth while.
const LEAST_REGROUPED: u32 = 1_000_000;

/// All that a transport kernel takes but the geometry.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a, R: Real> {
    pub stream: &'a Device,
    pub tables: Tables<'a, R>,
    pub settings: TransportSettings,
    pub photons: ViewMut<'a, StoredPhoton<R>>,
    pub records: Records<'a>,
    /// One counter, from 0.
    pub taken: ViewMut<'a, u32>,
    pub counter: TestCounter<'a>,
}

impl<'a, R: Real> Job<'a, R> {
    /// Queues the smallest kernel that has these shapes and processes.
    pub fn enqueue(self, shapes: &'a Shapes<R>, needed: ProcessSet) -> Result<(), DeviceError> {
        let is_tuned = self.stream.runs_tuned_kernels() && self.settings.weighting.is_plain();
        let processes = if is_tuned { needed } else { ProcessSet::All };
        match (shapes, processes) {
            (Shapes::World(world), _) => self.in_world(world, processes),
            (Shapes::Scene(meshes), ProcessSet::Plain) => {
                self.transport::<_, false, false>(meshes.view().counting(self.counter))
            }
            (Shapes::Scene(meshes), _) => {
                self.transport::<_, true, true>(meshes.view().counting(self.counter))
            }
        }
    }

    fn in_world(self, world: &'a DeviceWorld<R>, processes: ProcessSet) -> Result<(), DeviceError> {
        let any = world.view().counting(self.counter);
        let common = world.common_view().map(|view| view.counting(self.counter));
        let uniform = world.uniform_view().map(|view| view.counting(self.counter));
        let is_general = processes == ProcessSet::All || !has_rough_kernels::<R>();
        let is_gpu = self.stream.is_gpu();
        // Among boxes, filing a photon costs more than regrouping saves.
        let is_large = self.photons.len() >= LEAST_REGROUPED && !world.has_only_boxes();
        let regroups = is_gpu && !is_general && (is_large || world.has_costly_solids());
        match (common, uniform) {
            (Some(view), _) if processes == ProcessSet::Plain && regroups => {
                self.regroup::<false, false, false, false>(view)
            }
            (Some(view), _) if processes == ProcessSet::Plain => {
                self.transport::<_, false, false>(view)
            }
            _ if is_general && is_gpu => self.regroup::<true, true, true, true>(any),
            _ if is_general => self.transport::<_, true, true>(any),
            (Some(view), _) if regroups => self.regroup::<false, false, false, true>(view),
            (Some(view), _) => self.transport::<_, false, true>(view),
            (_, Some(view)) if is_gpu => self.regroup::<true, false, false, true>(view),
            (_, Some(view)) => self.transport::<_, false, true>(view),
            _ if is_gpu => self.regroup::<true, true, false, true>(any),
            _ => self.transport::<_, false, true>(any),
        }
    }

    /// Queues what comes first, and gives the kernel that follows it.
    fn initialise<G: Navigable<R>, const RARE: bool, const ROUGH: bool>(
        self,
        geometry: G,
    ) -> Result<Transport<'a, R, G, RARE, ROUGH>, DeviceError>
    where
        Initialise<'a, R, G>: Launch,
    {
        let Self { stream, tables, settings, photons, records, taken, .. } = self;
        let max_interactions = settings.max_interactions;
        stream
            .enqueue(&Initialise { geometry, photons, records, max_interactions }, photons.len())?;
        Ok(Transport { geometry, tables, settings, photons, records, taken })
    }

    fn transport<G: Navigable<R>, const RARE: bool, const ROUGH: bool>(
        self,
        geometry: G,
    ) -> Result<(), DeviceError>
    where
        Initialise<'a, R, G>: Launch,
        Transport<'a, R, G, RARE, ROUGH>: Launch,
    {
        let mut count = self.photons.len();
        if self.stream.is_gpu() {
            let block = Transport::<R, G, RARE, ROUGH>::BLOCK_THREADS;
            count = count.min(GPU_THREADS).next_multiple_of(block);
        }
        self.stream.enqueue(&self.initialise::<G, RARE, ROUGH>(geometry)?, count)
    }

    fn regroup<const SOLIDS: bool, const THIN: bool, const RARE: bool, const ROUGH: bool>(
        self,
        world: WorldView<'a, R, SOLIDS, THIN>,
    ) -> Result<(), DeviceError>
    where
        Initialise<'a, R, WorldView<'a, R, SOLIDS, THIN>>: Launch,
        for<'b> Regroup<'b, R, SOLIDS, THIN, RARE, ROUGH>: Launch,
    {
        let (stream, photons) = (self.stream, self.photons.len());
        let threads = Regroup::<R, SOLIDS, THIN, RARE, ROUGH>::BLOCK_THREADS;
        let blocks = stream.multiprocessors()?.min(photons.div_ceil(threads / LANES));
        let share = photons.div_ceil(blocks.max(1));
        let width = share.div_ceil(threads / LANES).clamp(1, LANES);
        let size = PoolSize { width, depth: (2 * share.div_ceil(width)).clamp(1, MOST_DEPTH) };
        let mut tickets = stream.buffer((blocks * size.slots()) as usize)?;
        let mut stacks = stream.buffer(tickets.len() * SAVED_ENTRIES as usize)?;
        let (tickets, stacks) = (tickets.view_mut(), stacks.view_mut());
        let transport = self.initialise::<_, RARE, ROUGH>(world)?;
        stream.enqueue(&Regroup { transport, tickets, stacks, size }, blocks * threads)
    }
}
