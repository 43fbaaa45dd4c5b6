//! ROOT's big-endian numbers, strings and object headers.

use std::ops::RangeInclusive;

use crate::source::Fault;

/// Marks a word as the length of what follows.
pub(super) const BYTE_COUNT: u32 = 0x4000_0000;
/// Marks a word as the place where a class was first named.
const KNOWN_CLASS: u32 = 0x8000_0000;
pub(super) const NEW_CLASS: u32 = u32::MAX;
const CLASS_NAME_BYTES: usize = 1024;

pub trait Number: Copy {
    const BYTES: usize = size_of::<Self>();
    fn from_bytes(bytes: &[u8]) -> Self;
}

macro_rules! impl_number {
    ($($number:ty),*) => {$(
        impl Number for $number {
            fn from_bytes(bytes: &[u8]) -> Self {
                Self::from_be_bytes(bytes.try_into().expect("callers pass BYTES bytes"))
            }
        }
    )*};
}

impl_number!(u8, i16, u16, i32, u32, u64, f32, f64);

/// The unread rest of a record, or of one object in it.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a [u8],
    /// The whole record, to which pointers refer.
    record: &'a [u8],
    /// Pointers count from the start of the record's key, which is this long.
    key_len: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(record: &'a [u8], key_len: usize) -> Self {
        Self { rest: record, record, key_len }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        let left = self.rest.len();
        self.rest.split_off(..count).ok_or_else(|| {
            format!("{count} more bytes are needed where {left} are left; the file is cut short or damaged")
        })
    }

    pub fn skip(&mut self, count: usize) -> Result<(), Fault> {
        self.bytes(count).map(drop)
    }

    pub fn number<T: Number>(&mut self) -> Result<T, Fault> {
        self.bytes(T::BYTES).map(T::from_bytes)
    }

    pub fn numbers<T: Number>(
        &mut self,
        count: usize,
    ) -> Result<impl Iterator<Item = T> + use<'a, T>, Fault> {
        Ok(self.bytes(count.saturating_mul(T::BYTES))?.chunks_exact(T::BYTES).map(T::from_bytes))
    }

    /// A member that points at an array: a byte that says whether it is there, then its values.
    pub fn array<T: Number>(
        &mut self,
        count: usize,
    ) -> Result<impl Iterator<Item = T> + use<'a, T>, Fault> {
        if self.number::<u8>()? == 0 && count > 0 {
            return Err(format!("an array of {count} values is missing"));
        }
        self.numbers(count)
    }

    /// A length or a number of things.
    pub fn count(&mut self) -> Result<usize, Fault> {
        let count = self.number::<i32>()?;
        usize::try_from(count).map_err(|_| format!("a count is {count}; the file is damaged"))
    }

    /// A place in the file, which files over 2 GB write in eight bytes.
    pub fn offset(&mut self, wide: bool) -> Result<u64, Fault> {
        if wide { self.number() } else { self.number::<u32>().map(u64::from) }
    }

    pub fn string(&mut self) -> Result<&'a str, Fault> {
        text(self.string_bytes()?)
    }

    /// A string that need not be text, such as a title.
    pub fn string_bytes(&mut self) -> Result<&'a [u8], Fault> {
        let len = match self.number::<u8>()? {
            u8::MAX => self.count()?,
            short => short.into(),
        };
        self.bytes(len)
    }

    fn terminated_string(&mut self) -> Result<&'a str, Fault> {
        let len = self.rest.iter().take(CLASS_NAME_BYTES).position(|&byte| byte == 0);
        let len = len.ok_or("the name of a class has no end; the file is damaged")?;
        text(&self.bytes(len + 1)?[..len])
    }

    fn counted(&mut self, word: u32) -> Result<Self, Fault> {
        if word & (BYTE_COUNT | KNOWN_CLASS) != BYTE_COUNT {
            return Err("an object lacks its length; the file is damaged".into());
        }
        Ok(Self { rest: self.bytes((word & !BYTE_COUNT) as usize)?, ..*self })
    }

    /// Passes over the next object, and returns its version and its content.
    pub fn any_object(&mut self) -> Result<(u16, Self), Fault> {
        let word = self.number()?;
        let mut content = self.counted(word)?;
        Ok((content.number()?, content))
    }

    /// As [`any_object`](Self::any_object), but refuses a version whose layout is not known.
    pub fn object(
        &mut self,
        class: &str,
        known: RangeInclusive<u16>,
    ) -> Result<(u16, Self), Fault> {
        let (version, content) = self.any_object()?;
        if known.contains(&version) {
            return Ok((version, content));
        }
        let known: Vec<_> = known.map(|version| version.to_string()).collect();
        Err(format!("{class} version {version} is not supported, only {}", known.join(", ")))
    }

    pub fn skip_objects(&mut self, count: usize) -> Result<(), Fault> {
        (0..count).try_for_each(|_| self.any_object().map(drop))
    }

    /// Passes over a `TObject` base, and returns its flags.
    pub fn base_object(&mut self) -> Result<u32, Fault> {
        const IS_REFERENCED: u32 = 0x10;
        self.skip(6)?;
        let flags = self.number::<u32>()?;
        self.skip(if flags & IS_REFERENCED != 0 { 2 } else { 0 }).map(|()| flags)
    }

    /// Passes over a `TNamed` base, and returns its name.
    pub fn name(&mut self) -> Result<&'a str, Fault> {
        let (_, mut named) = self.any_object()?;
        named.base_object()?;
        named.string()
    }

    /// The elements of a `TObjArray` that are stored in it, each with its place and its class.
    pub fn object_array(&mut self) -> Result<Vec<(usize, &'a str, Self)>, Fault> {
        let (_, mut array) = self.object("TObjArray", 3..=3)?;
        array.base_object()?;
        array.string_bytes()?;
        let (count, _lower_bound) = (array.count()?, array.number::<i32>()?);
        let mut elements = Vec::new();
        for place in 0..count {
            // Anything but a length is a null pointer, or one to an earlier object.
            let word = array.number::<u32>()?;
            if word & BYTE_COUNT != 0 {
                let mut element = array.counted(word)?;
                elements.push((place, element.class()?, element));
            }
        }
        Ok(elements)
    }

    /// Passes over a pointer that is followed by its object, and returns that object's content.
    pub fn pointee(&mut self, class: &str) -> Result<Self, Fault> {
        let word = self.number()?;
        let mut element = self.counted(word)?;
        match element.class()? {
            found if found == class => Ok(element.any_object()?.1),
            found => Err(format!("there is a {found} where a {class} is expected")),
        }
    }

    fn class(&mut self) -> Result<&'a str, Fault> {
        let tag = self.number::<u32>()?;
        if tag == NEW_CLASS {
            return self.terminated_string();
        }
        // The tag is 2 more than the place of the 4-byte tag that stands before the name.
        let place = ((tag & !KNOWN_CLASS) as usize + 2).checked_sub(self.key_len);
        let rest = place.and_then(|place| self.record.get(place..));
        Self { rest: rest.ok_or("a class is named outside its record")?, ..*self }
            .terminated_string()
    }
}

fn text(bytes: &[u8]) -> Result<&str, Fault> {
    str::from_utf8(bytes).map_err(|_| "a name is not text; the file is damaged".into())
}
