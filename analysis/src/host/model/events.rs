//! Reads the events of one handler, and finds what each one's weight and bin depend on.

use std::collections::HashMap;
use std::path::PathBuf;

use navray_io::files::FileError;
use navray_splines::{Configuration, Cut, Declaration, Role, some_of};

use super::groups::{Dimension, Event, Label, Sorter, Term};
use super::inputs::{InputRows, Oscillator};
use super::weights::{Probability, Splines, Weights};
use crate::host::error::Result;
use crate::host::files::{Branches, Handler, Quantity, Rows, Selection, Slot, Source, bin_of};
use crate::host::oscillator::NAMES;
use crate::host::parameters::{Parameters, setting};

pub struct Loader<'a> {
    handler: &'a Handler,
    configuration: &'a Configuration,
    branches: &'a Branches,
    parameters: &'a Parameters,
    inputs: &'a mut InputRows,
    weights: &'a mut Weights,
    sorter: &'a mut Sorter,
    /// The first row of the oscillator's inputs.
    oscillator: Option<u32>,
    /// The factor of each normalisation.
    normalisations: Vec<u32>,
    splines: HashMap<PathBuf, Splines>,
}

/// The cuts of one parameter, with the slots of their variables.
type Cuts<'a> = Vec<(Slot, &'a Cut)>;
/// A term without its coefficient, the slot that has that, and the events that it applies to.
type Shift<'a> = (Term, Slot, Cuts<'a>);

/// Where a file's rows have what is needed.
struct Slots<'a> {
    /// Only if oscillation or splines need it.
    true_energy: Option<Slot>,
    mode: Slot,
    neutral_current: Slot,
    weight: Option<Slot>,
    /// Before and after oscillation, where the branches give them.
    given_flavours: [Option<Slot>; 2],
    /// The same two and then the channel, for cuts.
    found: [Slot; 3],
    /// Each dimension's variable, and its shifts.
    dimensions: Vec<(Slot, Vec<Shift<'a>>)>,
    normalisations: Vec<Cuts<'a>>,
    splines: Vec<Cuts<'a>>,
}

impl<'a> Loader<'a> {
    pub fn new(
        handler: &'a Handler,
        branches: &'a Branches,
        parameters: &'a Parameters,
        (inputs, weights, sorter): (&'a mut InputRows, &'a mut Weights, &'a mut Sorter),
    ) -> Result<Self> {
        let configuration = &handler.configuration;
        let oscillator = oscillator(handler, configuration, parameters)?;
        let oscillator = oscillator.map(|own| inputs.oscillator(own));
        let mut normalisations = Vec::new();
        for own in &configuration.normalisations {
            normalisations.push(weights.normalisation(parameters.place(&own.name)?, inputs));
        }
        let splines = HashMap::new();
        Ok(Self {
            handler,
            configuration,
            branches,
            parameters,
            inputs,
            weights,
            sorter,
            oscillator,
            normalisations,
            splines,
        })
    }

    /// Returns the number of events in the sample's files.
    pub fn load(&mut self, sample: u32, selection: &'a Selection) -> Result<u64> {
        let Self { handler, configuration, branches, parameters, .. } = *self;
        let mut count = 0;
        for channel in selection.channels.iter().filter(|_| !configuration.splines.is_empty()) {
            if !self.splines.contains_key(&channel.splines) {
                let rules = (configuration, &handler.modes, parameters);
                let splines = Splines::read(&channel.splines, rules, (self.inputs, self.weights))?;
                self.splines.insert(channel.splines.clone(), splines);
            }
        }
        let dimensions = self.sorter.begin_sample(selection);
        for (channel, own) in selection.channels.iter().enumerate() {
            for path in &own.trees {
                let mut rows = Rows::open(Source { path, branches, handler, selection })?;
                let slots = self.bind(&mut rows, &dimensions)?;
                while rows.advance()? {
                    count += 1;
                    self.add(
                        &mut rows,
                        &slots,
                        (&dimensions, selection),
                        [sample, channel as u32],
                    )?;
                }
            }
        }
        if count == 0 {
            let cause = format!("there are no events in any file of {}", selection.sample.title);
            return Err(FileError::new(&selection.channels[0].trees[0], cause).into());
        }
        Ok(count)
    }

    fn bind(&mut self, rows: &mut Rows<'_>, dimensions: &[Dimension]) -> Result<Slots<'a>> {
        let configuration = self.configuration;
        let found =
            ["unoscillated_flavour", "flavour", "OscillationChannel"].map(|it| rows.spare(it));
        // The names in lower case are those that a parameter's lists of codes have become.
        let variable = |rows: &mut Rows<'_>, name: &str| match name {
            "unoscillated_flavour" => Ok(found[0]),
            "flavour" => Ok(found[1]),
            "mode" => rows.quantity(Quantity::Mode),
            "target" => rows.quantity(Quantity::Target),
            _ if rows.has_variable(name) => rows.variable(name),
            "OscillationChannel" => Ok(found[2]),
            "Mode" => rows.quantity(Quantity::Mode),
            "TargetNucleus" => rows.quantity(Quantity::Target),
            _ => rows.variable(name),
        };
        let cuts = |rows: &mut Rows<'_>, cuts: &'a [Cut]| -> Result<Cuts<'a>, FileError> {
            cuts.iter().map(|cut| Ok((variable(rows, &cut.column)?, cut))).collect()
        };
        let mut bound = Vec::new();
        for dimension in dimensions {
            let mut shifts = Vec::new();
            for own in of_role(configuration, Role::Functional) {
                if self.branches.shifted_by(&own.name)?.any(|name| *name == dimension.variable) {
                    let place = self.parameters.place(&own.name)?;
                    let error = self.parameters.all[place].error;
                    let term =
                        Term { row: self.inputs.shift(place, error), error, coefficient: 0.0 };
                    let slot = rows.shift(&own.name, &dimension.variable)?;
                    shifts.push((term, slot, cuts(rows, &own.shifted)?));
                }
            }
            bound.push((variable(rows, &dimension.variable)?, shifts));
        }
        let needs_energy = self.oscillator.is_some() || !configuration.splines.is_empty();
        Ok(Slots {
            true_energy: needs_energy.then(|| rows.quantity(Quantity::TrueEnergy)).transpose()?,
            mode: rows.quantity(Quantity::Mode)?,
            neutral_current: rows.quantity(Quantity::NeutralCurrent)?,
            weight: rows.optional(Quantity::Weight)?,
            given_flavours: [
                rows.optional(Quantity::UnoscillatedFlavour)?,
                rows.optional(Quantity::Flavour)?,
            ],
            found,
            dimensions: bound,
            normalisations: (configuration.normalisations.iter())
                .map(|own| cuts(rows, &own.cuts))
                .collect::<Result<_, _>>()?,
            splines: (configuration.splines.iter())
                .map(|own| cuts(rows, &own.cuts))
                .collect::<Result<_, _>>()?,
        })
    }

