//! Reads how well a detector's sensors measure.

use std::collections::BTreeMap;
use std::path::Path;

use navray_geometry::{Detector, SurfaceKind};
use navray_io::files::FileError;
use navray_io::table::{Column, Row, Table};
use wildmatch::WildMatchPattern;

const SIGMAS: [&str; 2] = ["sigma0", "sigma1"];
const SELECTORS: [&str; 3] = ["volume", "acts_volume", "layer"];
const MOST_ROWS: usize = 10_000;
const LONGEST_PATTERN: usize = 1000;

/// What a row can tell sensors apart by: the volume's index, and two parts of the geometry id.
type Group = (usize, u64, u64);

/// Reads `sigma0,sigma1` for the sensors that `volume` (an index, or a name in which `*` is any
/// text), `acts_volume` and `layer` (parts of the geometry id) pick. An empty or absent selector
/// picks all, and a later row overrides an earlier one. An empty sigma is not measured.
///
/// Gives [`Settings::resolutions`](crate::Settings::resolutions). Sensors that no row picks have
/// the `usual` widths; without those they are refused.
pub fn read_resolutions(
    path: impl AsRef<Path>,
    detector: &Detector,
    usual: Option<[f64; 2]>,
) -> Result<Vec<[f64; 2]>, FileError> {
    let mut table = Table::open(path.as_ref(), &[&SELECTORS[..], &SIGMAS].concat())?;
    let sigmas = [Some(table.column(SIGMAS[0])?), table.optional_column(SIGMAS[1])?];
    let [volume, acts_volume, layer] = SELECTORS.map(|name| table.optional_column(name));
    let selectors = [volume?, acts_volume?, layer?];
    if let Some((_, name)) =
        table.header().find(|(column, name)| is_unknown_selector(name, *column, &selectors))
    {
        let cause = format!("sensors are picked by {}, and not by {name}", SELECTORS.join(", "));
        return Err(table.header_error(cause));
    }

    let groups: Vec<_> = (detector.surfaces())
        .map(|(volume, it)| {
            let id = it.source.unwrap_or(0);
            let group = (volume as usize, id >> 56, id >> 36 & 0xfff);
            (it.kind == SurfaceKind::Sensitive).then_some(group)
        })
        .collect();
    let mut widths: BTreeMap<Group, _> = groups.iter().flatten().map(|&it| (it, usual)).collect();
    let mut rows = 0;
    while let Some(row) = table.next_row()? {
        rows += 1;
        if rows > MOST_ROWS {
            return Err(row.error(format!("there are more than {MOST_ROWS} rows, the limit")));
        }
        let (own, mut picks_any) = ([sigma(row, sigmas[0])?, sigma(row, sigmas[1])?], false);
        let picks = picker(row, selectors, detector)?;
        for (_, widths) in widths.iter_mut().filter(|(group, _)| picks(group)) {
            (*widths, picks_any) = (Some(own), true);
        }
        if !picks_any {
            return Err(row.error("the row picks none of the detector's sensitive surfaces"));
        }
    }
    if let Some((&(volume, ..), _)) = widths.iter().find(|(_, widths)| widths.is_none()) {
        let name = &detector.volumes()[volume].name;
        let cause = format!(
            "no row gives a resolution to sensors in volume {volume} ({name}); a first row that \
             names no volume and no layer is for all"
        );
        return Err(FileError::new(path.as_ref(), cause));
    }
    let of = |group: Option<Group>| widths[&group?];
    Ok(groups.into_iter().map(|group| of(group).unwrap_or([f64::NAN; 2])).collect())
}

/// Ignoring such a column would give every row to all sensors.
fn is_unknown_selector(name: &str, column: Column, known: &[Option<Column>]) -> bool {
    let name = name.to_ascii_lowercase();
    let words = ["vol", "layer", "surface", "geometry", "module", "sensor"];
    !known.contains(&Some(column)) && words.iter().any(|word| name.contains(word))
}

fn sigma(row: Row<'_>, column: Option<Column>) -> Result<f64, FileError> {
    let Some(column) = column.filter(|&it| !row.is_empty(it)) else { return Ok(f64::NAN) };
    match row.number(column)? {
        sigma if sigma.is_nan() || (1e-9..=1e6).contains(&sigma) => Ok(sigma),
        _ => Err(row.cell_error(column, "is not from 1e-9 to 1e6; leave it empty for a strip")),
    }
}

fn picker(
    row: Row<'_>,
    selectors: [Option<Column>; 3],
    detector: &Detector,
) -> Result<impl Fn(&Group) -> bool + use<>, FileError> {
    // Parquet and ROOT have NaN where pandas had nothing.
    let is_filled = |&it: &Column| !row.is_empty(it) && !row.text(it).is_ok_and(|it| it == "NaN");
    let [volume, acts_volume, layer] = selectors.map(|column| column.filter(is_filled));
    let number = |column: Option<Column>| column.map(|it| row.integer::<u64>(it)).transpose();
    let (acts_volume, layer) = (number(acts_volume)?, number(layer)?);
    let all = detector.volumes().iter();
    let volumes: Vec<_> = match volume.map(|column| (column, row.integer::<usize>(column))) {
        None => all.map(|_| true).collect(),
        Some((_, Ok(index))) => (0..all.len()).map(|own| own == index).collect(),
        Some((column, Err(_))) if row.text(column)?.len() > LONGEST_PATTERN => {
            return Err(row.cell_error(column, format!("has over {LONGEST_PATTERN} bytes")));
        }
        Some((column, Err(_))) => {
            // No name holds the second wildcard, so `?` stands for itself.
            let pattern = WildMatchPattern::<'*', '\0'>::new(row.text(column)?);
            all.map(|volume| pattern.matches(&volume.name)).collect()
        }
    };
    Ok(move |group: &Group| {
        volumes[group.0]
            && acts_volume.is_none_or(|it| it == group.1)
            && layer.is_none_or(|it| it == group.2)
    })
}
