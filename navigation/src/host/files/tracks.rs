//! Reads tracks, free or bound, a batch at a time.

use std::path::{Path, PathBuf};

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_geometry::GeometryIds;
use navray_geometry::flat::NONE;
use navray_io::files::{Content, FileError};
use navray_io::table::{Column, Row, Table};

use super::acts_particles::{self, BARCODE};
use super::species::Species;
use super::{BOUND_COLUMNS, Carried, FREE_COLUMNS, SURFACE_COLUMNS, covariance_columns};
use crate::host::stock::Tracks;
use crate::kernel::parameters::{BoundParameters, Covariance};
use crate::kernel::stock::Start;

/// A file of tracks: free (`track_id,x,y,z,t,px,py,pz,q`) or bound (`track_id`, `surface_index` or
/// `geometry_id`, and `loc0,loc1,phi,theta,qop,time`). A file with both sets of columns is bound. It
/// may have covariances in `c00` to `c55`, an `event`, and a `pdg` or an `m`.
///
/// One of ACTS's files of particles is read as free tracks, and so is a folder of them.
///
/// A cell that is no number is an error. NaN and infinity are numbers: they give that one track the
/// status [`BadStart`](crate::Status::BadStart).
pub struct TrackReader {
    table: Table,
    columns: Columns,
    /// The files that follow.
    rest: std::vec::IntoIter<PathBuf>,
    geometry_ids: Option<GeometryIds>,
}

struct Columns {
    id: Id,
    event: Option<Event>,
    form: Form,
    species: Option<Species>,
    covariance: Option<[Column; 21]>,
}

enum Id {
    Whole(Column),
    Barcode([Column; 5]),
}

enum Event {
    Column(Column),
    /// From the file's name.
    Fixed(u64),
}

enum Form {
    Free([Column; 8]),
    Bound { surface: SurfaceColumns, parameters: [Column; 6], material_applied: Option<Column> },
}

impl TrackReader {
    /// Opens the file and finds its columns.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Content::expect(&[Content::Tracks], path, || Self::find_columns(path, true))
    }

    /// The same, but bound parameters need no column that names their surface. They are then bound
    /// to [`NONE`].
    pub fn open_seeds(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Content::expect(&[Content::Tracks], path, || Self::find_columns(path, false))
    }

    fn find_columns(path: &Path, needs_surfaces: bool) -> Result<Self, FileError> {
        let mut rest =
            if path.is_dir() { acts_particles::in_folder(path)? } else { Vec::new() }.into_iter();
        let (table, columns) =
            Columns::open(rest.next().as_deref().unwrap_or(path), needs_surfaces)?;
        Ok(Self { table, columns, rest, geometry_ids: None })
    }

    /// Lets bound tracks name their surfaces by the detector's geometry ids, if it has any.
    pub fn set_geometry_ids(&mut self, ids: Option<GeometryIds>) {
        self.geometry_ids = ids;
    }

    /// What the tracks have beside their starts.
    pub fn carried(&self) -> Carried {
        self.columns.carried()
    }

    /// The next tracks, `most` of them unless the input ends first.
    pub fn read<R: Real>(&mut self, most: usize) -> Result<Tracks<R>, FileError> {
        let mut tracks = Tracks::default();
        while tracks.starts.len() < most {
            if let Form::Bound { surface, .. } = &self.columns.form {
                surface.check(&self.table, self.geometry_ids.as_ref())?;
            }
            if let Some(row) = self.table.next_row()? {
                self.columns.add(row, self.geometry_ids.as_ref(), &mut tracks)?;
                continue;
            }
            let Some(path) = self.rest.next() else { break };
            let (table, columns) = Columns::open(&path, true)?;
            if columns.carried() != self.carried() {
                return Err(table.header_error("the folder's earlier files have other columns"));
            }
            (self.table, self.columns) = (table, columns);
        }
        Ok(tracks)
    }
}

