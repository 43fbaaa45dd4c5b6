//! The paths of photons, from step records.

use std::path::Path;

use navray_core::algebra::{Vector3, cast};
use navray_core::bytemuck;
use navray_io::files::{Content, FileError};
use navray_io::npy::Reader;
use navray_optics::{Flag, OpticksPhoton};

/// Where a photon went.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PhotonPath {
    /// In mm, from its birth on.
    pub points: Vec<Vector3<f64>>,
    /// Whether it ended in a sensor.
    pub detected: bool,
}

impl PhotonPath {
    /// The path in one photon's step record, up to the first point that is unused or not finite.
    pub fn of(record: &[OpticksPhoton]) -> Self {
        let is_used = |point: &&OpticksPhoton| {
            point.latest().is_some() && point.position.iter().all(|value| value.is_finite())
        };
        let used = || record.iter().take_while(is_used);
        Self {
            points: used().map(|point| cast::<f32, f64>(point.position.into())).collect(),
            detected: used().any(|point| point.latest() == Some(Flag::Detected)),
        }
    }

    /// The first `most` paths of a file of shape `(photons, points, 4, 4)`, and the number in it.
    pub fn read(path: impl AsRef<Path>, most: usize) -> Result<(Vec<Self>, usize), FileError> {
        let path = path.as_ref();
        Content::expect(&[Content::Record], path, || Self::read_record(path, most))
    }

    fn read_record(path: &Path, most: usize) -> Result<(Vec<Self>, usize), FileError> {
        let mut reader = Reader::open(path)?;
        let &[photons, points @ 1..=1_000_000, 4, 4] = reader.shape() else {
            let shape = reader.shape();
            let cause =
                format!("its shape is {shape:?}, but a step record's is [photons, points, 4, 4]");
            return Err(FileError::new(path, cause));
        };
        let mut record = vec![OpticksPhoton::default(); points];
        let paths = (0..photons.min(most)).map(|_| {
            reader.read_into::<f32>(bytemuck::cast_slice_mut(&mut record))?;
            Ok(Self::of(&record))
        });
        Ok((paths.collect::<Result<_, FileError>>()?, photons))
    }
}
