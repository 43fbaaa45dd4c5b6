//! Arithmetic on the branches of one event, with C's operators and their precedence.

use super::handler::Modes;

/// It also bounds how deeply an expression nests.
const MOST_BYTES: usize = 1000;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

/// Each with its precedence. One that begins like another comes before it.
const OPERATORS: [(&str, u8, Binary); 12] = [
    ("||", 1, |a, b| (a != 0.0 || b != 0.0).into()),
    ("&&", 2, |a, b| (a != 0.0 && b != 0.0).into()),
    ("==", 3, |a, b| (a == b).into()),
    ("!=", 3, |a, b| (a != b).into()),
    ("<=", 4, |a, b| (a <= b).into()),
    (">=", 4, |a, b| (a >= b).into()),
    ("<", 4, |a, b| (a < b).into()),
    (">", 4, |a, b| (a > b).into()),
    ("+", 5, |a, b| a + b),
    ("-", 5, |a, b| a - b),
    ("*", 6, |a, b| a * b),
    ("/", 6, |a, b| a / b),
];
const UNARY: [(&str, Unary); 7] = [
    ("abs", f64::abs),
    ("sqrt", f64::sqrt),
    ("exp", f64::exp),
    ("log", f64::ln),
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("acos", f64::acos),
];
const BINARY: [(&str, Binary); 3] = [("min", f64::min), ("max", f64::max), ("pow", f64::powf)];

#[derive(Clone, Debug)]
pub enum Expression {
    Number(f64),
    Name(String),
    /// `setting("KEY.KEY")`
    Setting(String),
    /// `bin_content("HISTOGRAM", BIN)`
    BinContent(String, usize),
    /// What the others have become once they are bound to a file: a value of the present row.
    Slot(usize),
    Call(Function, Vec<Expression>),
}

#[derive(Clone, Copy, Debug)]
pub enum Function {
    Unary(Unary),
    Binary(Binary),
    If,
    ModeOf,
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MOST_BYTES {
            return Err(format!("it has over {MOST_BYTES} bytes; make variables of its parts"));
        }
        let mut parser = Parser(text.trim());
        let expression = parser.operation(0)?;
        if parser.0.is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
    }

    /// It must have been bound.
    pub fn evaluate(&self, slots: &[f64], modes: &Modes) -> f64 {
        let (function, arguments) = match self {
            Self::Number(number) => return *number,
            Self::Slot(slot) => return slots[*slot],
            Self::Call(function, arguments) => (function, arguments),
            _ => unreachable!("names are bound first"),
        };
        let argument = |place: usize| arguments[place].evaluate(slots, modes);
        match function {
            Function::Unary(apply) => apply(argument(0)),
            Function::Binary(apply) => apply(argument(0), argument(1)),
            Function::If => argument(if argument(0) != 0.0 { 1 } else { 2 }),
            Function::ModeOf => match argument(0) {
                code if code.is_finite() => modes.of(code) as f64,
                bad => bad,
            },
        }
    }
}

