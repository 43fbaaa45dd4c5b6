//! The track fit. Its library is tested here too, which spares a build of its drivers.

mod command;
mod devices;
mod exact;
mod pulls;
mod reference;
mod resolution;

use navray::core::algebra::Vector3;
use navray::core::grid::{Binning, Bounds};
use navray::core::{Jagged, Real};
use navray::device::Device;
use navray::fit::{Candidates, FitSettings, Fits, Fitter, Measurement};
use navray::geometry::builtin::ToyDetector;
use navray::geometry::material::Material;
use navray::geometry::shape::ConcentricCylinder;
use navray::geometry::{Detector, DetectorBuilder, Slab, Surface, SurfaceKind, Transform, Volume};
use navray::navigation::field::{Field, FieldMap, MagneticField, Outside, Solenoid};
use navray::navigation::generator::{Momentum, Polar, TrackGenerator};
use navray::navigation::interaction::Straggling;
use navray::navigation::{Hit, MaterialEffects, Propagator, Settings, Start};

fn cpu() -> Device {
    Device::cpu(1).unwrap()
}

fn toy() -> Detector {
    let mut toy = ToyDetector::default();
    toy.endcap_layers = 7;
    toy.build().unwrap()
}

fn alone(mut volume: Volume, surfaces: impl IntoIterator<Item = Surface>) -> Detector {
    volume.surfaces.splice(..0, surfaces);
    let mut builder = DetectorBuilder::new("test");
    builder.add(volume);
    builder.build().unwrap()
}

/// Cylinders of silicon, filled with `between`. Their `loc0` is an angle.
fn barrel(radii: &[f64], thickness: f64, between: Option<Material>) -> Detector {
    let layer = |&radius: &f64| {
        let shape = ConcentricCylinder { radius, min_z: -2000.0, max_z: 2000.0 };
        Surface::sensitive(Transform::identity(), shape)
            .with_material(Slab { material: Material::SILICON, thickness })
    };
    let mut tube = Volume::tube("barrel", [0.0, 1100.0], [-2100.0, 2100.0]);
    tube.material = between.map(Into::into);
    alone(tube, radii.iter().map(layer))
}

/// For each surface, the widths that are `sigmas` mm on it.
fn resolutions(detector: &Detector, sigmas: [f64; 2]) -> Vec<[f64; 2]> {
    let radius = |it: &Surface| it.masks[0].shape.radius().unwrap_or(1.0);
    detector.surfaces().map(|(_, it)| [sigmas[0] / radius(it), sigmas[1]]).collect()
}

/// A short solenoid's field, which ends abruptly within the toy detector.
fn map() -> MagneticField {
    let axis = |end: f64, cells| Binning::regular(-end, end, cells, Bounds::Closed).unwrap();
    let (axes, coil) = (
        [axis(200.0, 10), axis(200.0, 10), axis(900.0, 30)],
        Solenoid::<f64>::new(2.0, 500.0, 900.0),
    );
    FieldMap::sample_cartesian(axes, |at| coil.at(at)).unwrap().with_outside(Outside::Zero).into()
}

fn in_field(field: MagneticField) -> FitSettings {
    let mut settings = FitSettings::default();
    settings.field = field;
    settings
}

fn two_tesla() -> FitSettings {
    in_field(MagneticField::Constant(Vector3::z() * 2.0))
}

fn gun(count: u64, pt: &str, eta: &str) -> Vec<Start<f64>> {
    let mut generator = TrackGenerator::default();
    generator.momentum = Momentum::Transverse(pt.parse().unwrap());
    generator.polar = Polar::Eta(eta.parse().unwrap());
    generator.vertex_spread = Vector3::z() * 20.0;
    generator.tracks(0..count).unwrap().starts
}

/// Simulated tracks.
struct Sample {
    detector: Detector,
    settings: FitSettings,
    resolutions: Vec<[f64; 2]>,
    starts: Vec<Start<f64>>,
    /// Those on sensitive surfaces.
    hits: Jagged<Hit<f64>>,
}

impl Sample {
    fn new(
        detector: Detector,
        settings: FitSettings,
        sigmas: [f64; 2],
        starts: Vec<Start<f64>>,
    ) -> Self {
        let resolutions = resolutions(&detector, sigmas);
        let mut simulation = Settings::default();
        (simulation.field, simulation.particle) = (settings.field.clone(), settings.particle);
        simulation.resolutions.clone_from(&resolutions);
        simulation.material = match settings.material {
            true => MaterialEffects::Simulated(Straggling::Gaussian),
            false => MaterialEffects::Off,
        };
        let propagator = Propagator::new(&cpu(), &detector, simulation).unwrap();
        let hits = propagator.run(&starts.clone().into()).unwrap().hits;
        let is_sensed = |hit: &Hit<f64>| hit.kind() == SurfaceKind::Sensitive;
        let hits = hits.iter().map(|row| row.iter().copied().filter(is_sensed)).collect();
        Self { detector, settings, resolutions, starts, hits }
    }

    fn measurements(&self, track: usize) -> Vec<Measurement<f64>> {
        let of = |hit: &Hit<f64>| {
            Measurement::new(hit.surface, hit.measured, self.resolutions[hit.surface as usize])
        };
        self.hits.row(track).iter().map(of).collect()
    }

    /// The tracks' measurements, once `change` has seen them.
    fn changed<R: Real>(
        &self,
        change: impl Fn(usize, &mut Vec<Measurement<f64>>),
    ) -> Candidates<R> {
        let mut candidates = Candidates::default();
        for track in 0..self.starts.len() {
            let mut measurements = self.measurements(track);
            change(track, &mut measurements);
            candidates.measurements.push_row(measurements.iter().map(Measurement::cast));
        }
        candidates
    }

    fn candidates<R: Real>(&self) -> Candidates<R> {
        self.changed(|_, _| ())
    }

    fn fit<R: Real>(&self, candidates: &Candidates<R>) -> Fits<R> {
        Fitter::new(&cpu(), &self.detector, self.settings.clone()).unwrap().fit(candidates).unwrap()
    }

    /// d0, z0, phi, theta and q/p of a track that starts on the z axis.
    fn true_perigee(&self, track: usize) -> [f64; 5] {
        let (position, _, p, charge) = self.starts[track].as_free().unwrap();
        [0.0, position.z, p.y.atan2(p.x), p.x.hypot(p.y).atan2(p.z), charge / p.dot(&p).sqrt()]
    }
}

/// Within 4.5 standard errors, and `slack`.
#[track_caller]
fn assert_normal(what: &str, pulls: &[f64], slack: f64) {
    let count = pulls.len() as f64;
    let mean = pulls.iter().sum::<f64>() / count;
    let width = (pulls.iter().map(|pull| (pull - mean).powi(2)).sum::<f64>() / count).sqrt();
    let is_normal = mean.abs() < 4.5 / count.sqrt() + slack
        && (width - 1.0).abs() < 4.5 / (2.0 * count).sqrt() + slack;
    assert!(is_normal && count > 100.0, "{what}: {count} pulls have mean {mean} and width {width}");
}
