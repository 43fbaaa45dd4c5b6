//! A model on a device, and the launches of a step.

use navray_core::bytemuck::cast_slice_mut;
use navray_core::warp::LANES;
use navray_core::{Jagged, View, ViewMut};
use navray_device::{
    Arena, ArenaBuilder, Buffer, Device, DeviceError, DeviceJagged, HostBuffer, JaggedSections,
    Section,
};
use navray_splines::parts::{Compare, Observation, Stamped, Sums, WORDS};
use navray_splines::{Cubic, Prediction};

use crate::host::model::{Comparison, InputRows, Model};
use crate::kernel::factors::{Classes, Factor, Inputs};
use crate::kernel::fill::{Chunk, Events, Fill, Group, Variable};
use crate::kernel::gradient::{Differentiate, Gather, Pull};
use crate::kernel::oscillation::{Energy, PARAMETERS};
use crate::kernel::weigh::{Sources, Weigh};

type Result<T> = std::result::Result<T, DeviceError>;

/// The most elements that working memory should have when it is repeated for each vector.
const MOST_ELEMENTS: usize = 1 << 27;
const WIDEST: usize = 256;

/// What never changes.
struct Tables {
    arena: Arena,
    factors: JaggedSections<Factor>,
    cubics: Section<Cubic<f64>>,
    energies: Section<Energy>,
    first_rows: Section<u32>,
    chunks: Section<Chunk>,
    groups: Section<Group>,
    numbers: Section<f64>,
    variables: Section<Variable>,
    shifts: Section<u32>,
    edges: Section<f64>,
    bins: Section<u32>,
}

impl Tables {
    fn new(device: &Device, Model { weights, groups, .. }: &Model) -> Result<Self> {
        let mut all = ArenaBuilder::default();
        Ok(Self {
            factors: all.push_jagged(&weights.classes),
            cubics: all.push(&weights.cubics),
            energies: all.push(&weights.energies),
            first_rows: all.push(&weights.first_rows()),
            chunks: all.push(&groups.chunks),
            groups: all.push(&groups.groups),
            numbers: all.push(&groups.numbers),
            variables: all.push(&groups.variables),
            shifts: all.push(&groups.shifts),
            edges: all.push(&groups.edges),
            bins: all.push(&groups.bins),
            arena: all.upload(device)?,
        })
    }

    fn sources(&self) -> Sources<'_> {
        let arena = &self.arena;
        Sources {
            classes: Classes {
                factors: arena.jagged(self.factors),
                cubics: arena.view(self.cubics),
            },
            energies: arena.view(self.energies),
            first_rows: arena.view(self.first_rows),
        }
    }

    fn events(&self) -> Events<'_> {
        let arena = &self.arena;
        Events {
            chunks: arena.view(self.chunks),
            groups: arena.view(self.groups),
            numbers: arena.view(self.numbers),
            variables: arena.view(self.variables),
            shifts: arena.view(self.shifts),
            edges: arena.view(self.edges),
            bins: arena.view(self.bins),
        }
    }
}

/// Which terms of the gradient add up to what.
fn lists(Model { weights, groups, inputs, .. }: &Model, parameters: usize) -> [Jagged<u32>; 2] {
    let mut by_row = vec![Vec::new(); weights.first_rows()[weights.energies.len()] as usize];
    let rows = groups.groups.iter().flat_map(|group| group.rows);
    // The first row is the constant 1.
    rows.zip(0..).filter(|&(row, _)| row > 0).for_each(|(row, it)| by_row[row as usize].push(it));

    let (mut by_parameter, mut first) = (vec![Vec::new(); parameters], 0);
    for energy in &weights.energies {
        let oscillators = inputs.oscillators.iter().filter(|&&(_, row)| row == energy.row);
        let places = oscillators.flat_map(|(own, _)| &own.parameters);
        places.zip(first..).for_each(|(&place, term)| by_parameter[place].push(term));
        first += PARAMETERS;
    }
    let factors = weights.classes.items().iter().zip(first..);
    factors.for_each(|(factor, term)| by_parameter[factor.parameter as usize].push(term));
    [by_row, by_parameter].map(Jagged::from_iter)
}

/// The working memory for so many vectors.
struct Pass {
    vectors: usize,
    staged: HostBuffer<f64>,
    inputs: Buffer<f64>,
    weights: Buffer<f64>,
    sums: Buffer<u64>,
    subtotals: HostBuffer<Stamped>,
}

pub struct Engine {
    device: Device,
    tables: Tables,
    pub inputs: InputRows,
    pub comparisons: Vec<Comparison>,
    parameters: usize,
    /// Of the table of weights.
    rows: usize,
    /// Of all the classes.
    factors: usize,
    /// The most vectors in one pass.
    pub width: usize,
    observations: Buffer<Observation>,
    /// The squares that handlers without `UpdateW2` keep; empty until they are known.
    frozen: Buffer<f64>,
    /// Of the latest single vector.
    histogram: Buffer<Prediction>,
    slopes: Buffer<Prediction>,
    by_row: DeviceJagged<u32>,
    by_parameter: DeviceJagged<u32>,
    pass: Pass,
    /// Those of the latest pass, and its number.
    vectors: usize,
    step: u32,
    /// Whether a pass was begun and its results not taken, so that the sums may not be empty.
    is_pending: bool,
}

