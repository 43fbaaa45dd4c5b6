//! Reads a table of energy deposits, under the names and in the units that simulations give them.

use std::path::Path;

use navray_io::files::FileError;
use navray_io::table::{Column, Place, Row, Table};
use navray_optics::charged::{Deposit, PhotonCount};

/// The rows that are read at a time, unless a track goes on; and the most.
const ROWS: [usize; 2] = [1 << 16, 1 << 20];

/// The units of one dimension, in lower case, with their sizes in mm, ns or MeV.
type Units = &'static [(&'static str, f64)];
const LENGTH: Units =
    &[("nm", 1e-6), ("um", 1e-3), ("µm", 1e-3), ("mm", 1.0), ("cm", 10.0), ("m", 1e3)];
const TIME: Units = &[("ps", 1e-3), ("ns", 1.0), ("us", 1e3), ("µs", 1e3), ("ms", 1e6), ("s", 1e9)];
const ENERGY: Units = &[("ev", 1e-6), ("kev", 1e-3), ("mev", 1.0), ("gev", 1e3)];
const PLAIN: Units = &[];

/// A column, with the size of its unit.
#[derive(Clone, Copy)]
struct Measure(Column, f64);

impl Measure {
    fn of(self, row: &Row<'_>) -> Result<f64, FileError> {
        let value = row.finite(self.0)? * self.1;
        match value.abs() < f32::MAX.into() {
            true => Ok(value),
            false => Err(row.cell_error(self.0, "is too large")),
        }
    }

    fn size_of(self, row: &Row<'_>) -> Result<f64, FileError> {
        let value = self.of(row)?;
        if value < 0.0 { Err(row.cell_error(self.0, "is negative")) } else { Ok(value) }
    }
}

/// A heading's name, and the unit after it: `x [cm]`, `x (cm)`, `x/cm`, `x_cm` or `x_in_cm`.
fn name_and_unit(heading: &str) -> (String, Option<String>) {
    let heading = heading.to_lowercase().replace('μ', "µ");
    let is_unit = |word: &str| [LENGTH, TIME, ENERGY].concat().iter().any(|unit| unit.0 == word);
    let parts = (heading.split_once(['[', '(', '/']))
        .or_else(|| heading.rsplit_once(['_', ' ']).filter(|(_, last)| is_unit(last)));
    let plain = |name: &str| name.trim_matches([' ', '_']).replace(' ', "_");
    match parts {
        Some((name, unit)) => {
            let (name, unit) = (plain(name), unit.trim_matches([']', ')', ' ']));
            (name.strip_suffix("_in").unwrap_or(&name).into(), Some(unit.into()))
        }
        None => (plain(&heading), None),
    }
}

/// The column with the first of these `names` that the table has.
fn find(table: &Table, names: &str, units: Units) -> Result<Option<Measure>, FileError> {
    for name in names.split(' ') {
        let mut found = table.header().filter(|(_, heading)| name_and_unit(heading).0 == name);
        let Some((column, heading)) = found.next() else { continue };
        if found.next().is_some() {
            return Err(table.header_error(format!("two columns are named `{name}`")));
        }
        let Some(unit) = name_and_unit(heading).1 else { return Ok(Some(Measure(column, 1.0))) };
        return match units.iter().find(|known| known.0 == unit) {
            Some(&(_, size)) => Ok(Some(Measure(column, size))),
            None => {
                let known: Vec<_> = units.iter().map(|unit| unit.0).chain(["none"]).collect();
                let known = known.join(", ");
                Err(table.header_error(format!("the unit of `{heading}` must be one of: {known}")))
            }
        };
    }
    Ok(None)
}

/// The same, where the table must have one. An error asks for the `usual` name.
fn need(table: &Table, usual: &str, names: &str, units: Units) -> Result<Measure, FileError> {
    find(table, names, units)?.map_or_else(|| Ok(Measure(table.column(usual)?, 1.0)), Ok)
}

/// The names of a coordinate at the start of a step, and at its end.
fn coordinate(axis: &str) -> [String; 2] {
    [
        format!("{axis}_start start_{axis} start{axis} {axis}loc_pre {axis} {axis}0 {axis}loc"),
        format!("{axis}_end end_{axis} end{axis} {axis}loc_post {axis}_stop stop_{axis} {axis}1"),
    ]
}

struct Columns {
    event: Column,
    track_id: Column,
    pdg: Option<Measure>,
    start: [Measure; 3],
    end: Option<[Measure; 3]>,
    length: Option<Measure>,
    time: Measure,
    end_time: Option<Measure>,
    energy: Option<Measure>,
    kinetic_energy: Option<Measure>,
    weight: Option<Measure>,
    photons: Option<Measure>,
    components: [Option<Measure>; 3],
}

