//! The pages of a column in one row group, each checked before the crate finds memory for it.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{CompressionCodec, Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length, SerializedPageReader};

use super::guard::{damaged, refusal};
use crate::source::{Source, reserved};

/// Holds a page's header, unless its statistics quote long texts.
const HEADER_BYTES: usize = 256;

pub struct Pages {
    reader: SerializedPageReader<Chunk>,
    source: Source,
    /// The fewest bytes of a value in a dictionary.
    value_bytes: usize,
    /// Of the pages yet to come.
    rows: usize,
}

impl Pages {
    pub fn new(source: &Source, about: &ColumnChunkMetaData, rows: usize) -> Result<Self> {
        use CompressionCodec::{GZIP, LZ4_RAW, SNAPPY, UNCOMPRESSED, ZSTD};
        // The crate would unpack the deprecated framed LZ4 with no limit.
        if !matches!(about.compression_codec(), UNCOMPRESSED | SNAPPY | GZIP | ZSTD | LZ4_RAW) {
            let fault = "its compression is not supported, only Snappy, gzip, zstd and raw LZ4";
            return Err(refusal(fault.into()));
        }
        // Some writers give a dictionary that is not there the offset 0.
        let dictionary = about.dictionary_page_offset().filter(|&offset| offset > 0);
        let about = about.clone().into_builder().set_dictionary_page_offset(dictionary).build()?;
        let value_bytes = match about.column_type() {
            Type::BOOLEAN | Type::FIXED_LEN_BYTE_ARRAY => 1,
            _ => 4,
        };
        let reader =
            SerializedPageReader::new(Arc::new(Chunk(source.clone())), &about, rows, None)?;
        Ok(Self { reader, source: source.clone(), value_bytes, rows })
    }

    fn check(&mut self, page: &Page) -> Result<()> {
        let count = page.num_values() as usize;
        if page.is_data_page() {
            self.rows = (self.rows.checked_sub(count))
                .ok_or_else(|| refusal(damaged("a page has more rows than its row group")))?;
        } else if count > page.buffer().len() / self.value_bytes {
            return Err(refusal(damaged("a dictionary is too short for its values")));
        }
        match page.encoding() {
            // Their decoders allocate for a count that lies within the encoded values.
            encoding @ (Encoding::DELTA_LENGTH_BYTE_ARRAY | Encoding::DELTA_BYTE_ARRAY) => {
                Err(refusal(format!("the encoding {encoding} is not supported")))
            }
            _ => Ok(()),
        }
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        // Each page moves on in the file, so this ends.
        while let Some(mut page) = self.reader.get_next_page()? {
            self.check(&page)?;
            // The crate would take an empty page for the last.
            if page.is_dictionary_page() || page.num_values() > 0 {
                let (Page::DataPage { buf, .. }
                | Page::DataPageV2 { buf, .. }
                | Page::DictionaryPage { buf, .. }) = &mut page;
                self.source.exchange(0, buf.len()).map_err(refusal)?;
                *buf = Bytes::from_owner(Held(buf.clone(), self.source.clone()));
                return Ok(Some(page));
            }
        }
        Ok(None)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        unreachable!("only lists and skipped rows need it")
    }

    fn skip_next_page(&mut self) -> Result<()> {
        unreachable!("no row is skipped")
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// A page's bytes, which count against the source's limit while a decoder or a text holds them.
struct Held(Bytes, Source);

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.1.release(self.0.len());
    }
}

/// The file, as the crate reads pages from it: a header by `get_read`, then the rest by `get_bytes`.
struct Chunk(Source);

impl Length for Chunk {
    fn len(&self) -> u64 {
        self.0.len
    }
}

impl ChunkReader for Chunk {
    type T = BufReader<Tail>;

    fn get_read(&self, offset: u64) -> Result<Self::T> {
        let mut header =
            BufReader::with_capacity(HEADER_BYTES, Tail { source: self.0.clone(), offset });
        let len = unpacked_len(header.fill_buf()?)
            .ok_or_else(|| refusal(damaged("a page does not begin with its kind and size")))?;
        // The crate would abort if there were no memory for it.
        std::hint::black_box(reserved(len).map_err(refusal)?);
        Ok(header)
    }

    fn get_bytes(&self, offset: u64, len: usize) -> Result<Bytes> {
        self.0.read(offset, len).map(Bytes::from).map_err(refusal)
    }
}

/// `PageHeader.uncompressed_page_size`, which the crate keeps to itself. It is the second `i32`
/// field, in Thrift's compact protocol: seven bits to a byte, and the sign in the lowest.
fn unpacked_len(header: &[u8]) -> Option<usize> {
    const NEXT_I32: u8 = 0x15;
    let [NEXT_I32, ..0x80, NEXT_I32, digits @ ..] = header else { return None };
    let last = digits.iter().take(5).position(|&digit| digit < 0x80)?;
    let number = digits[..=last].iter().rfold(0, |sum, &digit| sum << 7 | u64::from(digit & 0x7f));
    usize::try_from(number / 2).ok().filter(|_| number % 2 == 0)
}

/// The file from an offset on.
struct Tail {
    source: Source,
    offset: u64,
}

impl Read for Tail {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.source.read_up_to(self.offset, buffer.len()).map_err(io::Error::other)?;
        self.offset += bytes.len() as u64;
        bytes.as_slice().read(buffer)
    }
}
