//! The weights of events.

use std::ffi::c_char;
use std::sync::Mutex;

use bytemuck::Zeroable;
use navray_device::ProcessBound;
use navray_jobs::choice;
use navray_jobs::splines::Beyond;
use navray_splines::{Extrapolation, Per};

use crate::arguments::{self, Out, Owned, array, create, fill, required, text};
use crate::device::Device;
use crate::error::{Result, Status, free, guard, lock};
use crate::splines::Splines;

struct Reweighter(ProcessBound<Mutex<navray_splines::Reweighter<f32>>>);

#[repr(C)]
#[derive(Zeroable)]
struct ReweighterOptions {
    size: usize,
    extrapolation: *const c_char,
}

pub fn extrapolation_named(word: Option<&str>) -> Result<Extrapolation> {
    let beyond = word.map(|word| choice::<Beyond>("`extrapolation`", word)).transpose()?;
    Ok(beyond.unwrap_or_default().into())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_reweighter_create(
    device: Option<&Device>,
    splines: Option<&Splines>,
    options: *const ReweighterOptions,
    reweighter: Out<Owned<Reweighter>>,
) -> Status {
    create(reweighter, "reweighter", || {
        let (device, splines) = (required(device, "device")?, required(splines, "splines")?);
        // SAFETY: the header asks for options that hold their size and a C string.
        let word =
            unsafe { text(arguments::options(options, "options")?.extrapolation, "extrapolation") };
        let extrapolation = extrapolation_named(word?)?;
        let inner = navray_splines::Reweighter::new(device.inner()?, &splines.set, extrapolation)?;
        Ok(Reweighter(Mutex::new(inner).into()))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_reweighter_weights(
    reweighter: Option<&Reweighter>,
    values: *const f64,
    value_count: usize,
    weights: *mut f32,
    weight_count: usize,
) -> Status {
    guard(|| {
        let mut inner = lock(&required(reweighter, "reweighter")?.0)?;
        // SAFETY: the header asks for arrays of these lengths.
        unsafe {
            let found = inner.weights(Per::Event, array(values, value_count, "values")?)?;
            fill(weights, weight_count, "weights", found)
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn navray_reweighter_free(reweighter: Owned<Reweighter>) {
    free(reweighter);
}