impl Columns {
    fn of(table: &Table) -> Result<Self, FileError> {
        let [x, y, z, t] = ["x", "y", "z", "t"].map(coordinate);
        let point = |end: usize| -> Result<_, FileError> {
            let [x, y, z] = [("x", &x), ("y", &y), ("z", &z)].map(|(axis, names)| {
                need(table, &[axis, ["", "_end"][end]].concat(), &names[end], LENGTH)
            });
            Ok([x?, y?, z?])
        };
        let has_end =
            [&x, &y, &z].iter().any(|names| !matches!(find(table, &names[1], LENGTH), Ok(None)));
        let [fast, slow, third] = ["photons1 fast_photons", "photons2 slow_photons", "photons3"]
            .map(|names| find(table, names, PLAIN));
        let (photons, components) = (find(table, "photons", PLAIN)?, [fast?, slow?, third?]);
        let has_counts = components.iter().chain([&photons]).any(Option::is_some);
        Ok(Self {
            event: need(table, "event", "event event_id eventid evtid", PLAIN)?.0,
            track_id: need(table, "track_id", "track_id trackid", PLAIN)?.0,
            pdg: find(table, "pdg pdg_id pdgid pdg_code particle", PLAIN)?,
            start: point(0)?,
            end: has_end.then(|| point(1)).transpose()?,
            length: find(table, "length step_length", LENGTH)?,
            time: need(table, "t", &format!("t0_start {} time", t[0]), TIME)?,
            end_time: find(table, &format!("t0_end {}", t[1]), TIME)?,
            energy: match has_counts {
                true => find(table, "edep", ENERGY)?,
                false => Some(need(table, "edep", "edep de", ENERGY)?),
            },
            kinetic_energy: find(table, "kinetic_energy ekin", ENERGY)?,
            weight: find(table, "weight", PLAIN)?,
            photons,
            components,
        })
    }

    fn deposit(&self, row: &Row<'_>) -> Result<Deposit, FileError> {
        let size = |column: Option<Measure>| column.map(|it| it.size_of(row)).transpose();
        let count = |column: Option<Measure>| column.map_or(Ok(0), |it| row.integer::<u32>(it.0));
        let mut deposit = Deposit::default();
        (deposit.event, deposit.track_id) = (row.integer(self.event)?, row.integer(self.track_id)?);
        if deposit.event == u32::MAX {
            return Err(row.cell_error(self.event, "is too large for an event"));
        }
        deposit.pdg = self.pdg.map_or(Ok(0), |it| row.integer(it.0))?;
        for axis in 0..3 {
            let start = self.start[axis].of(row)?;
            let end = self.end.map_or(Ok(start), |end| end[axis].of(row))?;
            (deposit.position[axis], deposit.displacement[axis]) = (start, end - start);
        }
        let chord = deposit.displacement.iter().map(|it| it * it).sum::<f64>().sqrt();
        deposit.length = size(self.length)?.unwrap_or(chord);
        deposit.time = self.time.of(row)?;
        if let Some(end) = self.end_time {
            deposit.duration = end.of(row)? - deposit.time;
            if deposit.duration < 0.0 {
                return Err(row.cell_error(end.0, "is before the step's start"));
            }
        }
        deposit.energy = size(self.energy)?.unwrap_or(0.0);
        deposit.kinetic_energy = size(self.kinetic_energy)?.unwrap_or(0.0);
        deposit.weight = size(self.weight)?.unwrap_or(1.0) as f32;
        if let Some(weight) = self.weight.filter(|_| deposit.weight == 0.0) {
            return Err(row.cell_error(weight.0, "is no weight above 0"));
        }
        if self.components.iter().any(Option::is_some) {
            let [first, second, third] = self.components.map(count);
            deposit.photons = PhotonCount::ByComponent([first?, second?, third?]);
        } else if self.photons.is_some() {
            deposit.photons = PhotonCount::Total(count(self.photons)?);
        }
        Ok(deposit)
    }
}

pub struct DepositTable {
    table: Table,
    columns: Columns,
    /// The first row of the next track, which has been read already.
    ahead: Option<(Deposit, Place)>,
}

impl DepositTable {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let expected =
            ["event", "event_id", "evtid", "track_id", "trackid", "x", "y", "z", "t", "edep"];
        let table = Table::open(path, &expected)?;
        Ok(Self { columns: Columns::of(&table)?, table, ahead: None })
    }

    /// Some more rows with their places in the file; none after the last. Without a column of
    /// kinetic energies, a track is taken to stop in the last of its consecutive rows.
    pub fn read(&mut self) -> Result<(Vec<Deposit>, Vec<Place>), FileError> {
        let is_same = |a: &Deposit, b: &Deposit| (a.event, a.track_id) == (b.event, b.track_id);
        let (mut deposits, mut places): (Vec<_>, Vec<_>) = self.ahead.take().into_iter().unzip();
        while let Some(row) = self.table.next_row()? {
            let deposit = self.columns.deposit(&row)?;
            let goes_on = deposits.last().is_some_and(|last| is_same(last, &deposit));
            if deposits.len() >= ROWS[usize::from(goes_on)] {
                self.ahead = Some((deposit, row.place()));
                break;
            }
            deposits.push(deposit);
            places.push(row.place());
        }
        if self.columns.kinetic_energy.is_none() {
            for track in deposits.chunk_by_mut(is_same) {
                let mut kinetic = 0.0;
                for deposit in track.iter_mut().rev() {
                    kinetic += deposit.energy;
                    deposit.kinetic_energy = kinetic;
                }
            }
        }
        Ok((deposits, places))
    }
}
