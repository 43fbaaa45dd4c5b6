//! covfie's `.cvf` files: an affine map to grid coordinates, around a strided array of nodes.
//! ACTS puts a clamp around all that.

use std::fmt::Display;
use std::path::Path;

use navray_core::algebra::Vector3;
use navray_core::grid::{Binning, Bounds};
use navray_core::units::GEV_PER_TESLA_MM;
use navray_io::files::FileError;

use super::map::{FieldMap, node_count};

/// A layer's header is this word and its tag. Its footer is the other, and the tag plus the shift.
const HEADER: u32 = 0xC04F_1EAB;
const FOOTER: u32 = 0xC04F_1E70;
const FOOTER_SHIFT: u32 = 0x2000_0000;

#[derive(Clone, Copy)]
struct Layer(&'static str, u32);

const FIELD: Layer = Layer("field", 0xAB00_0000);
const CLAMP: Layer = Layer("clamp layer", 0xAB02_0002);
const AFFINE: Layer = Layer("affine layer", 0xAB02_0000);
const STRIDED: Layer = Layer("strided layer", 0xAB02_0010);
const ARRAY: Layer = Layer("array layer", 0xAB01_0000);

impl Layer {
    fn header(self) -> [u8; 8] {
        (u64::from(self.1) << 32 | u64::from(HEADER)).to_le_bytes()
    }

    fn footer(self) -> [u8; 8] {
        (u64::from(self.1 + FOOTER_SHIFT) << 32 | u64::from(FOOTER)).to_le_bytes()
    }
}

struct Reader<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    offset: usize,
}

impl Reader<'_> {
    fn fault(&self, offset: usize, cause: impl Display) -> FileError {
        FileError::at(self.path, format_args!("byte {offset}"), cause)
    }

    fn take<const N: usize>(&mut self, what: impl Display) -> Result<[u8; N], FileError> {
        let taken = self.bytes[self.offset..].first_chunk().ok_or_else(|| {
            self.fault(self.bytes.len(), format_args!("the file ends before the end of {what}"))
        })?;
        self.offset += N;
        Ok(*taken)
    }

    fn expect(&mut self, expected: [u8; 8], what: impl Display) -> Result<(), FileError> {
        let (offset, found) = (self.offset, self.take::<8>(&what)?);
        if found == expected {
            return Ok(());
        }
        let words = |bytes| {
            let both = u64::from_le_bytes(bytes);
            format!("{:08X} {:08X}", both as u32, both >> 32)
        };
        Err(self.fault(
            offset,
            format_args!("expected {what} ({}), found {}", words(expected), words(found)),
        ))
    }

    fn open(&mut self, layer: Layer) -> Result<(), FileError> {
        self.expect(layer.header(), format_args!("the header of a covfie {}", layer.0))
    }

    /// The ends in x, y and z of the box that positions are clamped to, if that layer comes next.
    fn clamp(&mut self) -> Result<Option<[[f64; 2]; 3]>, FileError> {
        if !self.bytes[self.offset..].starts_with(&CLAMP.header()) {
            return Ok(None);
        }
        self.open(CLAMP)?;
        let mut spans = [[0.0; 2]; 3];
        for (end, axis) in (0..2).flat_map(|end| (0..3).map(move |axis| (end, axis))) {
            spans[axis][end] = f32::from_le_bytes(self.take("the clamp's corners")?).into();
        }
        Ok(Some(spans))
    }

    /// Each axis's grid coordinate is a scale times the position, plus a shift.
    fn scales_and_shifts(&mut self) -> Result<[[f64; 2]; 3], FileError> {
        let mut rows = [[0.0; 2]; 3];
        for (row, column) in (0..3).flat_map(|row| (0..4).map(move |column| (row, column))) {
            let (offset, value) =
                (self.offset, f32::from_le_bytes(self.take("the affine matrix")?));
            let (acceptable, rule) = if column == row {
                rows[row][0] = value.into();
                (value > 0.0, "a positive scale")
            } else if column == 3 {
                rows[row][1] = value.into();
                (true, "a finite shift")
            } else {
                (value == 0.0, "0, since the grid's axes must be x, y and z")
            };
            if !(acceptable && value.is_finite()) {
                return Err(self.fault(
                    offset,
                    format_args!("the affine matrix has {value}, but needs {rule}"),
                ));
            }
        }
        Ok(rows)
    }

    fn axis(&mut self, [scale, shift]: [f64; 2]) -> Result<Binning, FileError> {
        let (offset, nodes) = (self.offset, u64::from_le_bytes(self.take("the grid's size")?));
        let cells = u32::try_from(nodes).ok().filter(|&nodes| nodes >= 2).ok_or_else(|| {
            self.fault(offset, format_args!("an axis has {nodes} nodes, but needs from 2 to 2^28"))
        })? - 1;
        Binning::regular(-shift / scale, (f64::from(cells) - shift) / scale, cells, Bounds::Closed)
            .map_err(|cause| self.fault(offset, cause))
    }

    fn tesla(&mut self, width: u32) -> Result<f64, FileError> {
        let offset = self.offset;
        let value = match width {
            4 => f32::from_le_bytes(self.take("the nodes")?).into(),
            _ => f64::from_le_bytes(self.take("the nodes")?),
        } / GEV_PER_TESLA_MM;
        if !value.is_finite() {
            return Err(
                self.fault(offset, format_args!("a node's field is {value}, but must be finite"))
            );
        }
        Ok(value)
    }
}

