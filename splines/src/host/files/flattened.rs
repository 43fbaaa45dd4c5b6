//! MaCh3's flattened binned splines: the cubics of every sample and oscillation channel, with the
//! YAML that they were made from.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use navray_core::Real;
use navray_io::files::FileError;
use navray_io::root::{Cursor, Fault, RootFile};

use super::monolith::Reader;
use super::objects::{axis_edges, macro_text};
use super::prepared::parameter_difference;
use super::{Configuration, FileKind, SplineContents, SplineFile, yaml};
use crate::host::binning::Binning;
use crate::host::builder::SplineSetBuilder;
use crate::host::error::{SplineError, some_of};
use crate::host::interpolation::Interpolation;
use crate::host::limits;
use crate::host::parameter::Parameter;
use crate::kernel::cubic::Cubic;

const MODEL: &str = "ParameterHandler";
/// MaCh3 fills up to three axes with ones of a single bin that reaches beyond this.
const ENDLESS: f64 = 1e14;

/// A sample and one of its oscillation channels, as `TITLE/CHANNEL` and by their numbers.
type Part = (String, [usize; 2]);

impl Reader<'_> {
    /// The entries of some branches of indices, as rows.
    fn rows<const N: usize>(
        &self,
        tree: &str,
        names: [&str; N],
    ) -> Result<Vec<[usize; N]>, FileError> {
        let mut rows = Vec::new();
        for (column, name) in names.into_iter().enumerate() {
            self.branch(tree, name, |branch| {
                let values = branch.numbers::<u32>(self.root)?;
                if column == 0 {
                    SplineError::reserve("indices", &mut rows, values.len())
                        .map_err(|cause| cause.to_string())?;
                    rows.resize(values.len(), [0; N]);
                }
                SplineError::check_length("entries", values.len(), rows.len())
                    .map_err(|cause| cause.to_string())?;
                rows.iter_mut().zip(values).for_each(|(row, value)| row[column] = value as usize);
                Ok(())
            })?;
        }
        Ok(rows)
    }

    fn texts(&self, name: &str) -> Result<Vec<String>, FileError> {
        self.branch("Settings", name, |branch| {
            let mut texts = Vec::new();
            branch.for_each_entry(self.root, |_, entry| {
                let (_, mut vector) = entry.any_object()?;
                let count = vector.count()?;
                SplineError::check_count("samples", texts.len() + count, limits::SAMPLES)
                    .map_err(|cause| cause.to_string())?;
                (0..count).try_for_each(|_| vector.string().map(|text| texts.push(text.into())))
            })?;
            Ok(texts)
        })
    }

    /// The one entry of an array of `count` numbers, whose length tells their precision.
    fn reals(&self, name: &str, count: usize) -> Result<Vec<f64>, FileError> {
        self.branch("MonolithTree", name, |branch| {
            let mut reals = Vec::new();
            let entries = branch.for_each_entry(self.root, |_, entry| {
                let is_single = entry.rest().len() == 4 * count;
                SplineError::reserve("coefficients", &mut reals, count.min(entry.rest().len()))
                    .map_err(|cause| cause.to_string())?;
                match is_single {
                    true => reals.extend(entry.numbers::<f32>(count)?.map(f64::from)),
                    false => reals.extend(entry.numbers::<f64>(count)?),
                }
                Ok(())
            })?;
            if entries == 1 { Ok(reals) } else { Err(format!("it has {entries} entries, not 1")) }
        })
    }

    fn parts(&self) -> Result<Vec<Part>, FileError> {
        let titles = self.texts("SampleTitles")?;
        let numbers: BTreeSet<_> =
            self.rows("SplineBinningTree", ["i", "j"])?.into_iter().collect();
        let part = |[sample, channel]: [usize; 2]| {
            let title: &String = titles.get(sample).ok_or_else(|| {
                FileError::at(
                    self.path,
                    "Settings/SampleTitles",
                    format!("sample {sample} has none"),
                )
            })?;
            Ok((format!("{:.200}/{channel}", title), [sample, channel]))
        };
        numbers.into_iter().take(limits::SAMPLES).map(part).collect()
    }

    /// The part that is `wanted`, by its whole name or its title, or else the only one.
    fn choose(&self, wanted: Option<&str>) -> Result<[usize; 2], FileError> {
        let parts = self.parts()?;
        let is_wanted = |(name, _): &&Part| {
            wanted.is_none_or(|wanted| {
                name == wanted || name.rsplit_once('/').is_some_and(|(title, _)| title == wanted)
            })
        };
        match parts.iter().filter(is_wanted).collect::<Vec<_>>()[..] {
            [&(_, numbers)] => Ok(numbers),
            _ => {
                let names = some_of(parts.iter().map(|(name, _)| name));
                let cause = format!(
                    "name one sample and oscillation channel, as FILE.root:TITLE/CHANNEL, of: {names}"
                );
                Err(FileError::new(self.path, cause))
            }
        }
    }

    fn axes(&self, part: [usize; 2]) -> Result<Vec<Vec<f64>>, FileError> {
        let rows = self.rows("SplineBinningTree", ["i", "j"])?;
        let mut axes = Vec::new();
        self.branch("SplineBinningTree", "axis", |branch| {
            branch.for_each_entry(self.root, |row, entry| match rows.get(row) == Some(&part) {
                true if axes.len() == 3 => Err("a channel has more than three axes".into()),
                true => axis_edges(entry, usize::MAX).map(|edges| axes.push(edges)),
                false => entry.skip_objects(1),
            })
        })?;
        while let Some(&[low, high]) = axes.last().map(Vec::as_slice)
            && (axes.len() == 3 || (low < -ENDLESS && high > ENDLESS))
        {
            axes.pop();
        }
        Ok(axes)
    }

    /// The parameters that have splines in a sample, in the order that the indices count them.
    fn parameters(&self, sample: usize) -> Result<Vec<Parameter>, FileError> {
        let text = || {
            let key = self.root.key(MODEL).ok_or("the file has no such object")?;
            macro_text(&mut Cursor::new(&self.root.record(key)?, key.len))
        };
        let text = text().map_err(|cause| FileError::at(self.path, MODEL, cause))?;
        let names = self.texts("SampleNames")?;
        let name = names.get(sample).ok_or_else(|| {
            FileError::at(self.path, "Settings/SampleNames", format!("sample {sample} has none"))
        })?;
        let mut configuration = Configuration::default();
        yaml::add_parameters(self.path, &text, &mut configuration)?;
        configuration.finish(Some(name))?;
        Ok(configuration.splines)
    }

    /// For each spline of a part: its parameter, its place among that one's modes, its three bins
    /// and its number.
    fn indices(&self, part: [usize; 2]) -> Result<Vec<[usize; 6]>, FileError> {
        let names = ["dim1", "dim2", "dim3", "dim4", "dim5", "dim6", "dim7", "value"];
        let own =
            |[sample, channel, rest @ ..]: [usize; 8]| ([sample, channel] == part).then_some(rest);
        Ok(self.rows("IndexVec", names)?.into_iter().filter_map(own).collect())
    }
}

