//! What can be wrong with a field.

use navray_core::grid::BinningError;
use navray_io::files::FileError;

/// The most nodes that a map may have.
pub const MAX_NODES: u64 = 1 << 30;

/// A field that cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FieldError {
    /// The text describes no field and names no file.
    #[error(
        "'{0}' is not a field: give BX,BY,BZ in tesla, solenoid:B,RADIUS,HALF_LENGTH in tesla and \
         positive mm, or the name of an existing map file"
    )]
    Unrecognised(String),
    /// A map's file could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// A map's axis cannot be made.
    #[error(transparent)]
    Axis(#[from] BinningError),
    /// A map is too large to index.
    #[error("a map of {0} nodes is too large; the limit is {limit}", limit = MAX_NODES)]
    TooManyNodes(u64),
    /// A map does not have one value for each node.
    #[error("a map of {nodes} nodes needs as many values, but has {values}")]
    ValueCount {
        /// The number of nodes.
        nodes: usize,
        /// The number of values.
        values: usize,
    },
    /// A map's value is infinite or NaN, at the node with these coordinates.
    #[error("the field at the node {0:?} is not finite")]
    NotFinite(Vec<f64>),
    /// A map in r and z begins below r = 0.
    #[error("a map's radii must not be negative, but begin at {0}")]
    NegativeRadius(f64),
    /// The text names no coordinate to mirror.
    #[error("'{0}' is not x, y or z")]
    NotAnAxis(String),
    /// The text names no units of a table.
    #[error(
        "'{text}' is not a unit of length ({lengths}) and one of field ({fields}), as in cm,kG"
    )]
    #[allow(missing_docs, reason = "the message explains the fields")]
    NotUnits { text: String, lengths: String, fields: String },
    /// A map is not one side of a symmetric field.
    #[error("the map cannot be mirrored in {axis}: {cause}")]
    #[allow(missing_docs, reason = "the message explains the fields")]
    Mirror { axis: char, cause: String },
    /// There are [`MapOptions`](super::MapOptions) for a field that is no map.
    #[error("units, mirrors and what lies outside are for a map, but the field is {0}")]
    NoMap(String),
}