impl Pass {
    fn new(
        device: &Device,
        vectors: usize,
        [inputs, rows, bins, warps]: [usize; 4],
    ) -> Result<Self> {
        let mut subtotals = device.host_buffer(warps * vectors)?;
        subtotals.edit()?.fill(navray_core::Zeroable::zeroed());
        Ok(Self {
            vectors,
            staged: device.host_buffer(inputs * vectors)?,
            inputs: device.buffer(inputs * vectors)?,
            weights: device.buffer(rows * vectors)?,
            sums: device.zeroed(bins * WORDS as usize * vectors)?,
            subtotals,
        })
    }
}

fn warps(own: &Comparison) -> usize {
    own.bins.len().div_ceil(LANES as usize)
}

impl Engine {
    pub fn new(device: &Device, model: Model, parameters: usize) -> Result<Self> {
        let (tables, [by_row, by_parameter]) =
            (Tables::new(device, &model)?, lists(&model, parameters));
        let (rows, bins) = (by_row.rows(), model.samples.last().map_or(0, |last| last.bins.end));
        let sizes =
            [rows, bins * WORDS as usize, model.groups.chunks.len(), model.inputs.count as usize];
        Ok(Self {
            device: device.clone(),
            tables,
            inputs: model.inputs,
            comparisons: model.comparisons,
            parameters,
            rows,
            factors: model.weights.classes.items().len(),
            width: (MOST_ELEMENTS / sizes.into_iter().sum::<usize>()).clamp(1, WIDEST),
            observations: device.zeroed(bins)?,
            frozen: device.buffer(0)?,
            histogram: device.buffer(bins)?,
            slopes: device.buffer(bins)?,
            by_row: device.upload_jagged(&by_row)?,
            by_parameter: device.upload_jagged(&by_parameter)?,
            pass: Pass::new(device, 0, [0; 4])?,
            vectors: 0,
            step: 0,
            is_pending: false,
        })
    }

    pub fn set_data(&mut self, data: &[f64]) -> Result<()> {
        let all = self.comparisons.iter().flat_map(|own| {
            let statistic = own.statistic as u64;
            data[own.bins.clone()].iter().map(move |&data| Observation { data, statistic })
        });
        self.observations.write(&all.collect::<Vec<_>>())
    }

    pub fn freeze_squares(&mut self, histogram: &[Prediction]) -> Result<()> {
        let squares: Vec<_> = histogram.iter().map(|bin| bin.squares).collect();
        self.device.upload(&squares).map(|frozen| self.frozen = frozen)
    }

    /// Queues a pass over one to [`width`](Self::width) vectors. With `in_detail` there must be one,
    /// and its histogram and its slopes are kept.
    pub fn begin(&mut self, values: &[f64], in_detail: bool) -> Result<()> {
        let vectors = values.len() / self.parameters;
        if vectors > self.pass.vectors || self.is_pending {
            self.device.wait()?;
            let warps = self.comparisons.iter().map(warps).sum();
            let sizes = [self.inputs.count as usize, self.rows, self.observations.len(), warps];
            self.pass = Pass::new(&self.device, vectors, sizes)?;
        }
        (self.vectors, self.step, self.is_pending) = (vectors, self.step % u32::MAX + 1, true);
        let Pass { staged, inputs, weights, sums, subtotals, .. } = &mut self.pass;
        let numbers = staged.edit()?;
        for (vector, values) in values.chunks(self.parameters).enumerate() {
            self.inputs.fill(values, |row, value| numbers[row as usize * vectors + vector] = value);
        }
        inputs.enqueue_write(staged)?;

        let (device, vectors) = (&self.device, vectors as u32);
        let (sources, events) = (self.tables.sources(), self.tables.events());
        let inputs = Inputs { numbers: inputs.view(), vectors };
        let items = sources.energies.len() + sources.classes.factors.rows();
        device.enqueue(&Weigh { sources, inputs, weights: weights.view_mut() }, items * vectors)?;
        let (weights, sums) = (weights.view(), Sums { words: sums.view_mut(), vectors });
        device.enqueue(&Fill { events, inputs, weights, sums }, events.chunks.len() * vectors)?;

        let details = [self.histogram.view_mut(), self.slopes.view_mut()];
        let (subtotals, frozen, mut first) = (subtotals.view_mut(), self.frozen.view(), 0);
        for own in &self.comparisons {
            let (bins, jobs) =
                (own.bins.start as u32..own.bins.end as u32, warps(own) as u32 * vectors);
            let bins_if = |holds: bool| if holds { bins.clone() } else { 0..0 };
            let words = bins.start * WORDS * vectors..bins.end * WORDS * vectors;
            let compare = Compare {
                sums: Sums { words: sums.words.slice(words), vectors },
                observations: self.observations.view().slice(bins.clone()),
                frozen: frozen.slice(bins_if(!own.updates_squares && !frozen.is_empty())),
                histogram: details[0].slice(bins_if(in_detail)),
                slopes: details[1].slice(bins_if(in_detail)),
                subtotals: subtotals.slice(first..first + jobs),
                step: self.step,
            };
            device.enqueue(&compare, jobs * LANES)?;
            first += jobs;
        }
        Ok(())
    }

