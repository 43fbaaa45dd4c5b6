//! Writes what became of tracks.

use std::any::Any;
use std::ops::Range;
use std::path::Path;

use navray_core::Real;
use navray_geometry::GeometryIds;
use navray_io::files::FileError;
use navray_io::table::{Columns, Kind, TableWriter};

use super::Carried;
use super::rows::Shape;
use crate::host::stock::{Results, Settings, Tracks};
use crate::kernel::navigator::NearMisses;

/// What a [`ResultWriter`] writes. Every row begins with `track_id`, and ends with `event` if the
/// tracks have events. An index of -1 means no surface or no volume. Where there is a
/// `surface_index`, a detector with geometry ids adds `geometry_id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// A row for each hit: `surface_index,volume,type,path,x,y,z,loc0,loc1,phi,theta,qop,time`. Then
    /// come, if the run has them, `c00` to `c55`, `near_miss`, `measured0,measured1`, and `j00` to `j55`;
    /// then `material_applied`, and `m,q` if the tracks have particles of their own. Smeared hits
    /// end with `sigma0,sigma1`, which are NaN where nothing was measured.
    Hits,
    /// A row for each track's end: `x,y,z,t,px,py,pz,q,status,path,volume,sensitive_hits,steps`.
    /// Tracks with particles of their own add `m`.
    FinalStates,
    /// A row for each step through material: `surface_index,volume,path,length,sX0,sL0`.
    MaterialSteps,
    /// A row for each track: `eta,phi,sX0,tX0,sL0,tL0`. The sums are NaN if a fault ended the track.
    MaterialScan,
}

/// The columns of a file of results.
#[derive(Clone, Debug)]
pub struct ResultLayout {
    shape: Shape,
    columns: Vec<(String, Kind)>,
}

/// A name that a [`ResultLayout`] does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no column `{name}`; in this run there are {}", .known.join(", "))]
#[non_exhaustive]
pub struct UnknownColumn {
    /// As it was given.
    pub name: String,
    /// The names that it has.
    pub known: Vec<String>,
}

impl ResultLayout {
    /// All the columns of a run in precision `R` with these settings, in a detector with geometry
    /// ids or not.
    pub fn new<R: Real>(
        content: Content,
        settings: &Settings,
        carried: Carried,
        geometry_ids: Option<GeometryIds>,
    ) -> Self {
        let shape = Shape {
            content,
            carried,
            near_miss: settings.near_misses != NearMisses::default(),
            smearing: settings.smears().then(|| (settings.smearing, settings.resolutions.clone())),
            jacobian: settings.jacobians,
            charge: settings.particle.charge,
            geometry_ids,
        };
        let (tracks, results) = (Tracks::<R>::default(), Results::<R>::default());
        let columns = Columns::describe(|columns| offer(&shape, &tracks, &results, 0..0, columns));
        Self { shape, columns }
    }

    /// The columns' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|(name, _)| name.as_str())
    }

    /// Just these columns, in this order, or all if there are no `names`. A name may be in any
    /// letter case, and one that ends in `*` stands for all that begin so. No column comes twice.
    pub fn choose(self, names: &[impl AsRef<str>]) -> Result<Self, UnknownColumn> {
        Ok(Self { columns: choose_columns(self.columns, names)?, ..self })
    }

    /// Whether these are hits that could have had covariances, but have none of their columns,
    /// nor near misses, which may depend on them.
    pub fn omits_covariances(&self) -> bool {
        let is_chosen = |entry: String| self.names().any(|name| name == entry);
        self.shape.content == Content::Hits
            && self.shape.carried.covariances
            && !self.shape.near_miss
            && !super::covariance_columns().any(is_chosen)
    }

    /// Starts a file with these columns.
    pub fn create(self, path: impl AsRef<Path>) -> Result<ResultWriter, FileError> {
        let table = TableWriter::create(path.as_ref(), self.columns)?;
        Ok(ResultWriter { table, shape: self.shape })
    }
}

/// As [`ResultLayout::choose`], among `all` the columns of any table.
pub fn choose_columns(
    all: Vec<(String, Kind)>,
    names: &[impl AsRef<str>],
) -> Result<Vec<(String, Kind)>, UnknownColumn> {
    let mut columns = Vec::new();
    for name in names.iter().map(AsRef::as_ref) {
        let fits = |(own, _): &&(String, Kind)| match name.strip_suffix('*') {
            Some(start) => own.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)),
            None => own.eq_ignore_ascii_case(name),
        };
        let found: Vec<_> = all.iter().filter(fits).collect();
        if found.is_empty() {
            let known = all.iter().map(|(name, _)| name.clone()).collect();
            return Err(UnknownColumn { name: name.into(), known });
        }
        for column in found {
            if !columns.contains(column) {
                columns.push(column.clone());
            }
        }
    }
    Ok(if names.is_empty() { all } else { columns })
}

/// A file of results, written a batch at a time, in the format that its name ends in. It
/// appears only when it is finished.
#[derive(Debug)]
pub struct ResultWriter {
    table: TableWriter,
    shape: Shape,
}

impl ResultWriter {
    /// Starts a file with all the columns of a [`ResultLayout`].
    pub fn create<R: Real>(
        path: impl AsRef<Path>,
        content: Content,
        settings: &Settings,
        carried: Carried,
        geometry_ids: Option<GeometryIds>,
    ) -> Result<Self, FileError> {
        ResultLayout::new::<R>(content, settings, carried, geometry_ids).create(path)
    }

    /// Appends the rows of these tracks.
    ///
    /// # Panics
    /// If the results lack what the file's columns need, or have another precision.
    pub fn append<R: Real>(
        &mut self,
        tracks: &Tracks<R>,
        results: &Results<R>,
    ) -> Result<(), FileError> {
        let Self { table, shape } = self;
        table.append_columns(tracks.starts.len(), |range, columns| {
            offer(shape, tracks, results, range, columns);
        })
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<(), FileError> {
        self.table.finish()
    }
}

/// Not generic, so that the columns' loops are compiled here, for speed, and not in each caller.
fn offer(
    shape: &Shape,
    tracks: &dyn Any,
    results: &dyn Any,
    range: Range<usize>,
    columns: &mut Columns<'_>,
) {
    if let Some((tracks, results)) = tracks.downcast_ref().zip(results.downcast_ref()) {
        return shape.offer::<f32>(tracks, results, range, columns);
    }
    let (tracks, results) =
        tracks.downcast_ref().zip(results.downcast_ref()).expect("a `Real` is `f32` or `f64`");
    shape.offer::<f64>(tracks, results, range, columns);
}
