//! A geometry with its optical properties, on a device.

use std::ffi::c_char;

use bytemuck::Zeroable;
use navray_core::Real;
use navray_optics::files::OpticsFile;
use navray_optics::{PhotonGeometry, Rules, Settings, Setup, Simulation, Source};

use crate::arguments::{self, Out, Owned, choose, create, lend, required, text};
use crate::device::Device;
use crate::error::{Result, Status, free, guard};
use crate::result::{Hits, RunResult};
use crate::texts::Text;

pub struct Detector {
    pub setup: Box<dyn AnyPrecision>,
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
}

#[repr(C)]
struct Sensor {
    name: Text,
    position: [f64; 3],
}

pub trait AnyPrecision: Send + Sync {
    fn run(&self, source: Source<'_>, settings: Settings) -> Result<RunResult>;
}

impl<R: Real> AnyPrecision for Setup<R> {
    fn run(&self, source: Source<'_>, settings: Settings) -> Result<RunResult> {
        let mut hits = Hits::default();
        let totals =
            Simulation::new(self, settings).stream(source, |batch| hits.extend(batch.hits))?;
        Ok(RunResult::new(hits, &totals.tally))
    }
}

impl Detector {
    fn new<R: Real>(device: &Device, geometry: &PhotonGeometry, rules: Rules) -> Result<Self> {
        let setup = Setup::<R>::new(&device.inner, geometry, rules)?;
        let sensors = (setup.sensors().iter())
            .map(|sensor| Sensor { name: Text::new(&sensor.name), position: sensor.position })
            .collect();
        Ok(Self { sensors, warnings: Text::list(setup.warnings()), setup: Box::new(setup) })
    }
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
        let (path, optics, rules, precision) = unsafe {
            let options = arguments::options(options, "options")?;
            let path = arguments::path(path, "path")?;
            let optics = arguments::path(options.optics, "optics")?;
            (path, optics, text(options.rules, "rules")?, text(options.precision, "precision")?)
        };
        let rules = choose(rules, "rules", &Rules::ALL.map(|rules| (rules.name(), rules)))?;
        let is_double = choose(precision, "precision", &[("f32", false), ("f64", true)])?;
        let mut geometry = PhotonGeometry::open(required(path, "path")?)?;
        if let Some(optics) = optics {
            OpticsFile::read(optics)?.apply(&mut geometry)?;
        }
        let rules = rules.unwrap_or(geometry.default_rules());
        match is_double {
            Some(true) => Detector::new::<f64>(device, &geometry, rules),
            _ => Detector::new::<f32>(device, &geometry, rules),
        }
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
