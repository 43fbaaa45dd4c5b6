//! The columns of a table of tracks that say what each one is.

use navray_core::Real;
use navray_io::files::FileError;
use navray_io::table::{Column, Row, Table};

use crate::kernel::particle::Particle;

/// A code's mass and a given one agree within this share, plus [`MASS_SLACK`].
const MASS_SHARE: f64 = 0.01;
/// Generators may take an electron for massless. In GeV.
const MASS_SLACK: f64 = 1e-3;
/// Just below the deuteron's mass, in GeV.
const LIGHTEST_ION: f64 = 1.8;

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Species {
    code: Option<Column>,
    mass: Option<Column>,
    charge: Option<Column>,
}

impl Species {
    /// `None` if the table has neither `pdg`, or ACTS's `particle_type`, nor `m`.
    pub fn of(table: &Table) -> Result<Option<Self>, FileError> {
        let code = table.optional_column("pdg")?.or(table.optional_column("particle_type")?);
        let (mass, charge) = (table.optional_column("m")?, table.optional_column("q")?);
        Ok(code.or(mass).map(|_| Self { code, mass, charge }))
    }

    /// A code that is known gives the mass. A mass that is not finite, or negative, makes a bad start.
    pub fn read<R: Real>(&self, row: Row<'_>) -> Result<Particle<R>, FileError> {
        let has_both = self.code.is_some() && self.mass.is_some();
        let filled = |column: Option<Column>| column.filter(|&it| !(has_both && row.is_empty(it)));
        let (code, mass) = (filled(self.code), filled(self.mass));
        let number = |column: Option<Column>| column.map(|column| row.number(column)).transpose();
        let known =
            code.map(|column| row.integer(column)).transpose()?.map(Particle::<f64>::from_pdg);
        let is_hadron_or_lepton = matches!(known, Some(Ok(known)) if known.mass < LIGHTEST_ION);
        let (mass, charge) = match (known, number(mass)?.zip(mass)) {
            (Some(Ok(known)), Some((given, column)))
                if (given - known.mass).abs() > MASS_SHARE * known.mass + MASS_SLACK =>
            {
                let cause =
                    format!("is not the mass in GeV of this row's particle, {}", known.mass);
                return Err(row.cell_error(column, cause));
            }
            (Some(Ok(known)), _) => (known.mass, known.charge),
            (_, Some((given, _))) => (if given < 0.0 { f64::NAN } else { given }, 1.0),
            (Some(Err(unknown)), None) => {
                return Err(row.error(format!("{unknown}; or give its mass as m")));
            }
            (None, None) => {
                return Err(row.error("the row has neither a particle's code nor a mass"));
            }
        };
        let given = number(self.charge)?.map_or(charge, f64::abs);
        // An ion may have electrons left.
        if let Some(column) =
            self.charge.filter(|_| is_hadron_or_lepton && given.is_finite() && given != charge)
        {
            return Err(row.cell_error(
                column,
                format!("is not the charge of this row's particle, ±{charge}"),
            ));
        }
        Ok(Particle::new(mass, given))
    }
}
