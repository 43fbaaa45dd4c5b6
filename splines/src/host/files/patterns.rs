//! MaCh3's patterns for the names of samples.

use std::collections::HashMap;

use regex_lite::{Regex, RegexBuilder};

use crate::host::error::SplineError;
use crate::host::limits;

const COMPILED_BYTES: usize = 1 << 16;

/// Regular expressions for whole names, in which `*` stands for anything and letter case does not
/// matter. Each also matches its own spelling, so that one like `ND+FD` is not lost.
#[derive(Default)]
pub struct Patterns(HashMap<String, Result<Regex, regex_lite::Error>>);

impl Patterns {
    pub fn add(&mut self, patterns: &[String]) -> Result<(), SplineError> {
        for pattern in patterns {
            SplineError::check_count("bytes in a pattern", pattern.len(), limits::PATTERN_BYTES)?;
            self.0.entry(pattern.clone()).or_insert_with(|| {
                let whole = format!("^(?:{})$", pattern.to_lowercase().replace('*', ".*"));
                RegexBuilder::new(&whole).size_limit(COMPILED_BYTES).build()
            });
            SplineError::check_count("different patterns", self.0.len(), limits::PATTERNS)?;
        }
        Ok(())
    }

    /// Whether a name matches any of these, which have been added.
    pub fn matches(&self, patterns: &[String], name: &str) -> bool {
        let lower = name.to_lowercase();
        patterns.iter().any(|pattern| {
            pattern.eq_ignore_ascii_case(name)
                || self.0[pattern].as_ref().is_ok_and(|regex| regex.is_match(&lower))
        })
    }

    /// Whether a parameter with these `SampleNames` is one of the sample's.
    pub fn match_sample(&self, patterns: &[String], sample: &str) -> Result<bool, String> {
        if sample.contains('*') {
            return Err(format!("the sample {sample} must be one name, without *"));
        }
        if patterns.is_empty() || self.matches(patterns, sample) {
            return Ok(true);
        }
        match patterns.iter().find_map(|pattern| Some((pattern, self.0[pattern].as_ref().err()?))) {
            Some((pattern, cause)) => {
                Err(format!("SampleNames has the bad pattern {pattern}: {cause}"))
            }
            None => Ok(false),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Patterns;

    fn matches(pattern: &str) -> Result<bool, String> {
        let (mut all, patterns) = (Patterns::default(), [pattern.into()]);
        all.add(&patterns).unwrap();
        all.match_sample(&patterns, "ND_FHC")
    }

    #[test]
    fn a_pattern_is_an_expression_in_which_a_star_stands_for_anything() {
        for pattern in ["*", "nd_fhc", "*FHC", "N*_*C", "ND_FHC*", "ND_[FR]HC", "(ND|FD)_.+"] {
            assert_eq!(matches(pattern), Ok(true), "{pattern}");
        }
        for pattern in ["ND", "FD_*", "*_FH", "ND_F*FHC", "*F*_*", "ND|FD_FHC"] {
            assert_eq!(matches(pattern), Ok(false), "{pattern}");
        }
        assert!(matches("ND_[").is_err());
    }
}
