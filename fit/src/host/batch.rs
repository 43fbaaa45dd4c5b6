//! The buffers of some tracks, and the order of their stages.

use navray_core::{Jagged, Real, View, ViewMut};
use navray_device::{Buffer, DeviceError, DeviceJagged};
use navray_navigation::internals::by_direction;
use navray_navigation::{Particle, Start};

use super::fitter::Fitter;
use super::settings::FitError;
use super::tracks::{Candidates, Fit, Fits};
use crate::kernel::export::Export;
use crate::kernel::field::SharedField;
use crate::kernel::job::{Job, Stage};
use crate::kernel::links::Quad;
use crate::kernel::matter::Site;
use crate::kernel::records::{
    Estimate, MOST_MEASUREMENTS, Measurement, Node, Point, Prior, Progress, State,
};
use crate::kernel::seed::Seed;
use crate::kernel::status::FitStatus;

const STAGES: [Stage; 4] = [Stage::Seed, Stage::RoughFit, Stage::Survey, Stage::Fit];

/// Tracks on a device, with all the memory that their fits need.
pub struct Batch<'a, R: Real> {
    fitter: &'a Fitter<R>,
    offsets: Vec<u32>,
    memory: Memory<R>,
    /// The tracks of the launch that is under way.
    current: Buffer<u32>,
    headings: Buffer<Start<R>>,
    links: Buffer<Quad<R>>,
    /// The most measurements that a track has.
    longest: u32,
    states: Buffer<State<R>>,
}

/// What a [`Job`] looks at.
struct Memory<R: Real> {
    queues: [Buffer<u32>; 4],
    queue_lengths: Buffer<u32>,
    measurements: DeviceJagged<Measurement<R>>,
    particles: Buffer<Particle<R>>,
    seeds: Buffer<Point<R>>,
    priors: Buffer<Prior<R>>,
    progress: Buffer<Progress<R>>,
    nodes: Buffer<Node<R>>,
    estimates: Buffer<Estimate<R>>,
    sites: Buffer<Site<R>>,
    spare_sites: u32,
}

impl<R: Real> Memory<R> {
    fn job<'a>(&'a mut self, fitter: &Fitter<R>, tracks: View<'a, u32>) -> Job<'a, R> {
        let settings = &fitter.settings;
        Job {
            tracks,
            queues: self.queues.each_mut().map(Buffer::view_mut),
            queue_lengths: self.queue_lengths.view_mut(),
            measurements: self.measurements.view(),
            particles: self.particles.view(),
            seeds: self.seeds.view(),
            priors: self.priors.view(),
            progress: self.progress.view_mut(),
            nodes: self.nodes.view_mut(),
            estimates: self.estimates.view_mut(),
            sites: self.sites.view_mut(),
            target: fitter.target,
            tolerance: R::of(settings.tolerance),
            outlier_cut: R::of(settings.outlier_cut),
            given_qop: R::of(settings.qop.unwrap_or(0.0)),
            horizon: R::of(fitter.horizon),
            spare_sites: self.spare_sites,
            holds_qop: settings.qop.is_some() || !settings.has_field(),
            material: settings.material,
        }
    }
}

impl<'a, R: Real> Batch<'a, R> {
    pub(super) fn new(
        fitter: &'a Fitter<R>,
        candidates: &Candidates<R>,
        spare_sites: u32,
    ) -> Result<Self, FitError> {
        let (device, Candidates { measurements, particles, .. }) = (fitter.device(), candidates);
        let (tracks, (seeds, priors)) = (measurements.rows(), fitter.prepare_seeds(candidates)?);
        let nodes = tracks + measurements.items().len();
        let states = if fitter.settings.states { nodes } else { tracks };
        let usual = [fitter.settings.particle.cast()];
        let lengths = measurements.iter().map(|row| row.len() as u32);
        let longest = lengths.filter(|&it| it <= MOST_MEASUREMENTS).max().unwrap_or(0);
        let queue = || device.buffer(tracks);
        let memory = Memory {
            queues: [queue()?, queue()?, queue()?, queue()?],
            queue_lengths: device.buffer(STAGES.len() + 1)?,
            measurements: device.upload_jagged(measurements)?,
            particles: device.upload(if particles.is_empty() { &usual } else { particles })?,
            seeds: device.upload(&seeds)?,
            priors: device.upload(&priors)?,
            progress: device.buffer(tracks)?,
            nodes: device.zeroed(nodes)?,
            estimates: device.buffer(states)?,
            sites: device.buffer(nodes - tracks + tracks * spare_sites as usize)?,
            spare_sites,
        };
        Ok(Self {
            fitter,
            offsets: measurements.offsets().into(),
            memory,
            current: queue()?,
            headings: device.buffer(tracks)?,
            links: fitter.links(tracks, longest + spare_sites)?,
            longest,
            states: device.buffer(states)?,
        })
    }

