//! A geometry with its optical properties, on a device.

use std::ffi::c_char;

use bytemuck::Zeroable;
use navray_device::ProcessBound;
use navray_jobs::photons::{Physics, Simulation, open_geometry};
use navray_jobs::{choice, options_from_json};

use crate::arguments::{self, Out, Owned, create, lend, required, text};
use crate::device::Device;
use crate::error::{Error, Status, free, guard};
use crate::texts::Text;

pub struct Detector {
    pub simulation: ProcessBound<Simulation>,
    sensors: Vec<Sensor>,
    warnings: Vec<Text>,
}

#[repr(C)]
#[derive(Zeroable)]
struct DetectorOptions {
    size: usize,
    rules: *const c_char,
    precision: *const c_char,
    optics: *const c_char,
    physics: *const c_char,
}

#[repr(C)]
struct Sensor {
    name: Text,
    position: [f64; 3],
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_detector_load(
    device: Option<&Device>,
    path: *const c_char,
    options: *const DetectorOptions,
    detector: Out<Owned<Detector>>,
) -> Status {
    create(detector, "detector", || {
        let device = required(device, "device")?;
        // SAFETY: the header asks for C strings, and for options that hold their size.
        let (path, optics, [rules, precision, physics]) = unsafe {
            let options = arguments::options(options, "options")?;
            let texts = [
                text(options.rules, "rules")?,
                text(options.precision, "precision")?,
                text(options.physics, "physics")?,
            ];
            (arguments::path(path, "path")?, arguments::path(options.optics, "optics")?, texts)
        };
        let mut physics: Physics = options_from_json(physics.unwrap_or("{}"))?;
        physics.rules =
            rules.map(str::parse).transpose().map_err(Error::argument)?.or(physics.rules);
        let precision = precision.map(|word| choice("`precision`", word)).transpose()?;
        let (path, inner) = (required(path, "path")?, device.inner()?);
        let simulation = inner.host().run(|| {
            let geometry = open_geometry(path, optics)?;
            // Each run has its own seed.
            Simulation::new(inner, precision.unwrap_or_default(), &geometry, &physics, 0)
        })??;
        let sensors = (simulation.sensors().iter())
            .map(|sensor| Sensor { name: Text::new(&sensor.name), position: sensor.position })
            .collect();
        let warnings = Text::list(&[device.warning.as_slice(), simulation.warnings()].concat());
        Ok(Detector { sensors, warnings, simulation: simulation.into() })
    })
}

#[unsafe(no_mangle)]
extern "C" fn navray_detector_sensors(
    detector: Option<&Detector>,
    sensors: Out<*const Sensor>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(detector, "detector")?.sensors, sensors, "sensors", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_detector_warnings(
    detector: Option<&Detector>,
    warnings: Out<*const Text>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(detector, "detector")?.warnings, warnings, "warnings", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_detector_free(detector: Owned<Detector>) {
    free(detector);
}
