//! Binned likelihoods and their gradients.

use std::ffi::c_char;
use std::path::PathBuf;
use std::sync::Mutex;

use bytemuck::Zeroable;
use navray_core::View;
use navray_device::ProcessBound;
use navray_io::files::FileError;
use navray_jobs::choice;
use navray_jobs::splines::NamedStatistic;
use navray_splines::Configuration;

use crate::arguments::{
    self, Out, Owned, array, check_array, create, fill, lend, optional_array, required, text,
};
use crate::device::Device;
use crate::error::{Error, Result, Status, free, guard, lock};
use crate::reweighter::extrapolation_named;
use crate::splines::Splines;
use crate::texts::Text;

struct Likelihood {
    inner: ProcessBound<Mutex<navray_splines::Likelihood<f32>>>,
    parameters: Vec<Text>,
}

#[repr(C)]
#[derive(Zeroable)]
struct Sample {
    size: usize,
    splines: *const Splines,
    bins: *const u32,
    weights: *const f32,
    event_count: usize,
    data: *const f64,
    bin_count: usize,
    statistic: *const c_char,
}

#[repr(C)]
#[derive(Zeroable)]
struct LikelihoodOptions {
    size: usize,
    extrapolation: *const c_char,
    prior: *const c_char,
    more_priors: *const *const c_char,
}

impl Sample {
    /// # Safety
    /// Its pointers are as the header asks, during `'a`.
    unsafe fn read<'a>(&self) -> Result<navray_splines::Sample<'a, f32>> {
        // SAFETY: the caller's promise.
        unsafe {
            let mut sample = navray_splines::Sample::new(
                &required(self.splines.as_ref(), "splines")?.set,
                array(self.bins, self.event_count, "bins")?,
                array(self.data, self.bin_count, "data")?,
            );
            sample.weights = optional_array(self.weights, self.event_count, "weights")?;
            let statistic =
                text(self.statistic, "statistic")?.map(|word| choice("`statistic`", word));
            let NamedStatistic(statistic) = statistic.transpose()?.unwrap_or_default();
            Ok(sample.with_statistic(statistic))
        }
    }
}

/// The caller's header sets how far apart samples are, so each one's size leads to the next.
///
/// # Safety
/// `next` is null, or points to `count` samples as the header asks, during `'a`.
unsafe fn read_samples<'a>(
    mut next: *const Sample,
    count: usize,
) -> Result<Vec<navray_splines::Sample<'a, f32>>> {
    if count == 0 {
        return Err(Error::argument("a likelihood needs a sample, but `count` is 0"));
    }
    check_array(next, count, "samples")?;
    let read = |index| {
        // SAFETY: the caller's promise.
        let sample = unsafe { arguments::options(next, &format!("samples[{index}]")) }?;
        next = next.wrapping_byte_add(sample.size);
        // SAFETY: the caller's promise.
        unsafe { sample.read() }.map_err(|error| error.within(format!("sample {index}")))
    };
    (0..count).map(read).collect()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_likelihood_create(
    device: Option<&Device>,
    samples: *const Sample,
    count: usize,
    options: *const LikelihoodOptions,
    likelihood: Out<Owned<Likelihood>>,
) -> Status {
    create(likelihood, "likelihood", || {
        let device = required(device, "device")?.inner()?;
        // SAFETY: the header asks for `count` samples, options that hold their size, and C strings.
        let (samples, word, prior) = unsafe {
            let options = arguments::options(options, "options")?;
            let word = text(options.extrapolation, "extrapolation")?;
            let mut prior: Vec<PathBuf> =
                crate::splines::texts(options.more_priors, "more_priors")?;
            prior.splice(..0, arguments::path(options.prior, "prior")?.map(Into::into));
            (read_samples(samples, count)?, word, prior)
        };
        let mut inner =
            navray_splines::Likelihood::new(device, &samples, extrapolation_named(word)?)?;
        if let Some(path) = prior.first() {
            let prior = Configuration::read_all(&prior, None)?.prior(inner.parameters());
            inner.set_prior(prior.map_err(|cause| FileError::new(path, cause))?);
        }
        Ok(Likelihood {
            parameters: Text::list(inner.parameters()),
            inner: Mutex::new(inner).into(),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn navray_likelihood_parameters(
    likelihood: Option<&Likelihood>,
    names: Out<*const Text>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(likelihood, "likelihood")?.parameters, names, "names", count))
}

fn with_lock(
    likelihood: Option<&Likelihood>,
    body: impl FnOnce(&mut navray_splines::Likelihood<f32>) -> Result,
) -> Status {
    guard(|| body(&mut *lock(&required(likelihood, "likelihood")?.inner)?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_likelihood_nll(
    likelihood: Option<&Likelihood>,
    values: *const f64,
    value_count: usize,
    nll: *mut f64,
    nll_count: usize,
) -> Status {
    // SAFETY: the header asks for arrays of these lengths.
    with_lock(likelihood, |inner| unsafe {
        fill(nll, nll_count, "nll", inner.batch(array(values, value_count, "values")?)?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_likelihood_gradient(
    likelihood: Option<&Likelihood>,
    values: *const f64,
    count: usize,
    nll: *mut f64,
    gradient: *mut f64,
) -> Status {
    // SAFETY: the header asks for one place for `nll`, and `count` for the others.
    with_lock(likelihood, |inner| unsafe {
        let (value, slopes) = inner.gradient(array(values, count, "values")?)?;
        fill(nll, 1, "nll", &[value])?;
        fill(gradient, count, "gradient", slopes)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_likelihood_set_weights(
    likelihood: Option<&Likelihood>,
    sample: usize,
    weights: *const f32,
    count: usize,
) -> Status {
    with_lock(likelihood, |inner| {
        // SAFETY: the header asks for `count` weights.
        let weights = unsafe { array(weights, count, "weights") }?;
        Ok(inner.set_weights(sample, View::new(weights))?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_likelihood_set_data(
    likelihood: Option<&Likelihood>,
    sample: usize,
    data: *const f64,
    count: usize,
) -> Status {
    with_lock(likelihood, |inner| {
        // SAFETY: the header asks for `count` bins.
        Ok(inner.set_data(sample, unsafe { array(data, count, "data") }?)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn navray_likelihood_free(likelihood: Owned<Likelihood>) {
    free(likelihood);
}
