//! Reads one column, a page at a time.

use std::io::Read;

use super::decoding::{Decoder, Dictionary, Runs, Scalar, counted};
use super::thrift::{Struct, damaged, take};
use super::{codec, encoding, page};
use crate::source::{Fault, Source, Value, Values, zeros};

/// What is unread of a column in one row group.
#[derive(Clone, Copy, Default)]
pub struct Chunk {
    pub offset: u64,
    pub end: u64,
    pub rows: usize,
    pub codec: i64,
}

pub struct Pages {
    scalar: Scalar,
    is_optional: bool,
    chunk: Chunk,
    later: std::vec::IntoIter<Chunk>,
    dictionary: Dictionary,
    /// Of the current page: its unread rows, whether each has a value, and the values.
    rows: usize,
    levels: Option<(Runs, Vec<u8>)>,
    values: (Decoder, Vec<u8>),
    /// Its size, as the source has been told.
    held: usize,
}

impl Pages {
    pub fn new(scalar: Scalar, is_optional: bool, chunks: Vec<Chunk>) -> Self {
        Self {
            scalar,
            is_optional,
            chunk: Chunk::default(),
            later: chunks.into_iter(),
            dictionary: Dictionary::default(),
            rows: 0,
            levels: None,
            values: (Decoder::Plain { at: 0 }, Vec::new()),
            held: 0,
        }
    }

    fn read_page(&mut self, source: &mut Source) -> Result<(), Fault> {
        if self.chunk.rows == 0 {
            self.chunk = self.later.next().ok_or_else(|| damaged("the column ends too soon"))?;
            source.exchange(std::mem::take(&mut self.dictionary).len(), 0)?;
        }
        let header = read_header(source, self.chunk.offset)?;
        let start = self.chunk.offset + header.len() as u64;
        let header = Struct::read(&mut &header[..])?;
        let (len, stored) = (header.count(2)?, source.read(start, header.count(3)?)?);
        self.chunk.offset = start + stored.len() as u64;
        if self.chunk.offset > self.chunk.end {
            return Err(damaged("the column ends too soon"));
        }
        if let Some(sum) = header.integer(4) {
            let mut found = flate2::Crc::new();
            found.update(&stored);
            if found.sum() != sum as u32 {
                return Err(damaged("a page's checksum is wrong"));
            }
        }
        let (kind, codec) = (header.count(1)? as i64, self.chunk.codec);
        if kind == page::DICTIONARY {
            source.exchange(self.dictionary.len(), len)?;
            self.dictionary = Dictionary::new(self.scalar, unpack(codec, &stored, len)?)?;
            return Ok(());
        }
        source.exchange(std::mem::replace(&mut self.held, len), len)?;
        let (data, encoding, levels, values) = match kind {
            page::DATA => {
                let (data, mut values) = (header.nested(5)?, unpack(codec, &stored, len)?);
                let mut levels = Vec::new();
                if self.is_optional {
                    if data.integer(3) != Some(encoding::RLE) {
                        return Err(
                            "its nulls are marked in an encoding that is not supported".into()
                        );
                    }
                    levels = counted(&mut &values[..])?.to_vec();
                    values.drain(..4 + levels.len());
                }
                let encoding = data.count(2)?;
                (data, encoding, levels, values)
            }
            page::DATA_V2 => {
                let (data, mut rest) = (header.nested(8)?, &stored[..]);
                take(&mut rest, data.count(6)?)?;
                let levels = take(&mut rest, data.count(5)?)?.to_vec();
                let codec = if data.flag(7) == Some(false) { codec::NONE } else { codec };
                let values = unpack(codec, rest, len.saturating_sub(stored.len() - rest.len()))?;
                let encoding = data.count(4)?;
                (data, encoding, levels, values)
            }
            _ => return Err(damaged("a page is of no known kind")),
        };
        self.rows = data.count(1)?;
        self.chunk.rows = (self.chunk.rows.checked_sub(self.rows))
            .ok_or_else(|| damaged("a page has more rows than its row group"))?;
        self.levels = self.is_optional.then(|| (Runs::new(0, 1), levels));
        self.values = (Decoder::new(encoding as i64, self.scalar, &values)?, values);
        Ok(())
    }
}

impl Values for Pages {
    fn next(&mut self, source: &mut Source, text: &mut Vec<u8>) -> Result<Value, Fault> {
        // Each page moves on in the file, so this ends.
        while self.rows == 0 {
            self.read_page(source)?;
        }
        self.rows -= 1;
        if let Some((levels, bytes)) = &mut self.levels
            && levels.next(bytes)? == 0
        {
            return Ok(Value::Null);
        }
        let (decoder, bytes) = &mut self.values;
        decoder.next(self.scalar, bytes, &self.dictionary, text)
    }
}

/// The bytes of a `PageHeader`, whose length shows only as it is parsed.
fn read_header(source: &mut Source, offset: u64) -> Result<Vec<u8>, Fault> {
    let mut attempt = |most| {
        let mut bytes = source.read_up_to(offset, most)?;
        let mut rest = &bytes[..];
        Struct::read(&mut rest)?;
        bytes.truncate(bytes.len() - rest.len());
        Ok::<_, Fault>(bytes)
    };
    // Its statistics may quote long texts.
    attempt(1 << 8).or_else(|_| attempt(1 << 14)).or_else(|_| attempt(1 << 22))
}

/// A page's claim to a length gets no more memory than its stored bytes could fill.
fn unpack(codec: i64, stored: &[u8], len: usize) -> Result<Vec<u8>, Fault> {
    /// Neither Snappy nor LZ4 can do better.
    const BEST_RATIO: usize = 256;
    let stream = |decoder: &mut dyn Read| {
        let mut bytes = Vec::new();
        decoder.take(len as u64 + 1).read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    let block = |decode: &dyn Fn(&mut [u8]) -> Option<usize>| {
        let mut bytes = zeros(len.min(BEST_RATIO * stored.len()))?;
        Ok::<_, Fault>((decode(&mut bytes) == Some(len)).then_some(bytes))
    };
    let bytes = match codec {
        _ if len == 0 => Some(Vec::new()),
        codec::NONE => Some(stored.to_vec()),
        codec::SNAPPY => block(&|bytes| snap::raw::Decoder::new().decompress(stored, bytes).ok())?,
        codec::LZ4_RAW => block(&|bytes| lz4_flex::block::decompress_into(stored, bytes).ok())?,
        codec::GZIP => stream(&mut flate2::bufread::MultiGzDecoder::new(stored)),
        codec::ZSTD => {
            let decoder = ruzstd::decoding::StreamingDecoder::new(stored).ok();
            decoder.and_then(|mut decoder| stream(&mut decoder))
        }
        _ => {
            return Err(
                "its compression is not supported, only Snappy, gzip, zstd and raw LZ4".into()
            );
        }
    };
    bytes.filter(|bytes| bytes.len() == len).ok_or_else(|| damaged("a page does not unpack"))
}
