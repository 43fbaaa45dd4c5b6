//! Reads tracks, free or bound, a batch at a time.

use std::path::Path;

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_core::files::FileError;
use navray_core::table::{Column, Row, Table};
use navray_geometry::flat::NONE;

use super::{BOUND_COLUMNS, FREE_COLUMNS, covariance_columns};
use crate::{BoundParameters, Covariance, Start, Tracks};

/// A file of tracks: free (`track_id,x,y,z,t,px,py,pz,q`) or bound
/// (`track_id,surface_index,loc0,loc1,phi,theta,qop,time`), with covariances if it has the columns
/// `c00` to `c55`. A file with both sets of columns is bound.
///
/// A cell that is no number is an error. NaN and infinity are numbers: they give that one track the
/// status [`BadStart`](crate::Status::BadStart).
pub struct TrackReader {
    table: Table,
    id: Column,
    form: Form,
    covariance: Option<[Column; 21]>,
}

enum Form {
    Free([Column; 8]),
    Bound(Column, [Column; 6]),
}

impl TrackReader {
    /// Opens the file and finds its columns.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let expected = [&["track_id", "surface_index"][..], &FREE_COLUMNS, &BOUND_COLUMNS].concat();
        let table = Table::open(path.as_ref(), &expected)?;
        let has = |name: &str| !matches!(table.optional_column(name), Ok(None));
        let bound =
            || Ok(Form::Bound(table.column("surface_index")?, table.columns(BOUND_COLUMNS)?));
        let free = || table.columns(FREE_COLUMNS).map(Form::Free);
        // If neither set is whole, the error is about the one that the file seems to mean.
        let form =
            bound().or_else(|error| if has("loc0") && !has("px") { Err(error) } else { free() })?;
        let names: Vec<_> = covariance_columns().collect();
        let covariance = (names.iter().any(|name| has(name)))
            .then(|| table.columns(std::array::from_fn(|entry| &*names[entry])))
            .transpose()?;
        Ok(Self { id: table.column("track_id")?, form, covariance, table })
    }

    /// Whether the tracks have covariances.
    pub fn has_covariances(&self) -> bool {
        self.covariance.is_some()
    }

    /// The next tracks, `most` of them unless the file ends first.
    pub fn read<R: Real>(&mut self, most: usize) -> Result<Tracks<R>, FileError> {
        let mut tracks = Tracks::default();
        while tracks.starts.len() < most
            && let Some(row) = self.table.next_row()?
        {
            let id = row.integer(self.id)?;
            tracks.starts.push(match self.form {
                Form::Free(columns) => {
                    let [x, y, z, time, px, py, pz, charge] = numbers(row, columns)?;
                    Start::free(id, Vector3::new(x, y, z), time, Vector3::new(px, py, pz), charge)
                }
                Form::Bound(surface, columns) => {
                    let [loc0, loc1, phi, theta, qop, time] = numbers(row, columns)?;
                    Start::bound(
                        id,
                        // The row of a target in a file of hits: that one track gets a status.
                        if row.text(surface)? == "-1" { NONE } else { row.integer(surface)? },
                        BoundParameters { loc0, loc1, phi, theta, qop, time },
                    )
                }
            });
            if let Some(columns) = self.covariance {
                tracks.covariances.push(Covariance { upper: numbers(row, columns)? });
            }
        }
        Ok(tracks)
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
