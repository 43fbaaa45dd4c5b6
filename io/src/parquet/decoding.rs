//! The encodings of a page's values, as in `Encodings.md` of Apache's parquet-format.
//!
//! They are decoded one by one, since a few bytes may stand for any number of values.

use super::encoding;
use super::thrift::{damaged, signed, take, unsigned};
use crate::source::{Fault, Value};

/// How one value is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    Text,
}

impl Scalar {
    /// In bytes, of a number.
    fn size(self) -> usize {
        match self {
            Self::Bool | Self::Text => 1,
            Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    fn number(self, bits: u64) -> Value {
        match self {
            Self::I32 => Value::Signed((bits as i32).into()),
            Self::U32 => Value::Unsigned((bits as u32).into()),
            Self::I64 => Value::Signed(bits.cast_signed()),
            Self::F16 => Value::Single(half::f16::from_bits(bits as u16).into()),
            Self::F32 => Value::Single(f32::from_bits(bits as u32)),
            Self::F64 => Value::Double(f64::from_bits(bits)),
            Self::U64 | Self::Bool | Self::Text => Value::Unsigned(bits),
        }
    }

    /// The value that is stored plainly `at` this byte, which moves past it.
    fn plain(self, bytes: &[u8], at: &mut usize, text: &mut Vec<u8>) -> Result<Value, Fault> {
        advance(bytes, at, |rest| {
            if self != Self::Text {
                return Ok(self.number(little_endian(take(rest, self.size())?)));
            }
            counted(rest)?.clone_into(text);
            Ok(Value::Text)
        })
    }
}

#[derive(Default)]
pub struct Dictionary {
    bytes: Vec<u8>,
    /// Where each text begins.
    starts: Vec<u32>,
}

impl Dictionary {
    pub fn new(scalar: Scalar, bytes: Vec<u8>) -> Result<Self, Fault> {
        let (mut rest, mut starts) = (&bytes[..], Vec::new());
        while scalar == Scalar::Text && !rest.is_empty() {
            starts.try_reserve(1).map_err(|_| "there is no memory for its dictionary")?;
            starts.push((bytes.len() - rest.len()) as u32);
            counted(&mut rest)?;
        }
        Ok(Self { bytes, starts })
    }

    /// In bytes.
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    fn get(&self, scalar: Scalar, index: usize, text: &mut Vec<u8>) -> Result<Value, Fault> {
        let at = match scalar {
            Scalar::Text => self.starts.get(index).map(|&start| start as usize),
            _ => index.checked_mul(scalar.size()).filter(|&at| at < self.bytes.len()),
        };
        let mut at = at.ok_or_else(|| damaged("a value is not in the dictionary"))?;
        scalar.plain(&self.bytes, &mut at, text)
    }
}

/// How far the values of a page have been read.
pub enum Decoder {
    Plain {
        at: usize,
    },
    Bits {
        index: usize,
    },
    BitRuns(Runs),
    Indices(Runs),
    /// The first bytes of all the values come first, then the second.
    Split {
        index: usize,
    },
    Differences(Differences),
}

impl Decoder {
    pub fn new(encoding: i64, scalar: Scalar, bytes: &[u8]) -> Result<Self, Fault> {
        use Scalar::{Bool, I32, I64, Text, U32, U64};
        Ok(match (encoding, scalar) {
            (encoding::PLAIN, Bool) => Self::Bits { index: 0 },
            (encoding::PLAIN, _) => Self::Plain { at: 0 },
            (encoding::RLE, Bool) => Self::BitRuns(Runs::new(4, 1)),
            (encoding::PLAIN_DICTIONARY | encoding::RLE_DICTIONARY, _) => {
                Self::Indices(Runs::new(1, bytes.first().copied().unwrap_or(0)))
            }
            (encoding::BYTE_STREAM_SPLIT, _) if scalar != Text => Self::Split { index: 0 },
            (encoding::DELTA_BINARY_PACKED, I32 | U32 | I64 | U64) if !bytes.is_empty() => {
                Self::Differences(Differences::new(bytes)?)
            }
            _ if bytes.is_empty() => Self::Plain { at: 0 },
            _ => {
                return Err(format!(
                    "its encoding {encoding} is not supported; write it plainly or with a dictionary"
                ));
            }
        })
    }

    pub fn next(
        &mut self,
        scalar: Scalar,
        bytes: &[u8],
        dictionary: &Dictionary,
        text: &mut Vec<u8>,
    ) -> Result<Value, Fault> {
        let step = |index: &mut usize| std::mem::replace(index, *index + 1);
        let bits = match self {
            Self::Plain { at } => return scalar.plain(bytes, at, text),
            Self::Indices(runs) => return dictionary.get(scalar, runs.next(bytes)? as usize, text),
            Self::Bits { index } => packed(bytes, step(index), 1)?,
            Self::BitRuns(runs) => runs.next(bytes)?,
            Self::Differences(differences) => differences.next(bytes)?,
            Self::Split { index } => {
                let (index, count) = (step(index), bytes.len() / scalar.size());
                if index >= count {
                    return Err(damaged("a page has too few values"));
                }
                let parts = (0..scalar.size()).rev().map(|part| bytes[part * count + index]);
                parts.fold(0, |bits, part| bits << 8 | u64::from(part))
            }
        };
        Ok(scalar.number(bits))
    }
}

/// Numbers of a few bits, in runs that are either packed or one value repeated.
pub struct Runs {
    /// The byte at which the next run begins.
    at: usize,
    width: u8,
    left: u64,
    run: Run,
}

enum Run {
    Repeated(u64),
    Packed { bit: usize },
}

impl Runs {
    pub fn new(at: usize, width: u8) -> Self {
        Self { at, width, left: 0, run: Run::Repeated(0) }
    }

    pub fn next(&mut self, bytes: &[u8]) -> Result<u64, Fault> {
        let width = usize::from(self.width);
        while self.left == 0 {
            let head = advance(bytes, &mut self.at, unsigned)?;
            if head & 1 == 0 {
                let value = advance(bytes, &mut self.at, |rest| take(rest, width.div_ceil(8)))?;
                (self.left, self.run) = (head >> 1, Run::Repeated(little_endian(value)));
            } else {
                self.left = (head >> 1).saturating_mul(8);
                self.run = Run::Packed { bit: 8 * self.at };
                self.at = self.at.saturating_add(((head >> 1) as usize).saturating_mul(width));
            }
        }
        self.left -= 1;
        match &mut self.run {
            Run::Repeated(value) => Ok(*value),
            Run::Packed { bit } => packed(bytes, std::mem::replace(bit, *bit + width), width),
        }
    }
}

/// Integers as steps from the one before. A block has its least step, the width of each of its
/// miniblocks, and in those the packed excess of each step.
pub struct Differences {
    miniblocks: usize,
    miniblock_len: usize,
    /// The value that was given last, or the first if `given` is 0.
    value: i64,
    given: usize,
    least: i64,
    /// The byte that has the block's first width.
    widths: usize,
    bit: usize,
}

impl Differences {
    fn new(bytes: &[u8]) -> Result<Self, Fault> {
        let mut rest = bytes;
        let (block_len, miniblocks) =
            (unsigned(&mut rest)? as usize, unsigned(&mut rest)? as usize);
        let (_count, value) = (unsigned(&mut rest)?, signed(&mut rest)?);
        let miniblock_len = (block_len.checked_div(miniblocks).filter(|&len| len > 0))
            .ok_or_else(|| damaged("a page has empty blocks"))?;
        let bit = 8 * (bytes.len() - rest.len());
        Ok(Self { miniblocks, miniblock_len, value, given: 0, least: 0, widths: 0, bit })
    }

    fn next(&mut self, bytes: &[u8]) -> Result<u64, Fault> {
        if let Some(step) = self.given.checked_sub(1) {
            let place = step % (self.miniblocks * self.miniblock_len);
            if place == 0 {
                let mut at = self.bit / 8;
                (self.least, self.widths) = (advance(bytes, &mut at, signed)?, at);
                advance(bytes, &mut at, |rest| take(rest, self.miniblocks))?;
                self.bit = 8 * at;
            }
            let width = bytes[self.widths + place / self.miniblock_len].into();
            let excess = packed(bytes, self.bit, width)?;
            self.value = self.value.wrapping_add(self.least).wrapping_add_unsigned(excess);
            self.bit += width;
        }
        self.given += 1;
        Ok(self.value.cast_unsigned())
    }
}

/// Takes bytes off the front that follow their length.
pub fn counted<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Fault> {
    let len = little_endian(take(bytes, 4)?);
    take(bytes, len as usize)
}

/// Reads from the byte `at` on, and moves that past what was read.
fn advance<'a, T>(
    bytes: &'a [u8],
    at: &mut usize,
    read: impl FnOnce(&mut &'a [u8]) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let mut rest = bytes.get(*at..).unwrap_or_default();
    let found = read(&mut rest)?;
    *at = bytes.len() - rest.len();
    Ok(found)
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// The `width` bits from this one up.
fn packed(bytes: &[u8], bit: usize, width: usize) -> Result<u64, Fault> {
    let held = bytes.get(bit / 8..(bit + width).div_ceil(8)).filter(|_| width <= 64);
    let held = held.ok_or_else(|| damaged("a page has too few values"))?;
    let bits = held.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
    Ok((bits >> (bit % 8) & ((1 << width) - 1)) as u64)
}