    fn add(
        &mut self,
        rows: &mut Rows<'_>,
        slots: &Slots<'_>,
        (dimensions, selection): (&[Dimension], &Selection),
        [sample, channel]: [u32; 2],
    ) -> Result<()> {
        let (flavours, channel) = self.channel(rows, slots, selection, channel as usize)?;
        let found = [flavours[0].into(), flavours[1].into(), channel as f64];
        slots.found.into_iter().zip(found).for_each(|(slot, value)| rows.values[slot] = value);
        let rows = &*rows;
        // An event that nothing can bring into the sample may have any other values.
        let is_lost = |((slot, shifts), own): (&(Slot, Vec<_>), &Dimension)| {
            shifts.is_empty()
                && (rows.values[*slot] < own.range[0] || rows.values[*slot] >= own.range[1])
        };
        let is_neutral = rows.finite(slots.neutral_current)? != 0.0;
        let is_sterile = is_neutral && flavours[0] != flavours[1];
        if slots.dimensions.iter().zip(dimensions).any(is_lost)
            || is_sterile && self.oscillator.is_some()
        {
            return Ok(());
        }
        let passes = |cuts: &Cuts<'_>| -> Result<bool, FileError> {
            cuts.iter().try_fold(true, |all, &(slot, cut)| Ok(all && cut.holds(rows.finite(slot)?)))
        };

        let mut position = Vec::new();
        for (slot, shifts) in &slots.dimensions {
            let mut terms = Vec::new();
            for (term, slot, cuts) in shifts {
                if passes(cuts)? {
                    terms.push(Term { coefficient: rows.finite(*slot)?, ..*term });
                }
            }
            position.push((rows.finite(*slot)?, terms));
        }
        let Some(position) = self.sorter.locate(dimensions, position) else { return Ok(()) };