pub fn is_covfie(bytes: &[u8]) -> bool {
    bytes.starts_with(&HEADER.to_le_bytes())
}

pub fn decode(path: &Path, bytes: &[u8]) -> Result<FieldMap, FileError> {
    let mut file = Reader { path, bytes, offset: 0 };
    file.open(FIELD)?;
    let (clamp_offset, clamp) = (file.offset, file.clamp()?);
    file.open(AFFINE)?;
    let [x, y, z] = file.scales_and_shifts()?;
    file.open(STRIDED)?;
    let size_offset = file.offset;
    let axes = [file.axis(x)?, file.axis(y)?, file.axis(z)?];
    let nodes = node_count(&axes).map_err(|cause| file.fault(size_offset, cause))?;
    // Writers clamp a last digit or up to 1 mm within the grid, only to keep look-ups inside it.
    // That tells nothing of the field beyond.
    for (axis, [low, high]) in axes.iter().zip(clamp.into_iter().flatten()) {
        let ([first, last], slack) =
            (axis.span(), 1.0 + 1e-5 * axis.span().map(f64::abs).iter().sum::<f64>());
        if !(low <= first + slack && high >= last - slack) {
            let cause = format!(
                "the clamp, from {low} to {high} mm, cuts into the grid, from {first} to {last} mm"
            );
            return Err(file.fault(clamp_offset, cause));
        }
    }
    file.open(ARRAY)?;
    let (offset, width) = (file.offset, u32::from_le_bytes(file.take("the scalar width")?));
    if width != 4 && width != 8 {
        return Err(
            file.fault(offset, format_args!("scalars are {width} bytes wide, but must be 4 or 8"))
        );
    }
    let (offset, count) = (file.offset, u64::from_le_bytes(file.take("the node count")?));
    if count != nodes as u64 {
        return Err(file
            .fault(offset, format_args!("the array has {count} nodes, but the grid has {nodes}")));
    }
    let (mut values, present) = (Vec::new(), (bytes.len() - file.offset) / (3 * width as usize));
    (values.try_reserve_exact(nodes.min(present)))
        .map_err(|_| file.fault(offset, format_args!("there is no memory for {nodes} nodes")))?;
    for _ in 0..nodes {
        values.push(Vector3::new(file.tesla(width)?, file.tesla(width)?, file.tesla(width)?));
    }
    for layer in [ARRAY, STRIDED, AFFINE].into_iter().chain(clamp.map(|_| CLAMP)).chain([FIELD]) {
        file.expect(layer.footer(), format_args!("the footer of a covfie {}", layer.0))?;
    }
    if file.offset < bytes.len() {
        return Err(file.fault(file.offset, "the field ends here, but the file goes on"));
    }
    FieldMap::new(&axes, values).map_err(|cause| FileError::new(path, cause))
}

/// Values are written in `f32` if that loses nothing, and otherwise in `f64`.
pub fn encode(path: &Path, map: &FieldMap) -> Result<Vec<u8>, FileError> {
    if map.axes().len() != 3 || map.axes().iter().any(|axis| axis.irregular_edges().is_some()) {
        let cause = "a covfie file needs regular axes in x, y and z; sample the map on such a grid";
        return Err(FileError::new(path, cause));
    }
    let mut bytes = [FIELD.header(), AFFINE.header()].concat();
    for (i, axis) in map.axes().iter().enumerate() {
        let [min, max] = axis.span();
        let mut row = [0.0; 4];
        row[i] = f64::from(axis.cells()) / (max - min);
        row[3] = -min * row[i];
        bytes.extend(row.iter().flat_map(|&value| (value as f32).to_le_bytes()));
    }
    bytes.extend(STRIDED.header());
    bytes.extend(map.axes().iter().flat_map(|axis| u64::from(axis.cells() + 1).to_le_bytes()));
    bytes.extend(ARRAY.header());

    let narrow = |tesla: &f64| (tesla * GEV_PER_TESLA_MM) as f32;
    let scalars = map.values().iter().flatten();
    let single = scalars.clone().all(|tesla| f64::from(narrow(tesla)) / GEV_PER_TESLA_MM == *tesla);
    bytes.extend(u32::to_le_bytes(if single { 4 } else { 8 }));
    bytes.extend((map.values().len() as u64).to_le_bytes());
    if single {
        bytes.extend(scalars.flat_map(|tesla| narrow(tesla).to_le_bytes()));
    } else {
        bytes.extend(scalars.flat_map(|tesla| (tesla * GEV_PER_TESLA_MM).to_le_bytes()));
    }
    bytes.extend([ARRAY, STRIDED, AFFINE, FIELD].into_iter().flat_map(Layer::footer));
    Ok(bytes)
}