    /// Waits for the pass, and appends each vector's -ln L of each handler.
    pub fn finish(&mut self, results: &mut Vec<f64>) -> Result<()> {
        let (first, handlers) = (results.len(), self.comparisons.len());
        results.resize(first + self.vectors * handlers, 0.0);
        let owners = self.comparisons.iter().enumerate().flat_map(|(handler, own)| {
            let vectors = (0..self.vectors).cycle().take(warps(own) * self.vectors);
            vectors.map(move |vector| first + vector * handlers + handler)
        });
        let (count, mut owners) = (self.comparisons.iter().map(warps).sum::<usize>(), owners);
        let add =
            |own: Stamped| owners.next().into_iter().for_each(|it| results[it] += own.value());
        self.pass.subtotals.watch(count * self.vectors, |own| own.is_of(self.step), add)?;
        results[first..].iter_mut().for_each(|nll| *nll = navray_core::Real::canonical(*nll));
        self.is_pending = false;
        Ok(())
    }

    /// After a pass in detail.
    pub fn histogram(&self) -> Result<Vec<Prediction>> {
        self.histogram.to_vec()
    }

    /// After a pass in detail, the derivatives of -ln L by each bin's sum and squares.
    pub fn slopes(&self) -> Result<Vec<Prediction>> {
        self.slopes.to_vec()
    }

    fn pull(&self, slopes: View<'_, Prediction>) -> Result<Buffer<f64>> {
        let (events, inputs) =
            (self.tables.events(), Inputs { numbers: self.pass.inputs.view(), vectors: 1 });
        let mut terms = self.device.buffer(2 * events.groups.len() as usize)?;
        let pull = Pull {
            events,
            inputs,
            weights: self.pass.weights.view(),
            slopes,
            terms: terms.view_mut(),
        };
        self.device.enqueue(&pull, events.chunks.len()).map(|()| terms)
    }

    /// After a pass in detail, what each group has given to all the bins.
    pub fn group_rates(&self, classes: &[u32]) -> Result<Vec<f64>> {
        let ones = vec![Prediction { sum: 1.0, squares: 0.0 }; self.slopes.len()];
        let ones = self.device.upload(&ones)?;
        let (terms, weights) = (self.pull(ones.view())?.to_vec()?, self.pass.weights.to_vec()?);
        Ok(terms
            .chunks(2)
            .zip(classes)
            .map(|(own, &class)| own[0] * weights[class as usize])
            .collect())
    }

    /// After a pass in detail at these values, the samples' gradient with every event held in its
    /// bin. `slopes` may stand in for those of the pass.
    pub fn gradient(&self, values: &[f64], slopes: Option<&[Prediction]>) -> Result<Vec<f64>> {
        let (device, sources) = (&self.device, self.tables.sources());
        let gather = |lists: &DeviceJagged<u32>, terms: &Buffer<f64>, sums: ViewMut<'_, f64>| {
            device.enqueue(
                &Gather { lists: lists.view(), terms: terms.view(), sums },
                sums.len() * LANES,
            )
        };
        let mut tangents = vec![0.0; (self.inputs.count * PARAMETERS) as usize];
        self.inputs.fill_tangents(values, cast_slice_mut(&mut tangents));
        let (tangents, slopes) =
            (device.upload(&tangents)?, slopes.map(|it| device.upload(it)).transpose()?);
        let of_groups = self.pull(slopes.as_ref().unwrap_or(&self.slopes).view())?;
        let mut pulls = device.buffer(self.rows)?;
        gather(&self.by_row, &of_groups, pulls.view_mut())?;

        let (classes, energies) =
            (sources.classes.factors.rows(), sources.energies.len() * PARAMETERS);
        let mut terms = device.buffer(energies as usize + self.factors)?;
        let differentiate = Differentiate {
            sources,
            inputs: Inputs { numbers: self.pass.inputs.view(), vectors: 1 },
            tangents: Inputs { numbers: tangents.view(), vectors: PARAMETERS },
            pulls: pulls.view(),
            terms: terms.view_mut(),
        };
        device.enqueue(&differentiate, energies + classes)?;
        let mut gradient = device.buffer(self.parameters)?;
        gather(&self.by_parameter, &terms, gradient.view_mut())?;
        gradient.to_vec()
    }
}
