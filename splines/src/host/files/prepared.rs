//! navray's own file of splines, whose arrays are those of a set in memory.
//!
//! After the magic come the version and the header's length, as `u32`, and the header in JSON. Then
//! each series has its cubics, its events and, if they are shared, its events' splines. A CRC-32 of
//! everything after the magic ends the file. Numbers are little-endian.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::path::Path;

use flate2::{CrcReader, CrcWriter};
use navray_core::{Pod, Real, bytemuck};
use navray_io::files::{FileError, Output};
use serde::{Deserialize, Serialize};

use super::{FileKind, SplineFile};
use crate::host::binning::Binning;
use crate::host::error::SplineError;
use crate::host::interpolation::is_rising;
use crate::host::limits;
use crate::host::parameter::Parameter;
use crate::host::set::{Series, SplineSet};
use crate::kernel::cubic::Cubic;

pub const MAGIC: &[u8] = b"navray splines\r\n";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 1 << 30;

const _: () = assert!(cfg!(target_endian = "little"), "arrays are written as they lie in memory");

#[derive(Serialize, Deserialize)]
struct Header {
    /// 32 or 64.
    bits: usize,
    names: Vec<String>,
    events: u32,
    parameters: Vec<Parameter>,
    binning: Option<Binning>,
    series: Vec<SeriesHeader>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    needed_normalisations: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct SeriesHeader {
    parameter: u32,
    knots: Vec<f64>,
    floored: bool,
    cubics: usize,
    events: usize,
    shared: bool,
}

pub fn write<R: Real>(path: &Path, file: &SplineFile<R>) -> Result<(), FileError> {
    (limits::check_parameters(file.splines.parameters.len()))
        .and(limits::check_events(&file.splines))
        .map_err(|cause| FileError::new(path, cause))?;
    let mut output = CrcWriter::new(Output::create_as(path, &[".set"])?);
    output.get_mut().append(MAGIC)?;
    write_content(&mut output, file).map_err(|cause| FileError::caused_by(path, cause))?;
    output.into_inner().finish()
}

fn write_content<R: Real>(output: &mut CrcWriter<Output>, file: &SplineFile<R>) -> io::Result<()> {
    let describe = |series: &Series<R>| SeriesHeader {
        parameter: series.parameter,
        knots: series.knots.clone(),
        floored: series.floored,
        cubics: series.cubics.len(),
        events: series.events.len(),
        shared: series.shared.is_some(),
    };
    let header = serde_json::to_vec(&Header {
        bits: 8 * size_of::<R>(),
        names: file.splines.parameters.clone(),
        events: file.splines.events,
        parameters: file.parameters.clone(),
        binning: file.binning.clone(),
        series: file.splines.series.iter().map(describe).collect(),
        needed_normalisations: file.needed_normalisations.clone(),
    })?;
    check_header_length(header.len()).map_err(io::Error::other)?;
    output.write_all(bytemuck::bytes_of(&[VERSION, header.len() as u32]))?;
    output.write_all(&header)?;
    for series in &file.splines.series {
        output.write_all(bytemuck::cast_slice(&series.cubics))?;
        output.write_all(bytemuck::cast_slice(&series.events))?;
        output.write_all(bytemuck::cast_slice(series.shared.as_deref().unwrap_or_default()))?;
    }
    output.write_all(&output.crc().sum().to_le_bytes())
}

/// `source` is the file after its magic.
pub fn read<R: Real>(
    path: &Path,
    source: impl Read,
    parameters: Option<&[Parameter]>,
    modes: Option<&[String]>,
) -> Result<SplineFile<R>, FileError> {
    let read = || {
        let mut source = CrcReader::new(source);
        let mut header = read_header(&mut source)?;
        if let Some(difference) = header.difference(8 * size_of::<R>(), parameters, modes) {
            return Err(io::Error::other(format!("{difference}; prepare the set again")));
        }
        // Cuts are applied later, so they may change.
        for saved in &mut header.parameters {
            if let Some(now) = parameters.into_iter().flatten().find(|now| now.name == saved.name) {
                saved.cuts.clone_from(&now.cuts);
            }
        }
        read_content(&mut source, header)
    };
    read().map_err(|cause| match cause.kind() {
        io::ErrorKind::UnexpectedEof => FileError::new(path, "the file is cut short"),
        _ => FileError::new(path, cause),
    })
}

fn check_header_length(len: usize) -> Result<(), SplineError> {
    SplineError::check_count("bytes in the header", len, HEADER_BYTES)
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the file is damaged: {cause}"))
}

fn read_array<T: Pod>(source: &mut impl Read, len: usize) -> io::Result<Vec<T>> {
    // Piece by piece, so that a wrong length touches no more memory than the file has bytes, and the
    // checksum finds each piece in the cache.
    const PIECE_BYTES: usize = 1 << 18;
    let mut values = Vec::new();
    SplineError::reserve("elements of an array", &mut values, len).map_err(io::Error::other)?;
    while values.len() < len {
        let start = values.len();
        values.resize(len.min(start + PIECE_BYTES / size_of::<T>()), T::zeroed());
        source.read_exact(bytemuck::cast_slice_mut(&mut values[start..]))?;
    }
    Ok(values)
}

fn read_header(source: &mut impl Read) -> io::Result<Header> {
    let words = read_array::<u32>(source, 2)?;
    if words[0] != VERSION {
        return Err(io::Error::other(format!(
            "version {} is not supported, only {VERSION}",
            words[0]
        )));
    }
    check_header_length(words[1] as usize).map_err(damaged)?;
    let text = read_array(source, words[1] as usize)?;
    let header: Header = serde_json::from_slice(&text).map_err(damaged)?;
    header.check().map_err(damaged)?;
    Ok(header)
}

fn read_content<R: Real>(
    source: &mut CrcReader<impl Read>,
    header: Header,
) -> io::Result<SplineFile<R>> {
    let Header {
        bits,
        names,
        events,
        parameters,
        binning,
        series: described,
        needed_normalisations,
    } = header;
    let mut splines = SplineSet { parameters: names, events, series: Vec::new() };
    for SeriesHeader { parameter, knots, floored, cubics, events, shared } in described {
        let cubics = match bits == 8 * size_of::<R>() {
            true => read_array(source, cubics)?,
            false => {
                read_array::<Cubic<f64>>(source, cubics)?.iter().map(|cubic| cubic.cast()).collect()
            }
        };
        let responders = read_array(source, events)?;
        let shared = shared.then(|| read_array(source, events)).transpose()?;
        splines.series.push(Series {
            parameter,
            knots,
            floored,
            cubics,
            events: responders,
            shared,
        });
    }
    if source.crc().sum() != read_array::<u32>(source, 1)?[0] {
        return Err(damaged("its checksum is wrong"));
    }
    if !splines.series.iter().all(|series| is_consistent(series, splines.parameters.len())) {
        return Err(damaged("its arrays do not fit together"));
    }
    limits::check_events(&splines).and_then(|()| splines.check_responses()).map_err(damaged)?;
    Ok(SplineFile {
        binning,
        needed_normalisations,
        ..SplineFile::new(FileKind::Prepared, splines, parameters)
    })
}

fn is_consistent<R: Real>(series: &Series<R>, parameters: usize) -> bool {
    let splines = series.splines();
    let has_splines = match &series.shared {
        Some(shared) => shared.iter().all(|&spline| (spline as usize) < splines),
        None => series.events.len() == splines && series.events.is_sorted(),
    };
    has_splines
        && splines > 0
        && series.cubics.len().is_multiple_of(series.segments())
        && series.cubics.iter().all(|cubic| cubic.is_finite())
        && (series.parameter as usize) < parameters
        && (series.knots.is_empty() || is_rising(&series.knots))
}

impl Header {
    fn check(&self) -> Result<(), Box<dyn std::error::Error>> {
        if ![32, 64].contains(&self.bits) {
            return Err(format!("its numbers have {} bits, not 32 or 64", self.bits).into());
        }
        limits::check_parameters(self.names.len().max(self.parameters.len()))?;
        let mut known = HashSet::new();
        if let Some(name) = self.names.iter().find(|&name| !known.insert(name)) {
            return Err(SplineError::TwoParameters(name.clone()).into());
        }
        SplineError::check_count("events", self.events as usize, SplineSet::<f32>::MOST_EVENTS)?;
        if let Some(binning) = &self.binning {
            binning.check()?;
            SplineError::check_count("modes", binning.suffixes().len(), limits::MODES)?;
            SplineError::check_length("cells", self.events as usize, binning.cells())?;
        }
        Ok(())
    }

