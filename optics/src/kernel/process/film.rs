//! Metals and thin films, whose refractive index is complex.

use navray_core::Real;

use super::complex::Complex;

/// The shares of light that a surface reflects and transmits, each for s and for p.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shares<R> {
    /// Rs and Rp.
    pub reflected: [R; 2],
    /// Ts and Tp.
    pub transmitted: [R; 2],
}

impl<R: Real> Shares<R> {
    /// From Rs, Ts, Rp and Tp, the order of Opticks's tables.
    #[inline(always)]
    pub(crate) fn from_table([rs, ts, rp, tp]: [R; 4]) -> Self {
        Self { reflected: [rs, rp], transmitted: [ts, tp] }
    }

    /// R and T for light with this share of s.
    #[inline(always)]
    pub fn mixed(&self, s_share: R) -> [R; 2] {
        let ([rs, rp], [ts, tp]) = (self.reflected, self.transmitted);
        [s_share.mul_add(rs - rp, rp), s_share.mul_add(ts - tp, tp)]
    }
}

/// The admittances for s and p of a medium whose index is `index`, for light that has the cosine
/// `cos` in the index `near`. That for s is also the wave number across the layers, over 2π/λ.
#[inline(always)]
fn admittances<R: Real>(index: Complex<R>, near: R, cos: R) -> [Complex<R>; 2] {
    let (square, head_on) = (index.times(index), near * cos);
    let across = square.minus(Complex::real(near * near)).plus(Complex::real(head_on * head_on));
    [across.sqrt(), across.sqrt().over(square)]
}

/// The reflected amplitude between two admittances.
#[inline(always)]
fn amplitude<R: Real>(before: Complex<R>, after: Complex<R>) -> Complex<R> {
    before.minus(after).over(before.plus(after))
}

/// What a thick metal of index `real` + i `imaginary` does to light that comes from the index
/// `near` with the cosine `cos`.
#[inline(always)]
pub fn metal_shares<R: Real>(near: R, [real, imaginary]: [R; 2], cos: R) -> Shares<R> {
    let before = [near * cos, cos * near.moderate_recip()];
    let after = admittances(Complex { re: real, im: imaginary }, near, cos);
    let mut shares = Shares::from_table([R::ZERO; 4]);
    for k in 0..2 {
        shares.reflected[k] = amplitude(Complex::real(before[k]), after[k]).power();
    }
    shares
}

/// The same for a film that is `thickness` vacuum wavelengths thick, with the index `far` behind
/// it: Airy's sum over the reflections within.
#[inline(always)]
pub fn thin_film_shares<R: Real>(
    near: R,
    [real, imaginary]: [R; 2],
    far: R,
    thickness: R,
    cos: R,
) -> Shares<R> {
    let before = [near * cos, cos * near.moderate_recip()];
    let within = admittances(Complex { re: real, im: imaginary }, near, cos);
    let after = admittances(Complex::real(far), near, cos);
    let (one, crossing) = (Complex::real(R::ONE), within[0].phase(R::TWO * R::PI * thickness));
    let mut shares = Shares::from_table([R::ZERO; 4]);
    for k in 0..2 {
        let front = amplitude(Complex::real(before[k]), within[k]);
        let back = amplitude(within[k], after[k]);
        let echo = back.times(crossing).times(crossing);
        let scale = one.plus(front.times(echo)).power().moderate_recip();
        let through = one.plus(front).times(one.plus(back)).times(crossing).power();
        shares.reflected[k] = front.plus(echo).power() * scale;
        shares.transmitted[k] = through * scale * after[k].re * before[k].moderate_recip();
    }
    shares
}