impl Columns {
    fn open(path: &Path, needs_surfaces: bool) -> Result<(Table, Self), FileError> {
        let expected = [
            &["track_id"][..],
            &SURFACE_COLUMNS,
            &FREE_COLUMNS,
            &BOUND_COLUMNS,
            &acts_particles::FREE_COLUMNS[..4],
        ];
        let table = Table::open(path, &expected.concat())?;
        let has = |name: &str| !matches!(table.optional_column(name), Ok(None));
        let is_acts = has("vx") && !has("x");
        let bound = || {
            Ok(Form::Bound {
                surface: if needs_surfaces || SURFACE_COLUMNS.into_iter().any(has) {
                    SurfaceColumns::of(&table)?
                } else {
                    SurfaceColumns { index: None, id: None }
                },
                parameters: table.columns(BOUND_COLUMNS)?,
                material_applied: table.optional_column("material_applied")?,
            })
        };
        let free = || {
            table
                .columns(if is_acts { acts_particles::FREE_COLUMNS } else { FREE_COLUMNS })
                .map(Form::Free)
        };
        // If neither set is whole, the error is about the one that the file seems to mean.
        let form =
            bound().or_else(|error| if has("loc0") && !has("px") { Err(error) } else { free() })?;
        let names: Vec<_> = covariance_columns().collect();
        let covariance = (names.iter().any(|name| has(name)))
            .then(|| table.columns(std::array::from_fn(|entry| &*names[entry])))
            .transpose()?;
        let id = match table.optional_column("particle_id")? {
            _ if has("track_id") || !is_acts => Id::Whole(table.column("track_id")?),
            Some(column) => Id::Whole(column),
            None => Id::Barcode(table.columns(BARCODE.map(|(name, _)| name))?),
        };
        let in_name = acts_particles::event_and_stem(path)
            .filter(|_| is_acts)
            .map(|(event, _)| Event::Fixed(event));
        let event = table.optional_column("event")?.or(table.optional_column("event_id")?);
        let (event, species) = (event.map(Event::Column).or(in_name), Species::of(&table)?);
        Ok((table, Self { id, event, form, species, covariance }))
    }

    fn carried(&self) -> Carried {
        Carried {
            covariances: self.covariance.is_some(),
            events: self.event.is_some(),
            particles: self.species.is_some(),
        }
    }

    fn add<R: Real>(
        &self,
        row: Row<'_>,
        ids: Option<&GeometryIds>,
        tracks: &mut Tracks<R>,
    ) -> Result<(), FileError> {
        let id = match self.id {
            Id::Whole(column) => row.integer(column)?,
            Id::Barcode(columns) => acts_particles::packed_barcode(row, columns)?,
        };
        tracks.starts.push(match self.form {
            Form::Free(columns) => {
                let [x, y, z, time, px, py, pz, charge] = numbers(row, columns)?;
                Start::free(id, Vector3::new(x, y, z), time, Vector3::new(px, py, pz), charge)
            }
            Form::Bound { surface, parameters, material_applied } => {
                let [loc0, loc1, phi, theta, qop, time] = numbers(row, parameters)?;
                let sense =
                    material_applied.map_or(Ok(0), |column| match row.integer(column)? {
                        sense @ -1..=2 => Ok(sense),
                        _ => Err(row.cell_error(
                            column,
                            "is none of 0, 1 (forward), -1 (backward) and 2 (passed by)",
                        )),
                    })?;
                let parameters = BoundParameters { loc0, loc1, phi, theta, qop, time };
                Start::bound(id, surface.read(row, ids)?, parameters).with_material_applied(sense)
            }
        });
        match self.event {
            Some(Event::Column(column)) => tracks.events.push(row.integer(column)?),
            Some(Event::Fixed(event)) => tracks.events.push(event),
            None => {}
        }
        if let Some(species) = &self.species {
            tracks.particles.push(species.read(row)?);
        }
        if let Some(columns) = self.covariance {
            tracks.covariances.push(Covariance { upper: numbers(row, columns)? });
        }
        Ok(())
    }
}

/// The columns that name a surface, of which a table has one or both.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct SurfaceColumns {
    pub index: Option<Column>,
    pub id: Option<Column>,
}

impl SurfaceColumns {
    pub fn of(table: &Table) -> Result<Self, FileError> {
        let [index, id] = SURFACE_COLUMNS;
        Ok(match table.optional_column(id)? {
            None => Self { index: Some(table.column(index)?), id: None },
            id => Self { index: table.optional_column(index)?, id },
        })
    }

    /// Fails if there are only ids, and the detector has none.
    pub fn check(&self, table: &Table, ids: Option<&GeometryIds>) -> Result<(), FileError> {
        let cause =
            "surfaces are named by geometry_id alone, but no detector with geometry ids was given";
        if self.index.is_none() && self.id.is_some() && ids.is_none() {
            Err(table.header_error(cause))
        } else {
            Ok(())
        }
    }

    /// The surface's index, or [`NONE`]. An id counts before an index, since it stays the same in
    /// every file of a detector; the index then tells apart the copies of a shared portal.
    pub fn read(&self, row: Row<'_>, ids: Option<&GeometryIds>) -> Result<u32, FileError> {
        let index = match self.index {
            // The row of a target in a file of hits has -1.
            Some(column) if row.text(column)? != "-1" => row.integer(column)?,
            _ => NONE,
        };
        let Some((column, ids)) = self.id.zip(ids) else { return Ok(index) };
        Ok(match row.integer(column)? {
            0 => index,
            id if ids.id(index) == id => index,
            id => ids.surfaces(id).next().unwrap_or(NONE),
        })
    }
}

fn numbers<R: Real, const N: usize>(
    row: Row<'_>,
    columns: [Column; N],
) -> Result<[R; N], FileError> {
    let mut values = [R::ZERO; N];
    for (value, column) in values.iter_mut().zip(columns) {
        *value = R::of(row.number(column)?);
    }
    Ok(values)
}
