//! Thrift's compact protocol, in which Parquet describes its pages and its file.

use crate::source::Fault;

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I32: u8 = 5;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const STRUCT: u8 = 12;

/// A struct being written. Each field's number must be 1 to 15 above the one before.
#[derive(Debug, Default)]
pub struct Builder {
    bytes: Vec<u8>,
    last: u8,
}

impl Builder {
    pub fn int32(self, field: u8, value: i64) -> Self {
        self.field(field, I32).signed(value)
    }

    pub fn int64(self, field: u8, value: u64) -> Self {
        self.field(field, I64).signed(value.cast_signed())
    }

    pub fn text(self, field: u8, text: &str) -> Self {
        self.field(field, BINARY).string(text)
    }

    pub fn nested(self, field: u8, inner: Self) -> Self {
        self.field(field, STRUCT).raw(&inner.end())
    }

    pub fn one_int32(self, field: u8, value: i64) -> Self {
        self.list(field, I32, 1).signed(value)
    }

    pub fn one_text(self, field: u8, text: &str) -> Self {
        self.list(field, BINARY, 1).string(text)
    }

    pub fn structs(self, field: u8, items: Vec<Self>) -> Self {
        let list = self.list(field, STRUCT, items.len());
        items.into_iter().fold(list, |list, item| list.raw(&item.end()))
    }

    pub fn end(self) -> Vec<u8> {
        self.raw(&[0]).bytes
    }

    fn field(mut self, field: u8, kind: u8) -> Self {
        let step = field - std::mem::replace(&mut self.last, field);
        self.raw(&[step << 4 | kind])
    }

    fn list(self, field: u8, kind: u8, len: usize) -> Self {
        let list = self.field(field, LIST).raw(&[(len.min(15) as u8) << 4 | kind]);
        if len < 15 { list } else { list.unsigned(len as u64) }
    }

    fn string(self, text: &str) -> Self {
        self.unsigned(text.len() as u64).raw(text.as_bytes())
    }

    fn signed(self, value: i64) -> Self {
        self.unsigned((value << 1 ^ value >> 63).cast_unsigned())
    }

    fn unsigned(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.raw(&[value as u8])
    }

    fn raw(mut self, bytes: &[u8]) -> Self {
        self.bytes.extend_from_slice(bytes);
        self
    }
}

/// How deep structs and lists may lie within each other. Parquet's own reach 8.
const DEPTH: usize = 32;

pub fn damaged(what: &str) -> Fault {
    format!("{what}; the file is damaged")
}

/// Takes `count` bytes off the front.
pub fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8], Fault> {
    bytes.split_off(..count).ok_or_else(|| damaged("a page or a description ends too soon"))
}

/// A number in groups of 7 bits, the lowest first.
pub fn unsigned(bytes: &mut &[u8]) -> Result<u64, Fault> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = take(bytes, 1)?[0];
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(damaged("a number has more than 64 bits"))
}

/// The same, with the sign in the lowest bit.
pub fn signed(bytes: &mut &[u8]) -> Result<i64, Fault> {
    unsigned(bytes).map(|value| (value >> 1).cast_signed() ^ -(value & 1).cast_signed())
}

/// A struct that has been read. What lies within its fields is parsed when it is asked for.
pub struct Struct<'a> {
    /// The type and the bytes of the first fields, by number. Those beyond are not used.
    fields: [Option<(u8, &'a [u8])>; 16],
}

impl<'a> Struct<'a> {
    /// Takes one off the front.
    pub fn read(bytes: &mut &'a [u8]) -> Result<Self, Fault> {
        Self::read_within(bytes, DEPTH)
    }

    fn read_within(bytes: &mut &'a [u8], depth: usize) -> Result<Self, Fault> {
        let (mut fields, mut number) = ([None; 16], 0_usize);
        while let head @ 1.. = take(bytes, 1)?[0] {
            number = match head >> 4 {
                0 => signed(bytes)? as usize,
                step => number.wrapping_add(step.into()),
            };
            if let Some(field) = fields.get_mut(number) {
                *field = Some((head & 15, *bytes));
            }
            if !matches!(head & 15, TRUE | FALSE) {
                skip(bytes, head & 15, depth)?;
            }
        }
        Ok(Self { fields })
    }

    pub fn has(&self, field: usize) -> bool {
        self.fields[field].is_some()
    }

    pub fn flag(&self, field: usize) -> Option<bool> {
        self.fields[field].map(|(kind, _)| kind == TRUE)
    }

    pub fn integer(&self, field: usize) -> Option<i64> {
        let (_, mut bytes) = self.fields[field].filter(|(kind, _)| (I16..=I64).contains(kind))?;
        signed(&mut bytes).ok()
    }

    /// A size, a count or an offset that must be there.
    pub fn count(&self, field: usize) -> Result<usize, Fault> {
        let count = self.integer(field).and_then(|count| count.try_into().ok());
        count.ok_or_else(|| damaged("a size is missing or negative"))
    }

    pub fn bytes(&self, field: usize) -> Result<&'a [u8], Fault> {
        let mut bytes = self.field(field, BINARY)?;
        let len = unsigned(&mut bytes)?;
        take(&mut bytes, len as usize)
    }

    pub fn nested(&self, field: usize) -> Result<Self, Fault> {
        Self::read(&mut self.field(field, STRUCT)?)
    }

    pub fn structs(
        &self,
        field: usize,
    ) -> Result<impl Iterator<Item = Result<Self, Fault>> + use<'a>, Fault> {
        let mut bytes = self.field(field, LIST)?;
        let (_, len) = list_head(&mut bytes)?;
        Ok((0..len).map(move |_| Self::read(&mut bytes)))
    }

    fn field(&self, field: usize, kind: u8) -> Result<&'a [u8], Fault> {
        let found = self.fields[field].filter(|&(own, _)| own == kind);
        found.map(|(_, bytes)| bytes).ok_or_else(|| damaged("a description lacks a part"))
    }
}

fn list_head(bytes: &mut &[u8]) -> Result<(u8, u64), Fault> {
    let head = take(bytes, 1)?[0];
    Ok((head & 15, if head >> 4 == 15 { unsigned(bytes)? } else { (head >> 4).into() }))
}

/// Every value takes a byte or more, so the work is bounded by the input.
fn skip(bytes: &mut &[u8], kind: u8, depth: usize) -> Result<(), Fault> {
    let depth =
        depth.checked_sub(1).ok_or_else(|| damaged("a description is nested too deeply"))?;
    match kind {
        TRUE | FALSE | BYTE => take(bytes, 1).map(drop),
        I16 | I32 | I64 => unsigned(bytes).map(drop),
        DOUBLE => take(bytes, 8).map(drop),
        BINARY => unsigned(bytes).and_then(|len| take(bytes, len as usize)).map(drop),
        LIST => {
            let (kind, len) = list_head(bytes)?;
            (0..len).try_for_each(|_| skip(bytes, kind, depth))
        }
        STRUCT => Struct::read_within(bytes, depth).map(drop),
        _ => Err(damaged("a description has a part of no known type")),
    }
}
