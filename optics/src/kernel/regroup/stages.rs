//! The stages of a step. Each takes a slot's place among all, and gives its next key.

use navray_core::warp::fence_in_block;
use navray_core::{Real, Record, Zeroable};
use navray_navigation::{Actor, Navigator, Stepper, Traveller, visit_surface};
use navray_solids::VolumeId;
use navray_solids::bvh::Stack;
use navray_solids::tree::{Progress, Stop};

use super::kernels::Regroup;
use super::key::{EMPTY, ENTERING, IN_BULK, LEAVING, TESTING, TRACING};
use crate::kernel::navigator::tree::TreeNavigator;
use crate::kernel::photon::flight::Flight;
use crate::kernel::photon::state::Photon;
use crate::kernel::photon::stepper::Straight;
use crate::kernel::photon::stored::StoredPhoton;
use crate::kernel::process::actor::OpticalProcesses;
use crate::kernel::transport::kernels::Transport;

/// A trace whose stack has more entries does not pause.
pub(crate) const SAVED_ENTRIES: u32 = 12;

/// What a slot holds. The photon stays in its row, as it was before its step.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct Ticket {
    progress: Progress,
    row: u32,
    /// These two are counts that a stored photon lacks.
    steps: u32,
    stalls: u32,
    spare: u32,
}

impl Ticket {
    #[inline(always)]
    pub fn new(row: u32) -> Self {
        Self { row, progress: Progress::NOT_BEGUN, ..Self::zeroed() }
    }
}

impl<'a, R: Real, const SOLIDS: bool, const THIN: bool, const RARE: bool, const ROUGH: bool>
    Regroup<'a, R, SOLIDS, THIN, RARE, ROUGH>
{
    /// Draws a step's plan. Each stage does so again, from the same random numbers.
    #[inline(always)]
    fn plan(
        &self,
        photon: &mut Photon<R>,
        navigator: &mut impl Navigator<R, Photon<R>>,
    ) -> (OpticalProcesses<'a, R, RARE, ROUGH>, Flight<R>) {
        let Transport { tables, settings, .. } = self.transport;
        let mut processes = OpticalProcesses::new(tables, settings.weighting);
        let span = navigator.prepare(photon);
        photon.open_step(span);
        processes.before_step(photon);
        let length = photon.close_step();
        (processes, Straight.step(photon, length))
    }

    /// Traces the step to its end, or to the next costly daughter.
    #[inline(always)]
    pub(super) fn trace(&self, place: u32, stack: &mut Stack) -> u32 {
        let Transport { geometry: world, photons, settings, .. } = self.transport;
        let mut ticket = self.tickets.at(place);
        if ticket.row >= photons.len() {
            return EMPTY;
        }
        let mut photon = photons.at(ticket.row).restore(settings.seed);
        if !settings.moves(&photon) {
            return EMPTY;
        }
        let (_, flight) = self.plan(&mut photon, &mut TreeNavigator::new(world, stack));
        let (volume, saved) = (photon.volume.as_volume(), place * SAVED_ENTRIES);
        for entry in 0..ticket.progress.entries() {
            *stack.entry(entry) = self.stacks.at(saved + entry);
        }
        world.trace_on(
            stack,
            &mut ticket.progress,
            volume,
            (flight.start, flight.direction, flight.length),
            #[inline(always)]
            |daughter, entries| entries <= SAVED_ENTRIES && world.is_costly(daughter),
        );
        for entry in 0..ticket.progress.entries() {
            self.stacks.set(saved + entry, *stack.entry(entry));
        }
        self.tickets.set(place, ticket);

        let Stop { distance, body } = ticket.progress.stop();
        match ticket.progress.daughter() {
            VolumeId::NONE if flight.stop_at(R::of(distance)) > R::ONE => IN_BULK,
            VolumeId::NONE if VolumeId(body) == volume => LEAVING + world.family(volume),
            VolumeId::NONE => ENTERING + world.family(VolumeId(body)),
            daughter => TESTING + world.family(daughter),
        }
    }

    /// The rest of a traced step, which has `reached` a face or not.
    #[inline(always)]
    pub(super) fn finish(&self, place: u32, stack: &mut Stack, reached: bool) -> u32 {
        let Transport { geometry: world, photons, settings, records, .. } = self.transport;
        let Ticket { progress, row, .. } = self.tickets.at(place);
        let mut navigator = TreeNavigator::new(world, stack);
        navigator.stop = progress.stop();
        if reached {
            let StoredPhoton { position, direction, volume, .. } = photons.at(row);
            navigator.interface =
                world.cross(volume.as_volume(), position, direction, navigator.stop);
        }
        // Crossing needs every register, so the rest is read only now.
        fence_in_block();
        let (ticket, mut photon) = (self.tickets.at(place), photons.at(row).restore(settings.seed));
        (photon.steps, navigator.stalls) = (ticket.steps, ticket.stalls);
        let earlier = photon.interactions;
        let (mut processes, flight) = self.plan(&mut photon, &mut navigator);
        if photon.is_alive() {
            let stop = flight.stop_at(R::of(ticket.progress.stop().distance));
            let distance = photon.follow(&flight, stop.min(R::ONE));
            processes.after_step(&mut photon, distance);
            if let Some(passage) = navigator.pass(&mut photon, distance, reached) {
                visit_surface(&mut photon, passage, &navigator, &mut processes);
            }
        }
        if photon.interactions != earlier {
            records.note(row, &photon);
        }
        photons.set(row, photon.store());
        self.tickets.set(place, Ticket { steps: photon.steps, stalls: navigator.stalls, ..ticket });
        if settings.moves(&photon) {
            TRACING + world.family(photon.volume.as_volume())
        } else {
            EMPTY
        }
    }
}
