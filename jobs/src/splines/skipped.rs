//! Counts the events that a histogram leaves out.

use anyhow::Result;
use navray_core::Real;
use navray_device::Device;
use navray_splines::{Extrapolation, NO_BIN, Per, Reweighter, Sample};

/// The most weights that are held at a time.
const WEIGHTS_AT_ONCE: usize = 1 << 22;

/// Numbers of events. Each counts once.
pub struct Skipped {
    pub no_bin: u64,
    /// Those whose weight is below 0 at some vector.
    pub negative_weight: u64,
    /// The others whose weight is 0 at some vector.
    pub zero_weight: u64,
}

/// Weighs only the events that could be skipped, which are mostly none. `values` has the sample's
/// parameters, vector after vector.
pub fn count<R: Real>(
    device: &Device,
    sample: &Sample<'_, R>,
    extrapolation: Extrapolation,
    values: &[f64],
) -> Result<Skipped> {
    let parameters = sample.splines.parameters().len();
    let range = |parameter: usize| {
        let own = values[parameter..].iter().step_by(parameters);
        own.fold([f64::MAX, f64::MIN], |[low, high], &value| [low.min(value), high.max(value)])
    };
    let sure = sample.splines.surely_positive(&(0..parameters).map(range).collect::<Vec<_>>());
    let base = |event: usize| sample.weights.map_or(R::ONE, |weights| weights[event]);
    let binned = || (0..sure.len()).filter(|&event| sample.bins[event] != NO_BIN);
    let doubtful: Vec<_> = binned().filter(|&event| !sure[event]).collect();

    // Where the splines are positive, the base weight has the sign of the whole.
    let mut lowest: Vec<_> = (0..sure.len()).map(|event| base(event).to_f64()).collect();
    if !doubtful.is_empty() {
        let sources: Vec<_> = doubtful.iter().copied().map(Some).collect();
        let mut reweighter =
            Reweighter::new(device, &sample.splines.select(&sources)?, extrapolation)?;
        doubtful.iter().for_each(|&event| lowest[event] = f64::INFINITY);
        for vectors in values.chunks(parameters * WEIGHTS_AT_ONCE.div_ceil(doubtful.len())) {
            for (&weight, &event) in
                reweighter.weights(Per::Event, vectors)?.iter().zip(doubtful.iter().cycle())
            {
                lowest[event] = lowest[event].min((weight * base(event)).to_f64());
            }
        }
    }
    Ok(Skipped {
        no_bin: (sure.len() - binned().count()) as u64,
        negative_weight: binned().filter(|&event| lowest[event] < 0.0).count() as u64,
        zero_weight: binned().filter(|&event| lowest[event] == 0.0).count() as u64,
    })
}