pub fn contents(
    path: &Path,
    root: &RootFile<'_>,
    wanted: Option<&str>,
) -> Result<SplineContents, FileError> {
    let reader = Reader { path, root };
    let parts: Vec<_> = reader.parts()?.into_iter().map(|(name, _)| name).collect();
    let (mut axes, mut splines) = (Vec::new(), Vec::new());
    if wanted.is_some() || parts.len() == 1 {
        let part = reader.choose(wanted)?;
        axes = reader.axes(part)?;
        splines = reader.parameters(part[0])?.into_iter().map(|own| (own.name, 0)).collect();
        for [parameter, ..] in reader.indices(part)? {
            splines.get_mut(parameter).into_iter().for_each(|(_, count)| *count += 1);
        }
    }
    Ok(SplineContents { kind: FileKind::Flattened, events: None, axes, splines, parts })
}

pub fn read<R: Real>(
    path: &Path,
    root: &RootFile<'_>,
    wanted: Option<&str>,
    parameters: Option<&[Parameter]>,
    modes: Option<&[String]>,
) -> Result<SplineFile<R>, FileError> {
    let (reader, fault) = (Reader { path, root }, |cause: SplineError| FileError::new(path, cause));
    let part = reader.choose(wanted)?;
    let modes = modes.ok_or_else(|| {
        FileError::new(path, "binned splines need the modes; to be evaluated, the command needs --modes and --events")
    })?;
    let saved = reader.parameters(part[0])?;
    let parameters = parameters.unwrap_or(&saved);
    let places = places_among(&saved, parameters).map_err(|cause| FileError::new(path, cause))?;
    let binning = Binning::new(reader.axes(part)?, modes.to_vec()).map_err(fault)?;
    let mode_rows = reader.rows("SplineModeTree", ["i", "j", "k", "value"])?;
    let saved_modes: HashMap<_, _> =
        mode_rows.into_iter().map(|[key @ .., mode]| (key, mode)).collect();
    let mut arrays = Arrays::read(&reader)?;

    // The cubics are already those of each parameter's interpolation and bounds.
    let as_saved = |own: &Parameter| Parameter::new(&own.name, Interpolation::TSpline3);
    let as_saved: Vec<_> = parameters.iter().map(as_saved).collect();
    let mut builder = SplineSetBuilder::binned(&binning, &as_saved).map_err(fault)?;
    for [parameter, mode, bins @ .., spline] in reader.indices(part)? {
        let mut add = || {
            let place =
                places.get(parameter).ok_or(format!("there is no parameter {parameter}"))?;
            let mode = *saved_modes.get(&[part[0], parameter, mode]).ok_or("it has no mode")?;
            binning.first_mode_like(mode).map_err(|cause| cause.to_string())?;
            let cell = binning.cell_at(mode, &bins).ok_or("its bins are outside the axes")?;
            place.map_or(Ok(()), |place| arrays.add(spline, cell, place, &mut builder))
        };
        add().map_err(|cause| FileError::at(path, format_args!("spline {spline}"), cause))?;
    }
    let splines = builder.finish_with(binning.cells()).map_err(fault)?;
    let mut file = SplineFile::new(FileKind::Flattened, splines, parameters.to_vec());
    file.binning = Some(binning);
    let unused = saved.iter().zip(&places).filter(|(_, place)| place.is_none());
    if places.contains(&None) {
        file.notes.push(format!(
            "splines of no parameter: {}",
            some_of(unused.map(|(own, _)| &own.name))
        ));
    }
    Ok(file)
}

