//! Materials made of other materials.

use navray_core::Real;

use super::properties::Rule;
use super::{Material, MaterialError, State};

impl Material {
    /// A fine mixture in which each material fills its share of the volume. Shares are relative:
    /// 9 and 1 are the same as 0.9 and 0.1.
    ///
    /// The mixture has the mass, the atoms, the electrons and the radiation and interaction
    /// lengths of its parts together. Its excitation energy follows Bragg's rule, which averages
    /// ln I over the electrons. The parts' Sternheimer parameters do not carry over.
    pub fn mix_by_volume(parts: &[(Self, f64)]) -> Result<Self, MaterialError> {
        let total = total_share(parts)?;
        let present = || parts.iter().filter(|(_, share)| *share > 0.0);
        let mean = |quantity: &dyn Fn(&Self) -> f64| {
            present().map(|(part, share)| share / total * quantity(part)).sum::<f64>()
        };
        let (atoms, electrons) = (mean(&Self::molar_density), mean(&Self::electron_density));
        let per_atom = |amount: f64| if atoms > 0.0 { amount / atoms } else { 0.0 };
        let states = present().map(|(part, _)| part.state);
        let mixture = Self::new(
            1.0 / mean(&Self::inverse_x0),
            1.0 / mean(&Self::inverse_l0),
            per_atom(mean(&|part| part.atomic_mass * part.molar_density())),
            per_atom(electrons),
            mean(&Self::mass_density),
            (states.reduce(|a, b| if a == b { a } else { State::Unknown }))
                .unwrap_or(State::Unknown),
        )?;
        let log_sum = mean(&|part| match part.electron_density() {
            0.0 => 0.0,
            density => density * Real::ln(part.excitation_energy()),
        });
        let excitation_energy = (electrons > 0.0).then(|| Real::exp(log_sum / electrons));
        Ok(Self { excitation_energy, ..mixture })
    }

    /// As [`Material::mix_by_volume`], with shares of the mass. Each part keeps its own density,
    /// so none may be vacuum.
    pub fn mix_by_mass(parts: &[(Self, f64)]) -> Result<Self, MaterialError> {
        total_share(parts)?;
        let by_volume = parts.iter().map(|&(part, share)| {
            Ok((
                part,
                share / Rule::POSITIVE.check("density in a mixture by mass", part.mass_density)?,
            ))
        });
        Self::mix_by_volume(&by_volume.collect::<Result<Vec<_>, _>>()?)
    }
}

fn total_share(parts: &[(Material, f64)]) -> Result<f64, MaterialError> {
    let total = parts.iter().try_fold(0.0, |total, &(_, share)| {
        Ok(total + Rule::NOT_NEGATIVE.check("share of a mixture", share)?)
    });
    Rule::POSITIVE.check("sum of shares", total?)
}
