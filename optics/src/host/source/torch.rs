//! Opticks's JSON description of a torch.

use std::path::Path;

use navray_io::files::{Content, FileError, json};
use serde::Deserialize;

use crate::kernel::source::genstep::{Genstep, Torch, TorchShape};

/// Its `event` object sizes Opticks's own buffers, and is not read.
#[derive(Deserialize)]
struct Document {
    torch: Fields,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    gentype: Option<String>,
    #[serde(default)]
    trackid: u32,
    #[serde(default)]
    matline: u32,
    numphoton: u32,
    #[serde(default)]
    pos: [f32; 3],
    #[serde(default)]
    time: f64,
    mom: Option<[f32; 3]>,
    weight: Option<f32>,
    pol: Option<[f32; 3]>,
    wavelength: f32,
    zenith: Option<[f32; 2]>,
    azimuth: Option<[f32; 2]>,
    #[serde(default)]
    radius: f32,
    #[serde(default)]
    distance: f32,
    #[serde(default)]
    mode: u32,
    #[serde(rename = "type")]
    shape: String,
}

/// Reads a torch. `type`, `numphoton` and `wavelength` must be given; other fields default to zero,
/// or to those of [`Torch::new`].
pub fn read_torch(path: impl AsRef<Path>) -> Result<Genstep, FileError> {
    read_timed_torch(path.as_ref()).map(|(genstep, _)| genstep)
}

/// The same with its time in full, which a genstep rounds to `f32`.
pub(crate) fn read_timed_torch(path: &Path) -> Result<(Genstep, f64), FileError> {
    let Document { torch: fields } = Content::expect(&[Content::Torch], path, || json::read(path))?;
    let fault = |field, cause: String| FileError::at(path, format_args!("torch.{field}"), cause);
    if let Some(found) = fields.gentype.filter(|found| found != "TORCH") {
        return Err(fault("gentype", format!("found `{found}`; expected TORCH")));
    }
    let named = TorchShape::NAMED.into_iter().find(|(name, _)| *name == fields.shape);
    let (_, shape) = named.ok_or_else(|| {
        let names = TorchShape::NAMED.map(|(name, _)| name).join(", ");
        fault("type", format!("found `{}`; expected one of {names}", fields.shape))
    })?;
    if !(fields.wavelength > 0.0) {
        return Err(fault("wavelength", format!("must be positive, but is {}", fields.wavelength)));
    }
    if let Some(weight) = fields.weight.filter(|weight| !(0.0..=f32::MAX).contains(weight)) {
        return Err(fault("weight", format!("must be finite and 0 or more, but is {weight}")));
    }
    let is_aimed = matches!(shape, TorchShape::Disc | TorchShape::Line | TorchShape::Point);
    if is_aimed && fields.mom == Some([0.0; 3]) {
        return Err(fault("mom", "must not be zero".into()));
    }
    let plain = Torch::new(shape, fields.radius, fields.wavelength);
    let torch = Torch {
        direction: fields.mom.unwrap_or(plain.direction),
        weight: fields.weight.unwrap_or(plain.weight),
        polarisation: fields.pol.unwrap_or(plain.polarisation),
        zenith: fields.zenith.unwrap_or(plain.zenith),
        azimuth: fields.azimuth.unwrap_or(plain.azimuth),
        distance: fields.distance,
        mode: fields.mode,
        ..plain
    };
    let ranges = [("zenith", torch.zenith), ("azimuth", torch.azimuth)];
    if let Some(((field, range), _)) =
        ranges.into_iter().zip(torch.invalid_ranges()).find(|&(_, is_stray)| is_stray)
    {
        let shape = fields.shape;
        let cause =
            format!("found {range:?}; a {shape} takes shares from 0 to 1, not angles or mm");
        return Err(fault(field, cause));
    }
    let mut genstep = Genstep::torch(fields.numphoton, fields.pos, fields.time as f32, torch);
    (genstep.track, genstep.material_line) = (fields.trackid, fields.matline);
    Ok((genstep, fields.time))
}
