//! Fits in a temporary folder.

use std::fmt::Write;
use std::fs;

use navray_analysis::{Analysis, AnalysisError, Options};
use navray_core::Random;
use navray_device::Device;
use tempfile::TempDir;

pub const SPLINES: &str = "../splines/tests/data/binned.root";

/// A copy of the small example, to be changed.
pub struct Folder(pub TempDir);

impl Folder {
    pub fn small() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for entry in fs::read_dir("../examples/mach3/small").unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        Self(folder)
    }

    pub fn write(&self, name: &str, text: &str) -> &Self {
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    pub fn replace(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = fs::read_to_string(self.0.path().join(name)).unwrap();
        assert!(text.contains(old), "{name} has no {old}");
        self.write(name, &text.replacen(old, new, 1))
    }

    pub fn options(&self) -> Options {
        let base = self.0.path();
        let mut options = Options::new(base.join("fit.yaml"), base.join("branches.yaml"));
        options.base = base.into();
        options
    }

    pub fn open(&self, device: &Device) -> Result<Analysis, AnalysisError> {
        Analysis::open(device, &self.options())
    }
}

pub fn cpu() -> Device {
    Device::cpu(1).unwrap()
}

/// An item of `Systematics`.
pub fn parameter(name: &str, role: &str, [value, error]: [f64; 2], rest: &str) -> String {
    format!(
        "  - Systematic: {{Names: {{FancyName: {name}}}, Type: {role}, \
         ParameterValues: {{PreFitValue: {value:e}}}, Error: {error:e}, {rest}}}\n"
    )
}

#[derive(Clone, Copy)]
pub struct Event {
    pub energy: f64,
    pub measured: f64,
    pub angle: f64,
    pub score: f64,
    pub code: u32,
    pub weight: f64,
}

/// The channels of [`rich`].
pub const FLAVOURS: [[i32; 2]; 3] = [[14, 14], [14, 12], [-14, -12]];

/// A fit with something of everything, and the events of each of its channels.
///
/// The handler `Far` has a grid of bins, a cut and oscillation. `Near` has the first channel's
/// events in three boxes, without oscillation, and keeps its squares. After the small example's 12
/// parameters come `tilt`, `offset` and `dial`.
pub fn rich() -> (Folder, Vec<Vec<Event>>) {
    let (folder, mut all) = (Folder::small(), Vec::new());
    for channel in 0..3 {
        let (mut random, mut events) = (Random::new(5, channel, 0), Vec::new());
        let mut text = String::from("energy,measured,angle,score,code,weight\n");
        for _ in 0..1500 {
            let ([a, b, angle, score], [c, d]) =
                (random.uniform_four(), random.uniform_pair::<f64>());
            // Few energies and classes make groups of many events. Some are on an edge.
            let energy = 0.25 + 0.5 * f64::floor(7.0 * a);
            let measured = if b < 0.05 { 0.5 } else { 1.4 * b - 0.1 };
            let (code, weight) = (1 + (4.0 * c) as u32, d - 0.1);
            writeln!(text, "{energy},{measured},{angle},{score},{code},{weight}").unwrap();
            events.push(Event { energy, measured, angle, score, code, weight });
        }
        folder.write(&format!("events_{channel}.csv"), &text);
        all.push(events);
    }
    fs::copy(SPLINES, folder.0.path().join("splines.root")).unwrap();
    let mut text = fs::read_to_string(folder.0.path().join("parameters.yaml")).unwrap();
    text = text.replace("Type: Oscillation", "Type: Oscillation\n      SampleNames: [far]");
    text += &parameter(
        "tilt",
        "Functional",
        [0.0, 0.1],
        "Mode: [0, 1], KinematicCuts: [Angle: [0.2, null]]",
    );
    text += &parameter("offset", "Functional", [0.0, 0.02], "Correlations: [tilt: 0.4]");
    text += &parameter(
        "dial",
        "Spline",
        [0.3, 0.5],
        "SplineInformation: {SplineName: my_dial, Mode: [0]}",
    );
    folder.write("parameters.yaml", &text);
    folder.replace("modes.yaml", "ccqe", "qe");
    folder.replace("fit.yaml", "[samples.yaml]", "[samples.yaml, near.yaml]");
    folder.replace("fit.yaml", "XsecFix:", "Unused:");
    folder.replace("branches.yaml", "shifts:", "  Angle: angle\n  Score: score\nshifts:");
    folder.replace(
        "branches.yaml",
        "  energy_scale:",
        "  tilt: {RecoNeutrinoEnergy: angle - 0.5, Angle: sqrt(energy)}\n  offset: {Score: 1}\n  energy_scale:",
    );
    let inputs =
        "InputFiles: {mtupleprefix: events_, mtuplesuffix: .csv, splineprefix: splines.root}";
    let channel = |(file, [from, to]): (usize, [i32; 2])| {
        format!("{{Name: c{file}, mtuplefile: {file}, nutype: {from}, oscnutype: {to}}}")
    };
    let channels = FLAVOURS.into_iter().enumerate().map(channel).collect::<Vec<_>>().join(", ");
    folder.write("samples.yaml", &format!(
        "{{SampleHandlerName: Far, MaCh3ModeConfig: modes.yaml, NuOsc: {{NuOscConfigFile: oscillator.yaml}},
          LikelihoodOptions: {{TestStatistic: Barlow-Beeston, UpdateW2: yes}}, Samples: [Grid],
          Grid: {{SampleTitle: Grid, {inputs}, OscChannels: [{channels}],
            SelectionCuts: [{{KinematicStr: Score, Bounds: [0.3, '']}}, {{KinematicStr: Angle, Bounds: [0.1, 5]}}],
            Binning: {{VarStr: [RecoNeutrinoEnergy, Angle],
              BinEdges: [[{{linspace: {{nb: 4, low: 0, up: 1}}}}, 1.25], [0, 0.5, 1]]}}}}}}"
    ));
    folder.write("near.yaml", &format!(
        "{{SampleHandlerName: Near, MaCh3ModeConfig: modes.yaml, LikelihoodOptions: {{UpdateW2: no}},
          Samples: [Boxes], OscChannels: {{Shared: [{{Name: all, mtuplefile: ['0*']}}]}},
          Boxes: {{SampleTitle: Boxes, {inputs}, OscChannels: Shared,
            Binning: {{VarStr: [RecoNeutrinoEnergy, Angle], Uniform: false,
              Bins: [[[0, 1], [0, 0.5]], [[0, 0.25], [0.5, 1]], [[0.5, 1], [0.5, 1]]]}}}}}}"
    ));
    (folder, all)
}

/// Vectors within the bounds, from near the central values to four errors away.
pub fn vectors(analysis: &Analysis, count: u32) -> Vec<Vec<f64>> {
    let vector = |number: u32| {
        let (mut random, reach) =
            (Random::new(9, number, 0), 4.0 * f64::from(number + 1) / f64::from(count));
        let value = |own: &navray_analysis::Parameter| {
            let pull = reach * (2.0 * random.uniform_pair::<f64>()[0] - 1.0);
            (own.central + pull * own.error).clamp(own.bounds[0] + 1e-5, own.bounds[1] - 1e-5)
        };
        analysis.parameters().iter().map(value).collect()
    };
    (0..count).map(vector).collect()
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
