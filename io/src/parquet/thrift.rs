//! Thrift's compact protocol, in which Parquet describes its pages and its file.

const I32: u8 = 5;
const I64: u8 = 6;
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
