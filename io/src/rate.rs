//! Rates, as summaries and benchmarks print them.

use std::fmt;

/// Items a second. It prints with four digits and a prefix: `12.35 M/s`.
#[derive(Clone, Copy, Debug)]
pub struct Rate(pub f64);

impl fmt::Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefixes = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
        let (unit, prefix) =
            prefixes.into_iter().find(|(unit, _)| self.0 >= *unit).unwrap_or((1.0, ""));
        let value = self.0 / unit;
        let decimals = [10.0, 100.0, 1000.0].iter().filter(|&&limit| value < limit).count();
        out.pad(&format!("{value:.decimals$} {prefix}/s"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_print_with_four_digits() {
        let printed = [0.5, 999.0, 12_345_678.0, 1.5e9].map(|rate| Rate(rate).to_string());
        assert_eq!(printed, ["0.500 /s", "999.0 /s", "12.35 M/s", "1.500 G/s"]);
    }
}
