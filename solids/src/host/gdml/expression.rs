//! Arithmetic as CLHEP's evaluator reads it: -2^2 is -4, and 2^3^2 is 64.

use super::limits::{EXPRESSION_DEPTH, shortened};

type Result<T> = std::result::Result<T, String>;
type Operator = (&'static str, u8, fn(f64, f64) -> f64);

/// How tightly a sign binds.
const SIGN: u8 = 7;
/// Each with how tightly it binds. A spelling comes before those that it begins with.
const OPERATORS: [Operator; 14] = [
    ("**", 8, libm::pow),
    ("^", 8, libm::pow),
    ("*", 6, |a, b| a * b),
    ("/", 6, |a, b| a / b),
    ("+", 5, |a, b| a + b),
    ("-", 5, |a, b| a - b),
    ("<=", 4, |a, b| (a <= b).into()),
    (">=", 4, |a, b| (a >= b).into()),
    ("<", 4, |a, b| (a < b).into()),
    (">", 4, |a, b| (a > b).into()),
    ("==", 3, |a, b| (a == b).into()),
    ("!=", 3, |a, b| (a != b).into()),
    ("&&", 2, |a, b| (a != 0.0 && b != 0.0).into()),
    ("||", 1, |a, b| (a != 0.0 || b != 0.0).into()),
];

/// The finite value of an expression, or 0 for an empty one.
pub fn evaluate(text: &str, value_of: &dyn Fn(&str) -> Option<f64>) -> Result<f64> {
    let mut parser = Parser { rest: text.trim(), value_of, depth: 0 };
    if parser.rest.is_empty() {
        return Ok(0.0);
    }
    let value = parser.binding(0).and_then(|value| match parser.rest.trim() {
        "" => Ok(value),
        _ => Err(parser.expected("an operator")),
    });
    value.map_err(|cause| format!("in the expression '{}', {cause}", shortened(text.trim())))
}

/// The number as an integer, if it is one.
pub fn whole(value: f64) -> Result<i32> {
    let integer = value as i32;
    if f64::from(integer) == value {
        Ok(integer)
    } else {
        Err(format!("{value} is no 32-bit integer"))
    }
}

struct Parser<'a> {
    rest: &'a str,
    value_of: &'a dyn Fn(&str) -> Option<f64>,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// An operand, and the operators after it that bind more tightly than `outer`.
    fn binding(&mut self, outer: u8) -> Result<f64> {
        self.depth = EXPRESSION_DEPTH.check(self.depth + 1)?;
        let mut value = self.operand()?;
        loop {
            self.rest = self.rest.trim_start();
            let next = OPERATORS.iter().find(|operator| self.rest.starts_with(operator.0));
            let Some(&(symbol, level, apply)) = next.filter(|next| next.1 > outer) else { break };
            self.rest = &self.rest[symbol.len()..];
            let right = self.binding(level)?;
            value = finite(apply(value, right), || format!("{value} {symbol} {right}"))?;
        }
        self.depth -= 1;
        Ok(value)
    }

    fn operand(&mut self) -> Result<f64> {
        if self.take("-") {
            Ok(-self.binding(SIGN)?)
        } else if self.take("+") {
            self.binding(SIGN)
        } else if self.take("(") {
            let value = self.binding(0)?;
            if self.take(")") { Ok(value) } else { Err(self.expected("')'")) }
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            self.number()
        } else if self.rest.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            self.named()
        } else {
            Err(self.expected("a number or a name"))
        }
    }

    fn number(&mut self) -> Result<f64> {
        let word = self.take_while(|last, c| {
            c.is_ascii_alphanumeric() || c == '.' || ("+-".contains(c) && "eE".contains(last))
        });
        let value = match word.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok().map(f64::from),
            None => word.parse().ok(),
        };
        let value = value.ok_or_else(|| format!("'{}' is no number", shortened(word)))?;
        finite(value, || shortened(word).into())
    }

    fn named(&mut self) -> Result<f64> {
        let name = self.take_while(|_, c| c.is_alphanumeric() || c == '_' || c == ':');
        if self.take("(") {
            let arguments = self.list(")")?;
            let value = call(name, &arguments).ok_or_else(|| {
                format!("no function '{}' takes {} arguments", shortened(name), arguments.len())
            })?;
            return finite(value, || format!("{name} of {arguments:?}"));
        }
        let mut name = std::borrow::Cow::from(name);
        // m[1,2] is another spelling of m_0_1.
        while self.take("[") {
            for index in self.list("]")? {
                name.to_mut().push_str(&format!("_{}", i64::from(whole(index)?) - 1));
            }
        }
        (self.value_of)(&name).ok_or_else(|| format!("'{}' is not defined", shortened(&name)))
    }

    fn list(&mut self, end: &str) -> Result<Vec<f64>> {
        let mut values = vec![self.binding(0)?];
        while self.take(",") {
            values.push(self.binding(0)?);
        }
        if self.take(end) { Ok(values) } else { Err(self.expected(&format!("'{end}'"))) }
    }

    fn take(&mut self, symbol: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    /// The characters that `accept` takes, given the one before.
    fn take_while(&mut self, accept: impl Fn(char, char) -> bool) -> &'a str {
        let mut last = ' ';
        let end = self.rest.find(|c| !accept(std::mem::replace(&mut last, c), c));
        let word;
        (word, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        word
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("{what} is missing at the end"),
            rest => format!("{what} is expected at '{}'", shortened(rest)),
        }
    }
}

fn finite(value: f64, what: impl Fn() -> String) -> Result<f64> {
    if value.is_finite() { Ok(value) } else { Err(format!("{} is not finite", what())) }
}

fn call(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("abs", &[x]) => x.abs(),
        ("sqrt", &[x]) => x.sqrt(),
        ("sin", &[x]) => libm::sin(x),
        ("cos", &[x]) => libm::cos(x),
        ("tan", &[x]) => libm::tan(x),
        ("asin", &[x]) => libm::asin(x),
        ("acos", &[x]) => libm::acos(x),
        ("atan", &[x]) => libm::atan(x),
        ("sinh", &[x]) => libm::sinh(x),
        ("cosh", &[x]) => libm::cosh(x),
        ("tanh", &[x]) => libm::tanh(x),
        ("exp", &[x]) => libm::exp(x),
        ("log", &[x]) => libm::log(x),
        ("log10", &[x]) => libm::log10(x),
        ("min", &[a, b]) => a.min(b),
        ("max", &[a, b]) => a.max(b),
        ("pow", &[a, b]) => libm::pow(a, b),
        ("atan2", &[y, x]) => libm::atan2(y, x),
        _ => return None,
    })
}