        let (mode, modes) = (rows.finite(slots.mode)?, self.handler.modes.names.len());
        if mode < 0.0 || mode.fract() != 0.0 {
            return Err(rows.bad(slots.mode, "a whole number from 0 up").into());
        }
        let (mode, mut factors) = ((mode as usize).min(modes), Vec::new());
        // MaCh3 gives no normalisation to a neutral current in a channel that changes flavour.
        for (cuts, &factor) in slots.normalisations.iter().zip(&self.normalisations) {
            if !is_sterile && passes(cuts)? {
                factors.push(factor);
            }
        }
        let mut probability = None;
        if let Some(energy) = slots.true_energy {
            if let Some(splines) = self.splines.get(&selection.channels[channel].splines) {
                let axes = &slots.dimensions[..selection.sample.axes.len()];
                let binned = |axis: usize| axes.get(axis).map_or(0.0, |own| rows.values[own.0]);
                for &(own, factor) in splines.of(mode, [rows.finite(energy)?, binned(0), binned(1)])
                {
                    if passes(&slots.splines[own])? {
                        factors.push(factor);
                    }
                }
            }
            if !is_neutral {
                probability = self.probability(rows, energy, flavours)?;
            }
        }
        let event = Event {
            label: Label { sample, channel: channel as u32, mode: mode as u32 },
            class: self.weights.class(&factors),
            probability,
            weight: slots.weight.map_or(Ok(1.0), |slot| rows.finite(slot))?,
        };
        Ok(self.sorter.add(event, position).map_err(|cause| rows.fault(cause))?)
    }

    /// An event's flavours, and the channel that has them.
    fn channel(
        &self,
        rows: &Rows<'_>,
        slots: &Slots<'_>,
        selection: &Selection,
        of_file: usize,
    ) -> Result<([i32; 2], usize), FileError> {
        let mut flavours = selection.channels[of_file].flavours;
        for (flavour, slot) in flavours.iter_mut().zip(slots.given_flavours) {
            *flavour = slot.map_or(Ok(*flavour), |slot| rows.finite(slot).map(|it| it as i32))?;
        }
        let is_alone = selection.channels.len() == 1 && self.oscillator.is_none();
        match selection.channels.iter().position(|own| is_alone || own.flavours == flavours) {
            Some(channel) => Ok((flavours, channel)),
            None => Err(rows.fault(format_args!(
                "{} has no channel from {} to {}",
                selection.sample.title, flavours[0], flavours[1]
            ))),
        }
    }

    fn probability(
        &mut self,
        rows: &Rows<'_>,
        slot: Slot,
        [from, to]: [i32; 2],
    ) -> Result<Option<Probability>, FileError> {
        let (Some(row), Some(calculation)) = (self.oscillator, &self.handler.calculation) else {
            return Ok(None);
        };
        if from * to <= 0 {
            let cause =
                format!("its channel's nutype {from} cannot oscillate to its oscnutype {to}");
            return Err(rows.fault(cause));
        }
        let mut energy = rows.finite(slot)?;
        if let Some(edges) = &calculation.edges {
            let bin = bin_of(edges, energy).ok_or_else(|| {
                let (low, high) = (edges[0], edges[edges.len() - 1]);
                rows.bad(slot, format_args!("within the oscillator's bins, from {low} to {high}"))
            })?;
            energy = edges[bin].midpoint(edges[bin + 1]);
        }
        if !(energy > 0.0) {
            return Err(rows.bad(slot, "positive"));
        }
        let flavours = [from, to].map(|code| (code.unsigned_abs() - 12) / 2);
        Ok(Some(self.weights.probability(row, energy.copysign(from.into()), flavours)))
    }
}

fn of_role(configuration: &Configuration, role: Role) -> impl Iterator<Item = &Declaration> {
    configuration
        .declarations()
        .iter()
        .filter(move |own| own.role == role && !own.is_of_other_sample)
}

/// Parameters go by their `NuOscName`, or, in files from before there was one, by their order.
fn oscillator(
    handler: &Handler,
    configuration: &Configuration,
    parameters: &Parameters,
) -> Result<Option<Oscillator>> {
    let mut all: Vec<_> = of_role(configuration, Role::Oscillation).collect();
    let settings = handler.top().get("NuOsc");
    let oscillation = match &handler.calculation {
        Some(calculation) => calculation.oscillation,
        None if all.is_empty() => return Ok(None),
        None => {
            return Err(settings
                .fault(format_args!(
                    "it is missing, but {} is an oscillation parameter of this handler",
                    all[0].name
                ))
                .into());
        }
    };
    let needed = &NAMES[..oscillation.parameters()];
    let found = some_of(all.iter().map(|own| &own.name));
    let fault = |lack: &str| settings.fault(format_args!("{lack}; {} has: {found}", handler.name));
    if all.iter().any(|own| own.others.contains_key("NuOscName")) {
        let names = all.iter().map(|own| setting(own, "NuOscName").text());
        let names = names.collect::<Result<Vec<_>, _>>()?;
        let only = |name: &&str| {
            let mut named = all.iter().zip(&names).filter(|(_, own)| own == name);
            let only = named.next().filter(|_| named.next().is_none()).map(|(own, _)| *own);
            only.ok_or_else(|| fault(&format!("it needs one parameter with the NuOscName {name}")))
        };
        let ordered = needed.iter().map(only).collect::<Result<_, _>>()?;
        if let Some((own, name)) =
            all.iter().zip(&names).find(|it| !needed.contains(&it.1.as_str()))
        {
            let what = format_args!("{name} with the oscillator of {}", handler.name);
            return Err(setting(own, "NuOscName").unsupported(what).into());
        }
        all = ordered;
    } else if all.len() != needed.len() {
        return Err(fault(&format!("it needs the parameters {}", needed.join(", "))).into());
    }
    let parameters = all.iter().map(|own| parameters.place(&own.name)).collect::<Result<_>>()?;
    Ok(Some(Oscillator { oscillation, parameters }))
}
