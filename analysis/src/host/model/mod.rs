//! A fit's events, arranged once so that a step does only what depends on its vector.

mod events;
mod groups;
mod inputs;
mod weights;

use std::path::Path;

use navray_io::files::FileError;
use navray_splines::{Configuration, Statistic};

pub use self::groups::{Groups, Label};
pub use self::inputs::InputRows;
pub use self::weights::Weights;

use self::events::Loader;
use self::groups::Sorter;
use crate::host::error::{Result, check_count};
use crate::host::files::{Branches, Fit, Handler, Sample};
use crate::host::parameters::Parameters;

/// The samples of one handler, which have one statistic.
#[derive(Clone)]
pub struct Comparison {
    pub bins: std::ops::Range<usize>,
    pub statistic: Statistic,
    pub updates_squares: bool,
}

pub struct Model {
    pub samples: Vec<Sample>,
    pub comparisons: Vec<Comparison>,
    pub inputs: InputRows,
    pub weights: Weights,
    pub groups: Groups,
    /// In the files, selected or not.
    pub events: u64,
}

impl Model {
    pub fn read(
        (fit, base): (&Fit, &Path),
        branches: &Branches,
        (configuration, parameters): (&Configuration, &Parameters),
    ) -> Result<Self> {
        // Every handler is checked before the slow work on any.
        let (mut handlers, mut samples, mut comparisons) = (vec![], Vec::<Sample>::new(), vec![]);
        let mut titles = std::collections::HashSet::new();
        for path in fit.handlers(base)? {
            let first = samples.last().map_or(0, |last| last.bins.end);
            let handler = Handler::read(&path, (base, configuration), first)?;
            for sample in handler.selections.iter().map(|own| &own.sample) {
                if !titles.insert(sample.title.clone()) {
                    let cause = format!("two samples have the SampleTitle {}", sample.title);
                    return Err(FileError::new(path, cause).into());
                }
                samples.push(sample.clone());
            }
            let Handler { statistic, updates_squares, .. } = handler;
            let bins = first..samples[samples.len() - 1].bins.end;
            comparisons.push(Comparison { bins, statistic, updates_squares });
            handlers.push(handler);
        }
        branches.check_handlers(&Vec::from_iter(handlers.iter().map(|own| own.name.as_str())))?;

        let (mut inputs, mut weights) = (InputRows::default(), Weights::default());
        let (mut sorter, mut events, mut sample) = (Sorter::default(), 0, 0);
        for handler in &handlers {
            let branches = branches.of_handler(&handler.name);
            let tables = (&mut inputs, &mut weights, &mut sorter);
            let mut loader = Loader::new(handler, &branches, parameters, tables)?;
            for selection in &handler.selections {
                events += loader.load(sample, selection)?;
                sample += 1;
            }
        }
        // A launch of the gradient has a warp for each row of weights.
        let rows = weights.classes.rows() + 9 * weights.energies.len();
        check_count("classes and probabilities", rows, 1 << 27)?;
        let groups = sorter.finish(&weights)?;
        Ok(Self { samples, comparisons, inputs, weights, groups, events })
    }
}
