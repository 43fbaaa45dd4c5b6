//! The tables of Geant4's RealSurface data set: numbers as text, packed with zlib.

use std::io::{BufReader, Read};
use std::path::Path;

use flate2::bufread::ZlibDecoder;
use navray_io::files::{self, FileError};

use super::measured::{DavisTable, LutTable};
use crate::kernel::tables::records::{DAVIS_ANGLES, DavisRow, LUT_ANGLES, LUT_THETAS};

/// The values of phi in a LUT file.
const LUT_PHIS: usize = 37;
/// The pairs of angles in one row of a DAVIS file.
const DAVIS_SAMPLES: usize = 20_000;
/// Its rows of reflected light; as many of transmitted light follow.
const DAVIS_ROWS: usize = 91;

/// Reads a table of the LUT model, such as `PolishedTeflon.z`.
pub fn read_lut(path: impl AsRef<Path>) -> Result<LutTable, FileError> {
    let (path, angles, thetas) = (path.as_ref(), LUT_ANGLES as usize, LUT_THETAS as usize);
    let values = numbers(path, angles * thetas * LUT_PHIS)?;
    let row = |angle: usize| {
        // Geant4 never draws the last theta or phi, and the first of each lies in the surface.
        let cells = (1..LUT_PHIS - 1)
            .flat_map(|phi| (1..thetas - 1).map(move |theta| phi * thetas + theta));
        // A value is the probability that Geant4 keeps a cell that it has drawn.
        let shares =
            cells.map(|cell| (cell as u32, f64::from(values[cell * angles + angle].min(1.0))));
        let mut row: Vec<_> = shares.filter(|&(_, share)| share > 0.0).collect();
        let total: f64 = row.iter().map(|(_, share)| share).sum();
        row.iter_mut().for_each(|(_, share)| *share /= total);
        if row.is_empty() { Err(no_light(path, angle)) } else { Ok(row) }
    };
    Ok(LutTable { rows: (0..angles).map(row).collect::<Result<_, _>>()? })
}

/// Reads the two tables of a DAVIS finish, such as `Rough_LUT.z` and `Rough_LUTR.z`.
pub fn read_davis(
    directions: impl AsRef<Path>,
    reflectivities: impl AsRef<Path>,
) -> Result<DavisTable, FileError> {
    let path = directions.as_ref();
    let reflectivities = numbers(reflectivities.as_ref(), DAVIS_ANGLES as usize)?;
    let values = numbers(path, 2 * DAVIS_ROWS * DAVIS_SAMPLES * 2)?;
    let (mut rows, mut samples) = (Vec::new(), Vec::new());
    let mut keep = |row: usize| {
        let (first, pairs) = (samples.len() as u32, values.as_chunks::<2>().0);
        // A pair of zeros fills a row that has fewer samples.
        let given =
            pairs[row * DAVIS_SAMPLES..][..DAVIS_SAMPLES].iter().filter(|it| **it != [0.0; 2]);
        samples.extend(given);
        [first, samples.len() as u32 - first]
    };
    for (angle, reflectivity) in reflectivities.into_iter().enumerate() {
        // Geant4 takes reflections from the row of one degree less, and needs no row head on.
        let [reflected, transmitted] = match angle {
            0 => [[0; 2]; 2],
            _ => [keep(angle - 1), keep(DAVIS_ROWS + angle)],
        };
        if angle > 0 && reflected[1] == 0 && reflectivity > 0.0 {
            return Err(no_light(path, angle));
        }
        rows.push(DavisRow { reflectivity: reflectivity.clamp(0.0, 1.0), reflected, transmitted });
    }
    Ok(DavisTable { rows, samples })
}

fn no_light(path: &Path, angle: usize) -> FileError {
    FileError::at(path, format!("{angle} degrees"), "it has no direction for reflected light")
}

/// The first `count` numbers of a file.
fn numbers(path: &Path, count: usize) -> Result<Vec<f32>, FileError> {
    /// Geant4's take 13 at the most.
    const BYTES_PER_NUMBER: usize = 20;
    /// Beyond any angle in radians, and any probability.
    const LARGEST: f32 = 10.0;
    let fault = |cause| FileError::new(path, cause);
    let file = BufReader::new(files::open_stored(path)?);
    let (most, mut text) = ((count + 16) * BYTES_PER_NUMBER, String::new());
    if ZlibDecoder::new(file).take(most as u64).read_to_string(&mut text).map_err(fault)? == most {
        return Err(FileError::new(path, format!("it is too long for a table of {count} numbers")));
    }
    let number = |(place, word): (usize, &str)| {
        word.parse().ok().filter(|value: &f32| value.abs() <= LARGEST).ok_or_else(|| {
            let cause = format!("found \"{word:.20}\"; expected an angle or a probability");
            FileError::at(path, format!("number {place}"), cause)
        })
    };
    let values = text.split_ascii_whitespace().take(count).enumerate().map(number);
    let values: Vec<_> = values.collect::<Result<_, _>>()?;
    if values.len() < count {
        return Err(FileError::new(
            path,
            format!("it has {} numbers; expected {count}", values.len()),
        ));
    }
    Ok(values)
}
