//! Runs a [`Propagator`] in either precision, and gives its results track by track in `f64`.

use std::sync::LazyLock;

use navray_core::algebra::{Matrix6, Vector6, cast};
use navray_core::{Jagged, Pod, Precision, Real, bytemuck};
use navray_device::Device;
use navray_geometry::{Detector, Transform};
use navray_navigation::field::MagneticField;
use navray_navigation::{
    Covariance, Hit, MaterialEffects, Outcome, Passage, Propagator, Results, Settings, Start,
    Status, Tracks,
};

use super::Point;

pub fn cpu() -> &'static Device {
    static CPU: LazyLock<Device> = LazyLock::new(|| Device::cpu(1).unwrap());
    &CPU
}

/// A hit, with zeros for the matrices that were not asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub surface: u32,
    pub volume: u32,
    pub passage: Passage,
    pub material_applied: i16,
    pub path: f64,
    pub position: Point,
    pub parameters: Vector6<f64>,
    pub measured: [f64; 2],
    pub covariance: Matrix6<f64>,
    pub jacobian: Matrix6<f64>,
}

impl Record {
    pub fn of<R: Real>(hit: &Hit<R>) -> Self {
        Self {
            surface: hit.surface,
            volume: hit.volume,
            passage: hit.passage(),
            material_applied: hit.material_applied,
            path: hit.path.to_f64(),
            position: cast(hit.position),
            parameters: hit.parameters.vector().map(R::to_f64),
            measured: hit.measured.map(R::to_f64),
            covariance: Matrix6::zeros(),
            jacobian: Matrix6::zeros(),
        }
    }

    /// A track that goes on from here, past the surface's material.
    pub fn onward(&self) -> Start<f64> {
        self.restart().with_material_applied(self.material_applied)
    }

    /// A track that begins where this one was.
    pub fn restart(&self) -> Start<f64> {
        Start::bound(0, self.surface, self.parameters.into())
    }
}

/// All that became of one track.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub status: Status,
    pub steps: u32,
    pub volume: u32,
    pub sensitive_hits: u32,
    pub path: f64,
    pub position: Point,
    pub direction: Point,
    pub qop: f64,
    pub time: f64,
    pub hits: Vec<Record>,
    /// The path and the thickness in X0, then both in L0.
    pub material: [f64; 4],
    /// Each material step's surface and volume, and its path, length, X0 and L0.
    pub material_steps: Vec<([u32; 2], [f64; 4])>,
}

impl Trace {
    pub fn of<R: Real>(outcome: &Outcome<R>, hits: Vec<Record>) -> Self {
        Self {
            status: outcome.status(),
            steps: outcome.steps,
            volume: outcome.volume,
            sensitive_hits: outcome.sensitive_hits,
            path: outcome.path.to_f64(),
            position: cast(outcome.position),
            direction: cast(outcome.direction),
            qop: outcome.qop.to_f64(),
            time: outcome.time.to_f64(),
            hits,
            material: [0.0; 4],
            material_steps: Vec::new(),
        }
    }

    fn of_row<R: Real>(results: &Results<R>, track: usize) -> Self {
        fn row<T>(rows: &Jagged<T>, track: usize) -> &[T] {
            if rows.rows() == 0 { &[] } else { rows.row(track) }
        }
        let hits = row(&results.hits, track).iter().map(Record::of).collect();
        let mut trace = Self::of(&results.outcomes[track], hits);
        for (hit, covariance) in trace.hits.iter_mut().zip(row(&results.covariances, track)) {
            hit.covariance = covariance.cast().matrix();
        }
        for (hit, jacobian) in trace.hits.iter_mut().zip(row(&results.jacobians, track)) {
            hit.jacobian = jacobian.map(R::to_f64);
        }
        if let Some(sum) = results.material_totals.get(track) {
            trace.material =
                [sum.path_in_x0, sum.thickness_in_x0, sum.path_in_l0, sum.thickness_in_l0]
                    .map(R::to_f64);
        }
        for step in row(&results.material_steps, track) {
            let values = [step.path, step.length, step.in_x0, step.in_l0].map(R::to_f64);
            trace.material_steps.push(([step.surface, step.volume], values));
        }
        trace
    }

    pub fn surfaces(&self) -> Vec<u32> {
        self.hits.iter().map(|hit| hit.surface).collect()
    }

    pub fn passages(&self) -> Vec<(u32, Passage)> {
        self.hits.iter().map(|hit| (hit.surface, hit.passage)).collect()
    }

    #[track_caller]
    pub fn last(&self) -> &Record {
        self.hits.last().expect("the track has a hit")
    }
}

