//! Trading absorption for weight.

use navray_core::{DeviceCopy, Real};
use navray_navigation::Status;

use crate::kernel::photon::boundary::Boundary;
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::state::Photon;

/// The most by which a sensor raises the odds of detection. It is the best factor if the light that
/// a sensor reflects adds 1/16 as much to the variance as the light that it detects.
const GREATEST_FAVOUR: f64 = 4.0;

/// How photons trade absorption for weight. The default is not at all.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[non_exhaustive]
pub struct Weighting {
    /// A photon that weighs more than this is not absorbed, but made lighter.
    pub threshold: f32,
    /// What such a photon does at a sensor.
    pub detection: Detection,
    /// Whether a photon's first interaction is to be a scatter.
    pub first_scatter: FirstScatter,
}

/// What a weighted photon does at a surface that may detect it.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
#[non_exhaustive]
pub enum Detection {
    /// It is detected with a raised probability q and its weight times detect/q, and otherwise goes
    /// on with the weight that makes up for that.
    Favoured,
    /// It is always detected, with its weight times detect. This is Chroma's shortcut, and loses
    /// the light that sensors reflect.
    AtFirstSensor,
}

/// Whether a photon's first interaction is to be a scatter. A forced and a forbidden run add up to
/// a natural one.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
pub enum FirstScatter {
    /// As chance has it.
    Natural,
    /// It is, and the weight is multiplied by the probability of that.
    Forced,
    /// It is not, likewise.
    Forbidden,
}

impl Default for Weighting {
    fn default() -> Self {
        Self::PLAIN
    }
}

impl Weighting {
    /// No weights.
    pub const PLAIN: Self = Self { threshold: f32::INFINITY, ..Self::UNBIASED };

    /// Weights whose sums are the plain counts on average.
    pub const UNBIASED: Self = Self {
        threshold: 0.2,
        detection: Detection::Favoured,
        first_scatter: FirstScatter::Natural,
    };

    /// Chroma's weighted mode, with its threshold and [its shortcut](Detection::AtFirstSensor).
    pub const CHROMA_SHORTCUT: Self =
        Self { threshold: 1e-4, detection: Detection::AtFirstSensor, ..Self::UNBIASED };

    /// The same, with the plain game for photons of this weight or less.
    pub const fn with_threshold(self, threshold: f32) -> Self {
        Self { threshold, ..self }
    }

    /// The same, with the first scatter forced or forbidden.
    pub const fn with_first_scatter(self, first_scatter: FirstScatter) -> Self {
        Self { first_scatter, ..self }
    }

    /// Whether it changes nothing, so that [`OpticalProcesses`](crate::OpticalProcesses) needs no
    /// `RARE` for it.
    pub fn is_plain(&self) -> bool {
        *self == Self::PLAIN
    }

    #[inline(always)]
    pub(crate) fn spares<R: Real>(&self, photon: &Photon<R>) -> bool {
        photon.weight > self.threshold
    }

    /// Settles whether a surface ends a photon, given the probabilities that it survives and that
    /// it is detected. If it survives, the result is uniform from 0 to `survive`.
    #[inline(always)]
    pub(crate) fn settle<R: Real>(
        &self,
        photon: &mut Photon<R>,
        boundary: &Boundary<R>,
        [survive, detect]: [R; 2],
        u: R,
    ) -> Option<R> {
        let (survive, mut drawn) = (survive.min(R::ONE), u);
        if self.detection == Detection::AtFirstSensor && detect > R::ZERO {
            photon.scale_weight(detect);
            drawn = survive;
        } else if self.spares(photon) && survive + detect > R::ZERO {
            // Favour raises the weight of a photon that goes on. It stops at a weight of 1, so that
            // weights stay bounded among sensors that reflect well, and a readout can accept by them.
            let margin = R::of(photon.weight.into()).moderate_recip() - survive;
            let favour = (margin * detect.moderate_recip()).clamp(R::ONE, R::of(GREATEST_FAVOUR));
            // q is favour * detect / total.
            let total = favour.mul_add(detect, survive);
            drawn = (u * total).min(survive);
            photon.scale_weight(if drawn < survive { total } else { total / favour });
        }
        settle_plainly(photon, boundary, [survive, detect], drawn)
    }
}

/// As [`Weighting::settle`], with no weights.
#[inline(always)]
pub(crate) fn settle_plainly<R: Real>(
    photon: &mut Photon<R>,
    boundary: &Boundary<R>,
    [survive, detect]: [R; 2],
    u: R,
) -> Option<R> {
    if u < survive {
        return Some(u);
    }
    if u - survive < detect {
        photon.detect(boundary);
    } else {
        photon.end(Flag::SurfaceAbsorbed, Status::Stopped);
    }
    None
}

impl<R: Real> Photon<R> {
    #[inline(always)]
    pub(crate) fn scale_weight(&mut self, factor: R) {
        self.weight *= factor.to_f64() as f32;
    }
}
