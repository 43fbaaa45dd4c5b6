//! Takes properties by name, and remembers those that nothing took.

use std::collections::BTreeSet;

use navray_solids::{Properties, Property};

use crate::host::model::curve::Curve;
use crate::kernel::tables::rules::Rules;

/// From the far infrared to soft X-rays.
const OPTICAL_EV: [f64; 2] = [0.01, 1000.0];

pub(super) struct Reader<'a> {
    pub rules: Rules,
    properties: &'a Properties,
    unread: BTreeSet<&'a str>,
    notes: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(properties: &'a Properties, rules: Rules) -> Self {
        let unread = properties.keys().map(String::as_str).collect();
        Self { rules, properties, unread, notes: Vec::new() }
    }

    /// The property, which then counts as used.
    pub fn take(&mut self, name: &str) -> Option<&'a Property> {
        self.unread.remove(name);
        self.properties.get(name)
    }

    pub fn curve(&mut self, name: &str) -> Option<Curve> {
        let curve = self.raw_curve(name)?;
        Some(if self.dips_below_zero(name, &curve, 0.0) { curve.floored() } else { curve })
    }

    /// A spectrum. Its intervals stay as they are, since light is uniform within each.
    pub fn density(&mut self, name: &str) -> Option<Curve> {
        let curve = self.raw_curve(name)?;
        let dips = self.dips_below_zero(name, &curve, 0.0);
        Some(if dips { curve.map(|value| if value < 0.0 { 0.0 } else { value }) } else { curve })
    }

    /// Whether it is negative only by a measurement's noise, beside its peak or `least_scale`.
    /// What is more negative than that is left for the model to refuse.
    fn dips_below_zero(&mut self, name: &str, curve: &Curve, least_scale: f64) -> bool {
        const NOISE: f64 = 0.05;
        let dips = (-NOISE * curve.greatest().max(least_scale)..0.0).contains(&curve.least());
        if dips {
            self.note(format!("{name} dips below 0, and counts as 0 there"));
        }
        dips
    }

    fn raw_curve(&mut self, name: &str) -> Option<Curve> {
        match self.take(name)? {
            Property::Table(points) if points.is_empty() => None,
            Property::Table(points) => {
                if points.len() == 1 && self.rules == Rules::Geant4 {
                    self.note(format!("{name} has one point, which Geant4 misreads; give it two"));
                }
                self.check_energies(name, points);
                Some(Curve::of_energy(points.iter().map(|&[mev, value]| [1e6 * mev, value])))
            }
            Property::Constant(value) => {
                self.note(format!(
                    "{name} is one number, which is used at all energies; Geant4 ignores it"
                ));
                Some(Curve::constant(*value))
            }
        }
    }

    fn check_energies(&mut self, name: &str, points: &[[f64; 2]]) {
        let energies = || points.iter().map(|&[mev, _]| 1e6 * mev).filter(|&ev| ev > 0.0);
        let [least, most] = OPTICAL_EV;
        let is_outside = energies().all(|ev| ev < least) || energies().all(|ev| ev > most);
        // A table from 0 covers all that lies below its next point, and may be meant as flat.
        let is_flat = points.iter().all(|point| point[1] == points[0][1]);
        let is_flat_from_zero = is_flat && energies().count() < points.len();
        if is_outside && !is_flat_from_zero {
            self.note(format!(
                "{name} has no point from {least} to {most} eV; energies with no unit are in MeV, \
                 so write them as 2.5*eV"
            ));
        }
    }

    /// A surface's share of the light. Geant4 reads past the end of a table of one point, and in
    /// practice finds 0 there.
    pub fn share(&mut self, name: &str) -> Option<Curve> {
        match self.take(name)? {
            Property::Table(points) if points.len() == 1 && self.rules == Rules::Geant4 => {
                if points[0][1] != 0.0 {
                    self.note(format!(
                        "{name} has one point, so it is 0, as in Geant4; give it two"
                    ));
                }
                Some(Curve::default())
            }
            _ => {
                let curve = self.raw_curve(name)?;
                Some(if self.dips_below_zero(name, &curve, 1.0) { curve.floored() } else { curve })
            }
        }
    }

    /// The property `name` as a probability, which a file may give as more than 1.
    pub fn capped(&mut self, name: &str, curve: Curve) -> Curve {
        if curve.greatest() > 1.0 {
            self.note(format!("{name} counts as 1 where it is above that"));
        }
        curve.capped()
    }

    /// A table's first value stands for it.
    pub fn number(&mut self, name: &str) -> Option<f64> {
        let property = self.take(name)?;
        let first = property.values().next()?;
        if property.values().any(|value| value != first) {
            self.note(format!("{name} should be one number, so only its first value is used"));
        }
        Some(first)
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// All that a user should know of, the unused properties included.
    pub fn notes(self) -> impl Iterator<Item = String> {
        let is_zero = |name: &&str| self.properties[*name].values().all(|value| value == 0.0);
        let unread: Vec<_> = self.unread.into_iter().filter(|name| !is_zero(name)).collect();
        let unread = (!unread.is_empty())
            .then(|| format!("the {} rules do not use {}", self.rules, unread.join(", ")));
        self.notes.into_iter().chain(unread)
    }
}
