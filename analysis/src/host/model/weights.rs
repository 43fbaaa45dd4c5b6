//! The different products of factors, and the different energies, that a fit's events have.

use std::collections::HashMap;
use std::path::Path;

use navray_core::Jagged;
use navray_io::files::FileError;
use navray_splines::{Binning, Configuration, Cubic, Histogram, SplineFile};

use super::inputs::InputRows;
use crate::host::error::Result;
use crate::host::files::{Modes, bin_of};
use crate::host::parameters::Parameters;
use crate::kernel::factors::Factor;
use crate::kernel::oscillation::Energy;

/// The class without factors. It also stands for the probability of an event that has none.
pub const UNIT: u32 = 0;

/// An energy's place, and the bit of one of its channels.
pub type Probability = (u32, u32);

pub struct Weights {
    pub classes: Jagged<Factor>,
    pub cubics: Vec<Cubic<f64>>,
    pub energies: Vec<Energy>,
    factors: Vec<Factor>,
    /// By the places of their factors.
    known_classes: HashMap<Vec<u32>, u32>,
    known_energies: HashMap<(u32, u64), u32>,
}

impl Default for Weights {
    fn default() -> Self {
        let (classes, energies, factors, known_classes, known_energies) = Default::default();
        // Every normalisation is this line.
        let cubics = vec![Cubic::line(0.0, 1.0)];
        let mut weights =
            Self { classes, cubics, energies, factors, known_classes, known_energies };
        weights.class(&[]);
        weights
    }
}

impl Weights {
    fn add_factor(&mut self, factor: Factor) -> u32 {
        self.factors.push(factor);
        self.factors.len() as u32 - 1
    }

    pub fn normalisation(&mut self, parameter: usize, inputs: &mut InputRows) -> u32 {
        let (row, parameter) = (inputs.series(parameter, &[]), parameter as u32);
        self.add_factor(Factor { row, first_cubic: 0, is_floored: 0, parameter })
    }

    pub fn class(&mut self, factors: &[u32]) -> u32 {
        self.known_classes.get(factors).copied().unwrap_or_else(|| {
            let class = self.classes.rows() as u32;
            self.classes.push_row(factors.iter().map(|&place| self.factors[place as usize]));
            self.known_classes.insert(factors.to_vec(), class);
            class
        })
    }

    /// The energy is negative for antineutrinos, and flavours count from 0.
    pub fn probability(&mut self, row: u32, energy: f64, [from, to]: [u32; 2]) -> Probability {
        let place = *self.known_energies.entry((row, energy.to_bits())).or_insert_with(|| {
            self.energies.push(Energy { inverse: 1.0 / energy, row, channels: 0 });
            self.energies.len() as u32 - 1
        });
        self.energies[place as usize].channels |= 1 << (3 * from + to);
        (place, 3 * from + to)
    }

    /// In the table of weights, the row of each energy's first probability, and then the end.
    pub fn first_rows(&self) -> Vec<u32> {
        let mut rows = vec![self.classes.rows() as u32];
        for energy in &self.energies {
            rows.push(rows[rows.len() - 1] + energy.channels.count_ones());
        }
        rows
    }
}

/// One file of binned splines.
pub struct Splines {
    binning: Binning,
    /// The file's own. The binning leaves out a third axis of one bin, but an event may miss it.
    axes: Vec<Vec<f64>>,
    /// The splines of each cell that has any: the place of its parameter, and that of its factor.
    cells: HashMap<usize, Vec<(usize, u32)>>,
}

impl Splines {
    pub fn read(
        path: &Path,
        (configuration, modes, parameters): (&Configuration, &Modes, &Parameters),
        (inputs, weights): (&mut InputRows, &mut Weights),
    ) -> Result<Self> {
        let file = SplineFile::<f64>::read_for(path, configuration, Some(&modes.suffixes()?))?;
        let Some(binning) = file.binning.filter(|_| file.kind == navray_splines::FileKind::Binned)
        else {
            let cause = format!("this is a {}, but a sample's splines must be binned", file.kind);
            return Err(FileError::new(path, cause).into());
        };
        let mut cells = HashMap::<_, Vec<_>>::new();
        for spline in file.splines.each_spline() {
            let parameter = parameters.place(&configuration.splines[spline.parameter].name)?;
            let factor = weights.add_factor(Factor {
                row: inputs.series(parameter, spline.knots),
                first_cubic: weights.cubics.len() as u32,
                is_floored: spline.is_floored.into(),
                parameter: parameter as u32,
            });
            weights.cubics.extend(spline.cubics);
            cells.entry(spline.event).or_default().push((spline.parameter, factor));
        }
        Ok(Self { binning, axes: Histogram::read(path, &Histogram::OF_SPLINES)?.axes, cells })
    }

    /// Those of an event with this true energy and these first two binning variables.
    pub fn of(&self, mode: usize, values: [f64; 3]) -> &[(usize, u32)] {
        let is_inside = self.axes.iter().zip(values).all(|(own, it)| bin_of(own, it).is_some());
        let cell = self.binning.cell(mode, &values[..self.binning.axes().len()]).ok().flatten();
        cell.filter(|_| is_inside).and_then(|cell| self.cells.get(&cell)).map_or(&[], Vec::as_slice)
    }
}