    /// Fits the tracks from their measurements on, and waits for that.
    pub fn run(&mut self) -> Result<(), DeviceError> {
        let Self { fitter, memory, current, headings, links, longest, states, .. } = self;
        let (device, detector, count) = (fitter.device(), fitter.detector(), current.len() as u32);
        let seed = |job: Job<'_, R>, headings: ViewMut<'_, Start<R>>, count| {
            let (field, middles) = (SharedField(fitter.field.view()), fitter.middles.view());
            device.enqueue(&Seed { job, detector, field, middles, headings }, count)
        };
        memory.progress.enqueue_clear()?;
        memory.queue_lengths.enqueue_clear()?;
        seed(memory.job(fitter, View::EMPTY), headings.view_mut(), count)?;

        // Tracks of like direction have like sites, so lanes and warps stay in step. Each queue
        // keeps most of the order of the one before.
        let order = by_direction(device, headings.view())?;
        memory.queue_lengths.enqueue_clear()?;
        fitter.refine(memory.job(fitter, order.view()), links, *longest, Stage::RoughFit)?;
        loop {
            let lengths = memory.queue_lengths.to_vec()?;
            let Some(place) = lengths[..STAGES.len()].iter().position(|&length| length > 0) else {
                break;
            };
            std::mem::swap(current, &mut memory.queues[place]);
            memory.queue_lengths.write_at(place, &[0])?;
            let job = memory.job(fitter, current.view().slice(0..lengths[place]));
            match STAGES[place] {
                Stage::Seed => seed(job, headings.view_mut(), lengths[place])?,
                Stage::Survey => fitter.survey(job)?,
                Stage::RoughFit => fitter.refine(job, links, *longest, Stage::RoughFit)?,
                Stage::Fit => fitter.refine(job, links, lengths[STAGES.len()], Stage::Fit)?,
            }
        }
        let (job, states) = (memory.job(fitter, View::EMPTY), states.view_mut());
        device.launch(&Export { job, detector, states }, states.len())
    }

    /// Fetches the fits of the last [`run`](Self::run).
    pub fn results(&self) -> Result<Fits<R>, DeviceError> {
        let (progress, states) =
            (self.memory.progress.enqueue_to_host()?, self.states.enqueue_to_host()?);
        let (progress, states) = (progress.read()?, states.read()?);
        let (on_target, at_nodes) = states.split_at(progress.len());
        let settings = &self.fitter.settings;
        let parameters = if settings.qop.is_some() || !settings.has_field() { 4 } else { 5 };
        let fit = |((progress, state), ends): ((&Progress<R>, &State<R>), &[u32])| {
            // Only a track with a prior needs so little.
            let counts_prior = progress.needed == 1 && progress.target_site > 0;
            match FitStatus::ALL[progress.status as usize] {
                FitStatus::Fitted if state.covariance.is_valid() => Fit {
                    status: FitStatus::Fitted,
                    parameters: state.parameters,
                    covariance: state.covariance,
                    chi2: progress.chi2,
                    ndf: progress.coordinates.saturating_sub(if counts_prior {
                        0
                    } else {
                        parameters
                    }),
                    measurements: ends[1] - ends[0] - progress.outliers,
                    outliers: progress.outliers,
                    holes: progress.holes,
                },
                FitStatus::Fitted => Fit::failed(FitStatus::MissedTarget),
                status => Fit::failed(status),
            }
        };
        let tracks: Vec<_> =
            progress.iter().zip(on_target).zip(self.offsets.windows(2)).map(fit).collect();
        let rows = tracks.iter().zip(self.offsets.windows(2)).map(|(fit, ends)| {
            let end = ends[usize::from(fit.status == FitStatus::Fitted)];
            at_nodes[ends[0] as usize..end as usize].iter().copied()
        });
        Ok(Fits {
            states: if settings.states { rows.collect() } else { Jagged::default() },
            tracks,
        })
    }
}
