//! JSON files, whose errors name the field at fault.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::{FileError, read_text};

/// Reads a file of at most 1 GiB, with any encoding that [`read_text`] knows.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    parse(path, &read_text(path)?)
}

/// The same for a file's text. A whole number may be spelled `3.0` or `1e6`, up to 2^53.
pub fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, FileError> {
    // Other spellings, and keeping track of the place, are slow: only a second attempt has them.
    serde_json::from_str(text).or_else(|cause| {
        if !cause.is_data() {
            return Err(FileError::caused_by(path, cause));
        }
        let text = with_plain_whole_numbers(text);
        let mut parser = serde_json::Deserializer::from_str(&text);
        let value = serde_path_to_error::deserialize(&mut parser).map_err(|error| {
            if error.inner().is_data() && error.path().iter().len() > 0 {
                FileError::at(path, error.path(), error.inner()).with_source(error.into_inner())
            } else {
                FileError::caused_by(path, error.into_inner())
            }
        })?;
        parser.end().map(|()| value).map_err(|cause| FileError::caused_by(path, cause))
    })
}

fn with_plain_whole_numbers(mut rest: &str) -> String {
    let mut plain = String::with_capacity(rest.len());
    while let Some(start) = rest.find(|it: char| it == '"' || it.is_ascii_digit()) {
        plain.push_str(&rest[..start]);
        let token;
        (token, rest) = rest[start..].split_at(token_length(&rest[start..]));
        let exact = 0.0..(1_u64 << f64::MANTISSA_DIGITS) as f64;
        let number = (!token.starts_with('"')).then(|| serde_json::from_str::<f64>(token).ok());
        match number.flatten().filter(|number| number.fract() == 0.0 && exact.contains(number)) {
            Some(whole) => {
                let digits = (whole as u64).to_string();
                // Padding keeps the columns that errors give.
                plain.extend([&*digits, &" ".repeat(token.len().saturating_sub(digits.len()))]);
            }
            None => plain.push_str(token),
        }
    }
    plain + rest
}

/// Of the string or the unsigned number that `text` begins with.
fn token_length(text: &str) -> usize {
    let Some(string) = text.strip_prefix('"') else {
        return text.find(|it: char| !"0123456789.eE+-".contains(it)).unwrap_or(text.len());
    };
    let mut is_escaped = false;
    let end = string.bytes().position(|byte| {
        let ends = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |end| end + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    type Row = (String, u32, i32, f64, Vec<u64>);

    fn row(text: &str) -> Result<Row, String> {
        parse(Path::new("row.json"), text).map_err(|error| error.to_string())
    }

    #[test]
    fn whole_numbers_have_many_spellings_and_strings_keep_theirs() {
        let text = r#"["\\\"1.0 é\\", 1e6, -3.0, -0.0, [0.0, 2.50E+1, 18446744073709551615]]"#;
        let found = row(text).unwrap();
        assert_eq!(found, (r#"\"1.0 é\"#.into(), 1_000_000, -3, 0.0, vec![0, 25, u64::MAX]));
        assert!(found.3.is_sign_negative());
        assert_eq!(row(&format!(r#"["", 1.{}, 1, 1, []]"#, "0".repeat(70_000))).unwrap().1, 1);
    }

    #[test]
    fn a_fraction_or_a_rounded_number_is_refused_with_its_place() {
        for (number, shown) in [("2.5", "`2.5`"), ("1.8e19", "`1.8e+19`"), ("-1.0", "`-1`")] {
            let error = row(&format!("[\"\", 1.0, 1, 1,\n[1, {number}]]")).unwrap_err();
            assert!(error.starts_with("row.json: [4][1]: ") && error.contains("line 2"), "{error}");
            assert!(error.contains(shown), "{error}");
        }
        assert!(row(r#"["", 1.0, 1, 1, []] 7"#).unwrap_err().contains("trailing characters"));
    }
}
