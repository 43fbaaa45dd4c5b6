//! From oscillation parameters to the Hamiltonian that the kernels take.

use std::array::from_fn;

use navray_core::Real;
use navray_splines::parts::Dual;

use crate::kernel::oscillation::{Energy, MATTER, PARAMETERS, ROWS};

/// NuOscillator's names of the parameters, in its order.
pub const NAMES: [&str; PARAMETERS as usize] = [
    "sin2_th12",
    "sin2_th23",
    "sin2_th13",
    "dm2_12",
    "dm2_23",
    "delta_cp",
    "path_length",
    "matter_density",
    "electron_density",
];

/// 2√2 G_F N_A, in eV² for a density in g/cm³ and an energy in GeV.
const MATTER_TERM: f64 = 1.52588e-4;

/// One of NuOscillator's calculations for constant matter. They differ in their constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Oscillation {
    /// `NuFASTLinear`.
    NuFast,
    /// `CUDAProb3Linear`, which rounds the phase's constant to 1.267, and always has Yₑ = 0.5.
    CudaProb3,
}

impl Oscillation {
    /// The probabilities from each flavour to each, in the order e, μ, τ.
    ///
    /// The parameters are sin²θ₁₂, sin²θ₂₃, sin²θ₁₃, Δm²₂₁ and Δm²₃₂ in eV², δ, the baseline in km,
    /// the density in g/cm³, and Yₑ. The energy is in GeV, and negative for antineutrinos.
    pub fn probabilities(self, parameters: [f64; 9], energy: f64) -> [[f64; 3]; 3] {
        let (inputs, mut all) = (self.inputs::<0>(parameters.map(Dual::from)), Vec::new());
        let energy = Energy { inverse: 1.0 / energy, row: 0, channels: (1 << 9) - 1 };
        energy.probabilities(|row| inputs[row as usize], |own| all.push(own.value));
        from_fn(|from| from_fn(|to| all[3 * from + to]))
    }

    /// How many of [`NAMES`] it takes.
    pub(crate) fn parameters(self) -> usize {
        NAMES.len() - usize::from(self == Self::CudaProb3)
    }

    pub(crate) fn inputs<const N: usize>(self, all: [Dual<N>; 9]) -> [Dual<N>; ROWS as usize] {
        let [mixing_12, mixing_23, mixing_13, solar, atmospheric, delta, length, density, _] = all;
        let (constant, electrons) = match self {
            Self::NuFast => (1e-6 / 1.97327e-7 / 4.0, all[8]),
            Self::CudaProb3 => (1.267, 0.5.into()),
        };
        let sine_and_cosine = |square: Dual<N>| [root(square), root(Dual::from(1.0) - square)];
        let [[s12, c12], [s23, c23], [s13, c13]] =
            [mixing_12, mixing_23, mixing_13].map(sine_and_cosine);
        let (sin, cos) = Real::sin_cos(delta.value);
        let (sin, cos) = (
            Dual { value: sin, slopes: delta.slopes.map(|slope| slope * cos) },
            Dual { value: cos, slopes: delta.slopes.map(|slope| -slope * sin) },
        );

        // The second and third columns of the PDG's matrix, as real and imaginary parts.
        let (zero, mixed) = (Dual::from(0.0), s12 * s13);
        let second = [
            [s12 * c13, zero],
            [c12 * c23 - mixed * s23 * cos, zero - mixed * s23 * sin],
            [zero - c12 * s23 - mixed * c23 * cos, zero - mixed * c23 * sin],
        ];
        let third = [[s13 * cos, zero - s13 * sin], [s23 * c13, zero], [c23 * c13, zero]];
        let phase = length * (2.0 * constant);
        let states = [(second, solar * phase), (third, (solar + atmospheric) * phase)];

        let mut inputs = [zero; ROWS as usize];
        for (place, element) in inputs.chunks_exact_mut(2).enumerate() {
            let (row, column) = (place / 3, place % 3);
            for (state, size) in states {
                let ([a, b], [c, d]) = (state[row], state[column]);
                let trace = if row == column { 1.0 / 3.0 } else { 0.0 };
                element[0] = element[0] + (a * c + b * d - trace) * size;
                element[1] = element[1] + (b * c - a * d) * size;
            }
        }
        inputs[MATTER as usize] = phase * density * electrons * MATTER_TERM;
        inputs
    }
}

/// At 0 the root's slope is infinite, which must not spoil the derivatives by other parameters.
fn root<const N: usize>(square: Dual<N>) -> Dual<N> {
    let value = square.value.sqrt();
    let slope = |own: f64| if own == 0.0 { 0.0 } else { own * 0.5 / value };
    Dual { value, slopes: square.slopes.map(slope) }
}
