//! `navray bench tracks` and `navray bench fits`.

use std::path::{Path, PathBuf};

use clap::Args;
use navray_benches::tracks::{Case, Workload, standard_count, standard_detectors};
use navray_benches::{BenchResult, Timing, fits};
use navray_core::Real;
use navray_device::Device;
use navray_geometry::Detector;
use navray_jobs::Compute;

use crate::command::progress::Progress;

#[derive(Args, Default)]
pub struct Arguments {
    /// Detectors' files or folders, or built-in names [default: toy7 and the wire chamber]
    #[arg(value_name = "DETECTOR")]
    detectors: Vec<PathBuf>,
    /// Tracks in one launch [default: a million on a GPU; for each of up to ten CPU threads,
    /// 30,000, or 10,000 fits]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    tracks: Option<u32>,
    /// Run only the cases whose names contain this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// The widest vectors that a CPU may use: 256 for AVX2 alone, 0 for none [default: 512]
    #[arg(long, value_name = "BITS")]
    vector_bits: Option<u32>,
}

pub fn measure_tracks<R: Real>(
    arguments: &Arguments,
    device: &Device,
    compute: &Compute,
) -> anyhow::Result<Vec<BenchResult>> {
    let count = arguments.tracks.unwrap_or(standard_count(device));
    arguments.measure(&Vec::from_iter(Case::all()), Case::name, &|name, detector, case| {
        let workload =
            Workload::<R>::new(device, detector, case, count, compute.seed, arguments.vector_bits);
        Ok(workload.map_err(anyhow::Error::from_boxed)?.measure(name, Timing::default())?)
    })
}

pub fn measure_fits<R: Real>(
    arguments: &Arguments,
    device: &Device,
    compute: &Compute,
) -> anyhow::Result<Vec<BenchResult>> {
    let count = arguments.tracks.unwrap_or(fits::standard_count(device));
    arguments.measure(&fits::Case::ALL, fits::Case::name, &|name, detector, case| {
        let workload = fits::Workload::<R>::new(
            device,
            detector,
            case,
            count,
            compute.seed,
            arguments.vector_bits,
        );
        Ok(workload.map_err(anyhow::Error::from_boxed)?.measure(name, Timing::default())?)
    })
}

impl Arguments {
    /// Runs each case that is wanted in each detector.
    fn measure<C: Copy>(
        &self,
        all: &[C],
        name_of: fn(C, &str) -> String,
        run: &dyn Fn(&str, &Detector, C) -> anyhow::Result<BenchResult>,
    ) -> anyhow::Result<Vec<BenchResult>> {
        let open = |path: &PathBuf| {
            let detector = navray_geometry::open(path)?;
            anyhow::Ok((short_name(path, detector.name()), detector))
        };
        let detectors = match &self.detectors[..] {
            [] => standard_detectors()?,
            paths => paths.iter().map(open).collect::<Result<_, _>>()?,
        };
        let only = self.only.as_deref().unwrap_or_default();
        let cases = detectors.iter().flat_map(|named| all.iter().map(move |&case| (named, case)));
        let cases: Vec<_> =
            cases.filter(|((name, _), case)| name_of(*case, name).contains(only)).collect();
        anyhow::ensure!(
            !cases.is_empty(),
            "no case has `{only}` in its name; names are like {}",
            name_of(all[0], &detectors[0].0)
        );

        let (progress, mut results) =
            (Progress::new("cases", Some(cases.len() as u64)), Vec::new());
        for ((name, detector), case) in cases {
            results.push(run(name, detector, case)?);
            progress.advance(1);
        }
        Ok(results)
    }
}

/// The folder's own name, also where the path is that of one of detray's files in it. A file of ACTS's
/// is a whole detector, and has that one's name.
fn short_name(path: &Path, detector: &str) -> String {
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    if path.is_file() && file.starts_with(&format!("{detector}.")) {
        return detector.into();
    }
    let full = path.canonicalize().unwrap_or(path.to_owned());
    let folder = full.parent().filter(|_| full.is_file()).unwrap_or(&full);
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
