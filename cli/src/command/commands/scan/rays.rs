//! `navray scan rays`: the volumes along straight lines.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use navray_core::{Real, Zeroable, bytemuck};
use navray_io::files::Content;
use navray_io::npy;
use navray_io::table::{Kind, TableWriter};
use navray_jobs::{Compute, Summary, too_many_faults};
use navray_navigation::Status;
use navray_optics::{OpticksPhoton, PhotonGeometry};

use crate::command::common::open_device;
use crate::command::progress::Progress;

/// The segments that are held at a time.
const BATCH_SEGMENTS: usize = 1 << 21;

#[derive(Args)]
pub struct Arguments {
    /// A GDML file or a mesh scene
    geometry: PathBuf,
    /// The rays' starts and directions, as an (N, 4, 4) array of photons
    #[arg(long, value_name = "FILE")]
    photons: PathBuf,
    /// The most volumes to follow a ray through
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    segments: u32,
    /// Write photon,segment,volume,distance_mm,nx,ny,nz
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run<R: Real>(arguments: &Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    let open = || npy::Reader::open(&arguments.photons).and_then(|it| Ok((it.photon_rows()?, it)));
    let (count, mut reader) = Content::expect(&[Content::Photons], &arguments.photons, open)?;
    let columns = [
        Kind::U64.named(["photon"]),
        Kind::U32.named(["segment"]),
        Kind::Text.named(["volume"]),
        Kind::real::<R>().named(["distance_mm", "nx", "ny", "nz"]),
    ]
    .concat();
    let mut table = TableWriter::create(&arguments.out, columns)?;
    let (device, on_host) = (open_device(compute)?, PhotonGeometry::open(&arguments.geometry)?);
    let geometry = on_host.upload::<R>(&device)?;

    let (start, progress) = (Instant::now(), Progress::new("rays", Some(count as u64)));
    let (mut segments, mut statuses) = (0, BTreeMap::<_, u64>::new());
    let batch = BATCH_SEGMENTS / arguments.segments as usize;
    for first in (0..count).step_by(batch) {
        let mut photons = vec![OpticksPhoton::zeroed(); batch.min(count - first)];
        reader.read_into::<f32>(bytemuck::cast_slice_mut(&mut photons))?;
        let rays = geometry.scan_rays(&photons, arguments.segments)?;
        table.append(photons.len(), |ray, cells| {
            for (number, segment) in (0u32..).zip(rays.segments.row(ray)) {
                let name = geometry.volume_name(segment.volume).unwrap_or_default();
                cells.integer((first + ray) as u64).integer(number).text(name);
                cells.real(R::of(segment.distance)).reals(segment.normal.iter().copied()).end_row();
            }
        })?;
        segments += rays.segments.items().len();
        rays.statuses.iter().for_each(|status| *statuses.entry(status.name()).or_default() += 1);
        progress.advance(photons.len() as u64);
    }
    table.finish()?;
    let count_of = |&status: &Status| (status, statuses.get(status.name()).copied().unwrap_or(0));
    let failure = too_many_faults("rays", Status::ALL.iter().map(count_of));
    Ok(Summary::on(&device, compute.precision)
        .with("rays", count)
        .with("segments", segments)
        .with("statuses", statuses)
        .with_text("warnings", on_host.warnings(), on_host.warnings().join("\n"))
        .with_time(start.elapsed(), count as u64)
        .with_output("out", Some(&arguments.out))
        .with_failure(failure))
}
