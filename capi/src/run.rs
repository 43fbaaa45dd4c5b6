//! Sends gensteps and photons through a detector.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use navray_jobs::either;
use navray_optics::source::{ChargedStep, Emission};
use navray_optics::{Filter, Flag, Settings, Source};

use crate::arguments::{self, Out, Owned, array, create, optional_array, required};
use crate::detector::Detector;
use crate::error::{Error, Result, Status};
use crate::result::{Hits, RunResult};

// The words of Opticks's rows. C does not give them the alignment that kernels ask for.
type Genstep = [u32; 24];
type Photon = [u32; 16];

#[repr(C)]
#[derive(Zeroable)]
struct RunOptions {
    size: usize,
    seed: u64,
    max_interactions: u32,
    hit_mask: u32,
    reads_weights: u64,
    every_photon: u32,
    reads_paths: u32,
}

impl RunOptions {
    fn apply(&self, mut settings: Settings) -> Result<Settings> {
        (settings.transport.seed, settings.births) = (self.seed, self.reads_paths != 0);
        if self.max_interactions != 0 {
            settings.transport.max_interactions = self.max_interactions;
        }
        settings.hits = Some(match self.hit_mask {
            0 if self.every_photon != 0 => Filter::WithFlags(0),
            _ if self.every_photon != 0 => {
                return Err(Error::argument("set `hit_mask` or `every_photon`, but not both"));
            }
            0 => Filter::DETECTED,
            mask if mask >> Flag::ALL.len() == 0 => Filter::WithFlags(mask),
            mask => {
                let message = format!("`hit_mask` is {mask:#x}, but flags have bits 0 to 15");
                return Err(Error::argument(message));
            }
        });
        Ok(settings)
    }
}

fn aligned<Words: Pod, Row: Pod>(rows: &[Words]) -> Result<Vec<Row>> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(rows.len())?;
    copy.extend(rows.iter().map(|&words| bytemuck::cast::<Words, Row>(words)));
    Ok(copy)
}

/// # Safety
/// `events` is null or has `count` numbers.
unsafe fn run(
    detector: Option<&Detector>,
    mut source: Source<'_>,
    events: *const u32,
    count: usize,
    options: &RunOptions,
) -> Result<RunResult> {
    // SAFETY: the caller's promise.
    if let Some(events) = unsafe { optional_array(events, count, "events")? } {
        source = source.with_events(events)?;
    }
    let simulation = required(detector, "detector")?.simulation.get()?;
    let (settings, mut hits) = (options.apply(simulation.settings)?, Hits::default());
    let run = simulation.device().host().run(|| {
        simulation.run(source, settings, &mut (), &mut |batch| {
            if let Some(filter) = settings.hits.filter(|_| settings.births) {
                let (births, ends) = either!(batch, |batch| {
                    let ends = batch.photons.select(filter)?.to_vec()?;
                    let ends = ends.iter().map(|end| end.restore(0).position().into());
                    (batch.births_of(filter)?, ends.collect::<Vec<_>>())
                });
                hits.extend_paths(&births, &ends)?;
            }
            Ok(hits.extend(either!(batch, |batch| batch.hits))?)
        })
    })??;
    let result = RunResult::new(hits, &run);
    if options.reads_weights == 0 && result.has_weights() {
        return Err(Error::argument(
            "these hits have weights, from a torch, a weighted run or a shifter that multiplies light; set \
             `reads_weights` in the options, and use navray_result_weights",
        ));
    }
    Ok(result)
}

/// A program that reads no weights was promised that those of its steps are not read either.
fn clear_weight(genstep: &mut navray_optics::Genstep) {
    // The step follows two rows of four words.
    const WEIGHT: usize = 8 + offset_of!(ChargedStep, weight) / size_of::<u32>();
    if matches!(genstep.emission(), Emission::Cerenkov(..) | Emission::Scintillation(..)) {
        bytemuck::cast_mut::<_, Genstep>(genstep)[WEIGHT] = 0;
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_run_gensteps(
    detector: Option<&Detector>,
    gensteps: *const Genstep,
    events: *const u32,
    count: usize,
    options: *const RunOptions,
    result: Out<Owned<RunResult>>,
) -> Status {
    // SAFETY: the header asks for `count` gensteps and events, and options that hold their size.
    create(result, "result", || unsafe {
        let mut gensteps = aligned(array(gensteps, count, "gensteps")?)?;
        let options = arguments::options(options, "options")?;
        if options.reads_weights == 0 {
            gensteps.iter_mut().for_each(clear_weight);
        }
        run(detector, Source::gensteps(gensteps), events, count, &options)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_run_photons(
    detector: Option<&Detector>,
    photons: *const Photon,
    events: *const u32,
    count: usize,
    options: *const RunOptions,
    result: Out<Owned<RunResult>>,
) -> Status {
    // SAFETY: the header asks for `count` photons and events, and options that hold their size.
    create(result, "result", || unsafe {
        let source = Source::photons(aligned(array(photons, count, "photons")?)?);
        run(detector, source, events, count, &arguments::options(options, "options")?)
    })
}
