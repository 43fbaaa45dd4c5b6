//! Three-flavour oscillation in matter of constant density.
//!
//! The amplitudes are exp(-iA), where A is the Hamiltonian times the baseline, less its trace. By
//! Cayley and Hamilton, A³ = pA + q, so the exponential is a polynomial of degree two in A. Its
//! coefficients come from scaling and squaring a Taylor series. That needs no eigenvalues, so it is
//! as smooth and as accurate where two of them meet as anywhere else.

use navray_core::{Real, Record};
use navray_splines::parts::Dual;

/// The rows of inputs that an oscillator has. First comes the vacuum's part of A at 1 GeV, as
/// \[row\]\[column\]\[real, imaginary\], and then the phase that matter gives an electron neutrino.
pub const ROWS: u32 = 19;
pub const MATTER: u32 = ROWS - 1;
/// Its parameters: three mixings, two mass splittings, δ, the baseline, the density and Yₑ.
pub const PARAMETERS: u32 = 9;

/// A is halved until p is at most this. No eigenvalue is then over 0.58, and the first term left
/// out of the series is below 2e-16.
const LARGEST_P: f64 = 0.25;
const TERMS: u32 = 14;
/// Beyond this, a phase has no digits left.
const MOST_HALVINGS: u32 = 52;

/// One energy at which an oscillator is evaluated, for neutrinos or for antineutrinos.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Energy {
    /// In 1/GeV. It is negative for antineutrinos.
    pub inverse: f64,
    /// The oscillator's first row of inputs.
    pub row: u32,
    /// Bit 3 × from + to is set for each probability that is needed, with e, μ and τ as 0, 1 and 2.
    pub channels: u32,
}

#[derive(Clone, Copy)]
struct Complex<const N: usize>(Dual<N>, Dual<N>);

impl<const N: usize> Complex<N> {
    #[inline(always)]
    fn real(value: f64) -> Self {
        Self(value.into(), 0.0.into())
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }

    #[inline(always)]
    fn scaled(self, factor: Dual<N>) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }

    /// Times -i × `factor`.
    #[inline(always)]
    fn turned(self, factor: f64) -> Self {
        Self(self.1 * factor, self.0 * -factor)
    }

    #[inline(always)]
    fn squared_size(self) -> Dual<N> {
        self.0 * self.0 + self.1 * self.1
    }
}

impl Energy {
    /// Hands `take` each of the probabilities, in the order of their bits. `input` gives a row.
    #[inline(always)]
    pub fn probabilities<const N: usize>(
        self,
        input: impl Fn(u32) -> Dual<N>,
        mut take: impl FnMut(Dual<N>),
    ) {
        // Antineutrinos have the conjugate of the vacuum's part, and the opposite of matter's. That
        // is minus the conjugate of A at -E, and so has the same probabilities.
        let (inverse, matter) = (self.inverse, input(MATTER) * (1.0 / 3.0));
        let element = {
            #[inline(always)]
            |row: u32, column: u32| {
                let place = 6 * row + 2 * column;
                let share = if row == 0 { 2.0 } else { -1.0 };
                let real =
                    input(place) * inverse + matter * if row == column { share } else { 0.0 };
                Complex(real, input(place + 1) * inverse)
            }
        };
        let (a, b, c) = (element(0, 0).0, element(1, 1).0, element(2, 2).0);
        let (ab, bc, ca) = (element(0, 1), element(1, 2), element(2, 0));
        let sizes = [bc.squared_size(), ca.squared_size(), ab.squared_size()];
        let p = (a * a + b * b + c * c) * 0.5 + sizes[0] + sizes[1] + sizes[2];
        let q = a * b * c + ab.times(bc).times(ca).0 * 2.0
            - (a * sizes[0] + b * sizes[1] + c * sizes[2]);
        let [constant, linear, quadratic] = exponential(p, q);

        let mut rest = self.channels;
        while rest != 0 {
            let (from, to) = (rest.trailing_zeros() / 3, rest.trailing_zeros() % 3);
            let mut square = Complex::real(0.0);
            for between in 0..3 {
                square = square.plus(element(to, between).times(element(between, from)));
            }
            let amplitude = linear.times(element(to, from)).plus(quadratic.times(square));
            take(if from == to { amplitude.plus(constant) } else { amplitude }.squared_size());
            rest &= rest - 1;
        }
    }
}

/// The coefficients of 1, A and A² in exp(-iA), where A³ = pA + q.
#[inline(always)]
fn exponential<const N: usize>(mut p: Dual<N>, mut q: Dual<N>) -> [Complex<N>; 3] {
    let (mut halvings, mut scale) = (0, 1.0);
    while p.value > LARGEST_P && halvings < MOST_HALVINGS {
        (p, q, scale, halvings) = (p * 0.25, q * 0.125, scale * 0.5, halvings + 1);
    }
    if p.value > LARGEST_P {
        return [Complex::real(<f64 as Real>::NAN); 3];
    }
    let [mut a, mut b, mut c] = [Complex::real(1.0), Complex::real(0.0), Complex::real(0.0)];
    for term in 0..TERMS {
        let share = 1.0 / f64::from(TERMS - term);
        (a, b, c) = (c.scaled(q).turned(share), a.plus(c.scaled(p)).turned(share), b.turned(share));
        a.0 = a.0 + 1.0;
    }
    for _ in 0..halvings {
        let (twice_a, cube, fourth) = (a.plus(a), b.plus(b).times(c), c.times(c));
        (a, b, c) = (
            a.times(a).plus(cube.scaled(q)),
            twice_a.times(b).plus(cube.scaled(p)).plus(fourth.scaled(q)),
            twice_a.times(c).plus(b.times(b)).plus(fourth.scaled(p)),
        );
    }
    [a, b.scaled(scale.into()), c.scaled((scale * scale).into())]
}