/// Bytes, because NaN equals nothing and -0 equals 0.
pub fn bytes<R: Real>(results: &Results<R>) -> [Vec<u8>; 6] {
    fn rows<T: Pod>(rows: &Jagged<T>) -> Vec<u8> {
        [bytemuck::cast_slice(rows.offsets()), bytemuck::cast_slice(rows.items())].concat()
    }
    [
        bytemuck::cast_slice(&results.outcomes).to_vec(),
        rows(&results.hits),
        rows(&results.covariances),
        rows(&results.jacobians),
        bytemuck::cast_slice(&results.material_totals).to_vec(),
        rows(&results.material_steps),
    ]
}

/// All of a propagation but its starts. It begins with no field and no material effects.
#[derive(Clone)]
pub struct Trial<'a> {
    pub precision: Precision,
    pub detector: &'a Detector,
    pub settings: Settings,
    pub covariance: Option<Covariance<f64>>,
    pub routes: Vec<Vec<u32>>,
    pub moves: Vec<(u32, Transform)>,
}

impl<'a> Trial<'a> {
    pub fn new(precision: Precision, detector: &'a Detector) -> Self {
        let mut settings = Settings::default();
        settings.material = MaterialEffects::Off;
        Self { precision, detector, settings, covariance: None, routes: vec![], moves: vec![] }
    }

    /// One in each precision. The output of a failed test says which one it was.
    pub fn both(detector: &'a Detector) -> impl Iterator<Item = Self> {
        [Precision::Double, Precision::Single]
            .into_iter()
            .inspect(|precision| println!("in {precision:?} precision"))
            .map(|precision| Self::new(precision, detector))
    }

    pub fn with(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut trial = self.clone();
        change(&mut trial.settings);
        trial
    }

    pub fn in_field(&self, tesla: Point) -> Self {
        self.with(|settings| settings.field = MagneticField::Constant(tesla))
    }

    pub fn with_material(&self) -> Self {
        self.with(|settings| settings.material = MaterialEffects::Mean)
    }

    pub fn with_covariance(&self, covariance: Covariance<f64>) -> Self {
        Self { covariance: Some(covariance), ..self.clone() }
    }

    /// The tolerance for this precision.
    pub fn pick(&self, single: f64, double: f64) -> f64 {
        if self.precision == Precision::Single { single } else { double }
    }

    pub fn one(&self, start: Start<f64>) -> Trace {
        self.run(&[start]).remove(0)
    }

    pub fn run(&self, starts: &[Start<f64>]) -> Vec<Trace> {
        match self.precision {
            Precision::Single => self.traces::<f32>(starts),
            Precision::Double => self.traces::<f64>(starts),
        }
    }

    fn traces<R: Real>(&self, starts: &[Start<f64>]) -> Vec<Trace> {
        let results = self.results_in_any_lanes::<R>(starts);
        (0..starts.len()).map(|track| Trace::of_row(&results, track)).collect()
    }

    /// The results of the CPU's widest vectors, which narrower ones and none must give too. Every
    /// test of a hard case thus holds for the navigator that a GPU runs as well.
    pub fn results_in_any_lanes<R: Real>(&self, starts: &[Start<f64>]) -> Results<R> {
        let results = self.results::<R>(cpu(), starts);
        for bits in [256, 0].into_iter().filter(|_| results.kernel() == Some("in_lanes")) {
            let narrow = self.with(|s| s.vector_bits = bits).results::<R>(cpu(), starts);
            assert!(bits > 0 || narrow.kernel() == Some("propagate_any"));
            let (found, expected) = (bytes(&narrow), bytes(&results));
            let differing: Vec<_> =
                (0..6).filter(|&output| found[output] != expected[output]).collect();
            assert!(
                differing.is_empty(),
                "with vectors of {bits} bits, the outputs {differing:?} differ"
            );
        }
        results
    }

    /// The results as they come, in the precision `R` whatever this trial's own.
    pub fn results<R: Real>(&self, device: &Device, starts: &[Start<f64>]) -> Results<R> {
        let mut propagator = Propagator::new(device, self.detector, self.settings.clone()).unwrap();
        let mut tracks = Tracks::from(starts.iter().map(Start::cast).collect::<Vec<_>>());
        tracks.covariances.extend(self.covariance.map(|covariance| covariance.cast()));
        tracks.routes = self.routes.iter().cloned().collect();
        if !self.moves.is_empty() {
            tracks.alignment = Some(propagator.add_alignment(self.detector, &self.moves).unwrap());
        }
        propagator.run(&tracks).unwrap()
    }
}