/// The place of each saved parameter among those that are asked for, which must all have been saved.
fn places_among(saved: &[Parameter], asked: &[Parameter]) -> Result<Vec<Option<usize>>, Fault> {
    let mut places = vec![None; saved.len()];
    for (place, now) in asked.iter().enumerate() {
        let own = saved.iter().position(|own| own.name == now.name).ok_or_else(|| {
            let names = some_of(saved.iter().map(|own| &own.name));
            format!("it was saved without parameter {}; it has: {names}", now.name)
        })?;
        if let Some(difference) = parameter_difference(&saved[own], now) {
            return Err(difference);
        }
        places[own] = Some(place);
    }
    Ok(places)
}

struct Arrays {
    x: Vec<f64>,
    /// As \[knot\]\[y, b, c, d\].
    coefficients: Vec<f64>,
    /// A flat spline has no knots, and so begins where the next does.
    first_knots: Vec<u32>,
    taken: Vec<bool>,
}

impl Arrays {
    fn read(reader: &Reader<'_>) -> Result<Self, FileError> {
        let knots = reader.setting::<u32>("CoeffIndex")? as usize;
        let first_knots = reader.branch("MonolithTree", "coeffindexvec", |branch| {
            // Parts that overlap would let a small file give any number of cubics.
            Some(branch.vectors::<u32>(reader.root)?)
                .filter(|firsts| firsts.is_sorted())
                .ok_or("it does not rise".into())
        })?;
        Ok(Self {
            x: reader.reals("xcoeff", knots)?,
            coefficients: reader.reals("manycoeff", 4 * knots)?,
            taken: vec![false; first_knots.len()],
            first_knots,
        })
    }

    fn add<R: Real>(
        &mut self,
        spline: usize,
        cell: usize,
        parameter: usize,
        builder: &mut SplineSetBuilder<R>,
    ) -> Result<(), Fault> {
        if std::mem::replace(self.taken.get_mut(spline).ok_or("it is missing")?, true) {
            return Err("two cells have it".into());
        }
        let end = self.first_knots.get(spline + 1).map_or(self.x.len(), |&next| next as usize);
        let knots = self.first_knots[spline] as usize..end;
        let x = self.x.get(knots.clone()).ok_or("its knots are missing")?;
        let rows = self.coefficients.as_chunks().0[knots].iter();
        let mut cubics: Vec<_> = rows.map(|&[y, b, c, d]| Cubic { y, b, c, d }).collect();
        let y: Vec<_> = cubics.iter().map(|cubic| cubic.y).collect();
        // The last knot begins no segment.
        match cubics.pop() {
            Some(_) => builder
                .add_fitted(cell, parameter, x, &y, &cubics)
                .map_err(|cause| cause.to_string()),
            None => Ok(()),
        }
    }
}