    /// The first way in which the set is not what the caller's configuration would give.
    fn difference(
        &self,
        bits: usize,
        parameters: Option<&[Parameter]>,
        modes: Option<&[String]>,
    ) -> Option<String> {
        if self.bits < bits {
            return Some(format!("it was saved in f{}, and cannot give f{bits}", self.bits));
        }
        let suffixes = self.binning.as_ref().map(Binning::suffixes);
        if let Some(difference) =
            suffixes.zip(modes).and_then(|(saved, now)| differs("mode suffixes", saved, now))
        {
            return Some(difference);
        }
        let parameters = parameters?;
        if let Some(gone) =
            self.parameters.iter().find(|saved| parameters.iter().all(|now| now.name != saved.name))
        {
            return Some(format!(
                "it was saved with parameter {}, which the configuration lacks",
                gone.name
            ));
        }
        parameters.iter().find_map(|now| {
            let Some(saved) = self.parameters.iter().find(|saved| saved.name == now.name) else {
                return Some(format!(
                    "it was saved with no configuration for parameter {}",
                    now.name
                ));
            };
            parameter_difference(saved, now)
        })
    }
}

fn differs<T: PartialEq + Serialize + ?Sized>(what: &str, saved: &T, now: &T) -> Option<String> {
    let show = |value| serde_json::to_string(value).unwrap_or_default().replace("null", "none");
    (saved != now)
        .then(|| format!("it was saved with {what} {}, but now has {}", show(saved), show(now)))
}

/// The first way in which a parameter would now get other splines than those saved.
pub fn parameter_difference(saved: &Parameter, now: &Parameter) -> Option<String> {
    let Parameter {
        name,
        interpolation,
        lowest_knot,
        highest_knot,
        knots,
        spline_name,
        modes,
        cuts: _,
    } = saved;
    let difference = differs("interpolation", interpolation, &now.interpolation)
        .or_else(|| differs("lower knot bound", lowest_knot, &now.lowest_knot))
        .or_else(|| differs("upper knot bound", highest_knot, &now.highest_knot))
        .or_else(|| differs("knots", knots, &now.knots))
        .or_else(|| differs("spline name", spline_name, &now.spline_name))
        .or_else(|| differs("modes", modes, &now.modes));
    difference.map(|difference| format!("parameter {name}: {difference}"))
}