/// The text that is left, without spaces before it.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> String {
        match self.0 {
            "" => format!("{what} is missing at the end"),
            rest => format!("{what} is expected at `{rest}`"),
        }
    }

    fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(len);
        self.0 = rest.trim_start();
        taken
    }

    fn skip(&mut self, sign: &str) -> bool {
        self.0.starts_with(sign) && !self.take(sign.len()).is_empty()
    }

    fn need(&mut self, sign: &str) -> Result<(), String> {
        if self.skip(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    /// Operands with operators above this precedence between them.
    fn operation(&mut self, above: u8) -> Result<Expression, String> {
        let mut left = self.operand()?;
        loop {
            let next = OPERATORS.iter().find(|(sign, ..)| self.0.starts_with(sign));
            let Some(&(sign, precedence, apply)) = next.filter(|next| next.1 > above) else {
                return Ok(left);
            };
            self.take(sign.len());
            left =
                Expression::Call(Function::Binary(apply), vec![left, self.operation(precedence)?]);
        }
    }

    fn operand(&mut self) -> Result<Expression, String> {
        let signs: [(_, Unary); 3] = [("-", |a| -a), ("+", |a| a), ("!", |a| (a == 0.0).into())];
        if let Some((_, apply)) = signs.into_iter().find(|(sign, _)| self.skip(sign)) {
            return Ok(Expression::Call(Function::Unary(apply), vec![self.operand()?]));
        }
        if self.skip("(") {
            let inner = self.operation(0)?;
            return self.need(")").map(|()| inner);
        }
        if self.0.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return self.number().map(Expression::Number);
        }
        let len = self.0.find(|c: char| !(c.is_alphanumeric() || "_.".contains(c)));
        let name = match len.unwrap_or(self.0.len()) {
            0 => return Err(self.expected("a number, a name or `(`")),
            len => self.take(len),
        };
        if !self.skip("(") {
            return Ok(Expression::Name(name.into()));
        }
        let call = self.call(name)?;
        self.need(")").map(|()| call)
    }

    fn number(&mut self) -> Result<f64, String> {
        let mut last = ' ';
        let len = self.0.find(|c: char| {
            let is_sign = "+-".contains(c) && "eE".contains(std::mem::replace(&mut last, c));
            last = c;
            !(c.is_ascii_alphanumeric() || c == '.' || is_sign)
        });
        let fault = self.expected("a number");
        self.take(len.unwrap_or(self.0.len())).parse().map_err(|_| fault)
    }

    fn quoted(&mut self) -> Result<String, String> {
        let inner = ['"', '\''].into_iter().find_map(|q| self.0.strip_prefix(q)?.split_once(q));
        let (inner, _) = inner.ok_or_else(|| self.expected("a name in quotes"))?;
        self.take(inner.len() + 2);
        Ok(inner.into())
    }

    fn call(&mut self, name: &str) -> Result<Expression, String> {
        let unary = UNARY.iter().find(|own| own.0 == name).map(|own| (Function::Unary(own.1), 1));
        let binary = BINARY.iter().find(|it| it.0 == name).map(|it| (Function::Binary(it.1), 2));
        let (function, count) = match (name, unary.or(binary)) {
            (_, Some(found)) => found,
            ("if", _) => (Function::If, 3),
            ("mode_of", _) => (Function::ModeOf, 1),
            ("setting", _) => return self.quoted().map(Expression::Setting),
            ("bin_content", _) => {
                let histogram = self.quoted()?;
                self.need(",")?;
                return match self.number()? {
                    bin if bin.fract() == 0.0 => {
                        Ok(Expression::BinContent(histogram, bin as usize))
                    }
                    bin => Err(format!("{bin} is not the number of a bin")),
                };
            }
            _ => {
                let known = [&UNARY.map(|own| own.0)[..], &BINARY.map(|own| own.0)].concat();
                return Err(format!(
                    "there is no function {name}; there are: {}, if, mode_of, setting, bin_content",
                    known.join(", ")
                ));
            }
        };
        let mut arguments = vec![self.operation(0)?];
        while arguments.len() < count {
            self.need(",")?;
            arguments.push(self.operation(0)?);
        }
        Ok(Expression::Call(function, arguments))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Result<f64, String> {
        Ok(Expression::parse(text)?.evaluate(&[], &Modes::default()))
    }

    #[test]
    fn operators_bind_as_in_c() {
        let cases = [
            ("1 - 2 - 3", -4.0),
            ("2+3*4/2/3", 4.0),
            ("-2 * -(1e-1+.4)", 1.0),
            ("1 || 0 && 0", 1.0),
            ("1 + 1 <= 2 == !0", 1.0),
            ("if(3 != 3, 1, max(2, pow(2, abs(-3))))", 8.0),
        ];
        for (text, expected) in cases {
            assert_eq!(value(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn a_fault_has_its_place() {
        assert_eq!(value("2 ^ 3"), Err("an operator is expected at `^ 3`".into()));
        assert_eq!(value("max(1)"), Err("`,` is expected at `)`".into()));
        assert_eq!(value("(1"), Err("`)` is missing at the end".into()));
        assert_eq!(value("1.2.3"), Err("a number is expected at `1.2.3`".into()));
        assert!(value(&"(".repeat(MOST_BYTES)).is_err());
    }
}
