//! MaCh3's file for a sample handler, and that of its interaction modes.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use navray_io::files::FileError;
use navray_splines::{Configuration, NO_BIN, Statistic, read_modes, some_of};

use super::binning::{self, Axis, MOST_BINS};
use super::node::{Document, Node};
use super::oscillator::Calculation;
use crate::host::error::check_count;

const STATISTICS: [(&str, Statistic); 5] = [
    ("Poisson", Statistic::Poisson),
    ("Barlow-Beeston", Statistic::BarlowBeeston),
    ("IceCube", Statistic::IceCube),
    ("Pearson", Statistic::Pearson),
    ("Dembinski-Abdelmotteleb", Statistic::DembinskiAbdelmotteleb),
];

/// Events that are selected and binned together.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Its `SampleTitle`.
    pub title: String,
    /// What it is binned in.
    pub axes: Vec<Axis>,
    /// Its bins, among those of all samples. On a grid, the first axis runs fastest.
    pub bins: Range<usize>,
    /// Whether its bins are the cells of the axes' grid.
    pub is_grid: bool,
    /// The names of its oscillation channels.
    pub channels: Vec<String>,
    /// The names of its interaction modes. One more index stands for any that is not listed.
    pub modes: Vec<String>,
}

/// How a sample's events are found.
pub struct Selection {
    /// Where its settings are in the handler's file.
    pub key: String,
    pub sample: Sample,
    /// The sample's own bin for each cell of the grid.
    pub bins: Vec<u32>,
    pub cuts: Vec<(String, [f64; 2])>,
    pub channels: Vec<Channel>,
}

pub struct Channel {
    pub trees: Vec<PathBuf>,
    pub splines: PathBuf,
    /// The PDG codes before and after oscillation, or 0.
    pub flavours: [i32; 2],
}

#[derive(Default)]
pub struct Modes {
    pub names: Vec<String>,
    pub file: PathBuf,
    by_code: HashMap<i32, usize>,
}

impl Modes {
    fn read(file: PathBuf) -> Result<Self, FileError> {
        let document = Document::read(&file)?;
        let (names, mut by_code) = (document.top().get("MaCh3Modes").texts()?, HashMap::new());
        if names.is_empty() {
            return Err(FileError::new(file, "there is no list MaCh3Modes"));
        }
        for (mode, name) in names.iter().enumerate() {
            for code in document.top().get(name).get("GeneratorMaping").items() {
                if let Some(other) = by_code.insert(code.whole()?, mode).filter(|&it| it != mode) {
                    return Err(code.fault(format_args!("{} has this code too", names[other])));
                }
            }
        }
        Ok(Self { names, file, by_code })
    }

    /// The index of a generator's code.
    pub fn of(&self, code: f64) -> usize {
        let whole = Some(code as i32).filter(|&whole| f64::from(whole) == code);
        whole.and_then(|code| self.by_code.get(&code).copied()).unwrap_or(self.names.len())
    }

    pub fn suffixes(&self) -> Result<Vec<String>, FileError> {
        read_modes(&self.file)
    }
}

pub struct Handler {
    document: Document,
    pub name: String,
    /// The parameters, as they act on its samples.
    pub configuration: Configuration,
    pub modes: Modes,
    pub calculation: Option<Calculation>,
    pub statistic: Statistic,
    /// Whether the sums of squared weights follow the parameters.
    pub updates_squares: bool,
    pub selections: Vec<Selection>,
}

impl Handler {
    /// Its bins are numbered from `first_bin`.
    pub fn read(
        path: &Path,
        (base, all): (&Path, &Configuration),
        mut first_bin: usize,
    ) -> Result<Self, FileError> {
        let document = Document::read(path)?;
        let top = document.top();
        let name = top.get("SampleHandlerName").text()?;
        let configuration = all.for_sample(&name)?;
        for own in configuration.declarations().iter().filter(|own| !own.is_of_other_sample) {
            if own.others.get("NuOscName").is_some_and(|name| name == "production_height") {
                let what = format_args!("atmospheric oscillation, which {} is for", own.name);
                return Err(top.get("NuOsc").unsupported(what));
            }
        }
        top.at("InputFiles.LoadSplineFile").refuse_flag("a prepared spline file in a fit")?;
        for (_, weight) in top.get("NominalWeights").entries() {
            if weight.number()? != 1.0 {
                return Err(weight.unsupported("weights by mode; put them in the branches' weight"));
            }
        }
        let modes = Modes::read(base.join(top.get("MaCh3ModeConfig").text()?))?;
        let calculation = top.get("NuOsc").given().map(|own| Calculation::read(&own, base));
        let calculation = calculation.transpose()?;
        let mut selections = Vec::<Selection>::new();
        for key in top.get("Samples").texts()? {
            let mut own = Selection::read(&top, key, base, first_bin)?;
            first_bin = own.sample.bins.end;
            check_count("bins", first_bin, MOST_BINS).map_err(|it| top.get(&own.key).fault(it))?;
            own.sample.modes.clone_from(&modes.names);
            selections.push(own);
        }
        if selections.is_empty() {
            return Err(top.get("Samples").fault("it must list one or more samples"));
        }
        let statistic = statistic(&top.get("LikelihoodOptions"))?;
        let updates_squares = top.at("LikelihoodOptions.UpdateW2").flag_or(false)?;
        Ok(Self {
            document,
            name,
            configuration,
            modes,
            calculation,
            statistic,
            updates_squares,
            selections,
        })
    }

    pub fn top(&self) -> Node<'_> {
        self.document.top()
    }
}

/// As in MaCh3, the default depends on whether there are any options.
fn statistic(options: &Node<'_>) -> Result<Statistic, FileError> {
    let Some(node) = options.get("TestStatistic").given() else {
        return Ok(if options.is_map() { Statistic::BarlowBeeston } else { Statistic::Poisson });
    };
    let name = node.text()?;
    let found = STATISTICS.iter().find(|(known, _)| *known == name).map(|&(_, found)| found);
    let known = || some_of(STATISTICS.map(|(name, _)| name));
    found.ok_or_else(|| node.fault(format_args!("{name} is none of: {}", known())))
}

impl Selection {
    fn read(top: &Node<'_>, key: String, base: &Path, first_bin: usize) -> Result<Self, FileError> {
        let own = top.get(&key);
        if !own.is_map() {
            return Err(own.fault("Samples lists it, but it has no settings"));
        }
        let (axes, bins) = binning::read(&own.get("Binning"), base)?;
        let count = bins.iter().filter(|&&bin| bin != NO_BIN).max().map_or(0, |&last| last + 1);
        let cut =
            |cut: &Node<'_>| Ok((cut.get("KinematicStr").text()?, cut.get("Bounds").bounds()?));
        let cuts =
            own.get("SelectionCuts").items().iter().map(cut).collect::<Result<_, FileError>>()?;

        let mut list = own.get("OscChannels").given().or(own.get("SubSamples").given());
        if let Some(name) = list.as_ref().and_then(|list| list.text().ok()) {
            list = Some(top.get("OscChannels").get(&name));
        }
        let list = list.unwrap_or(own.get("OscChannels"));
        let (mut channels, mut names) = (Vec::<Channel>::new(), Vec::new());
        for item in list.items() {
            let channel = Channel::read(&item, &own.get("InputFiles"), base)?;
            if let Some(other) = channels.iter().position(|it| it.flavours == channel.flavours) {
                return Err(item.fault(format_args!("channel {other} has the same flavours")));
            }
            names.push(item.get("Name").text()?);
            channels.push(channel);
        }
        if channels.is_empty() {
            return Err(list.fault("it must list one or more channels"));
        }
        let sample = Sample {
            title: own.get("SampleTitle").text()?,
            axes,
            bins: first_bin..first_bin + count as usize,
            is_grid: bins.iter().copied().eq(0..count),
            channels: names,
            modes: Vec::new(),
        };
        Ok(Self { key, sample, bins, cuts, channels })
    }
}

impl Channel {
    fn read(own: &Node<'_>, inputs: &Node<'_>, base: &Path) -> Result<Self, FileError> {
        let text = |node: Node<'_>| node.given().map_or(Ok(String::new()), |node| node.text());
        let path = |kind: &str, name: String| -> Result<_, FileError> {
            let [prefix, suffix] =
                ["prefix", "suffix"].map(|end| inputs.get(&format!("{kind}{end}")));
            Ok(base.join(text(prefix)? + &name + &text(suffix)?))
        };
        let (list, mut trees) = (own.get("mtuplefile"), Vec::new());
        for name in list.texts()? {
            trees.extend(matching(path("mtuple", name)?)?);
        }
        if trees.is_empty() {
            return Err(list.fault("it must name one or more files"));
        }
        let flavour = |key| {
            let node = own.get(key);
            match node.clone().given().map_or(Ok(0), |node| node.whole())? {
                code @ (0 | 12 | 14 | 16 | -12 | -14 | -16) => Ok(code),
                code => Err(node.fault(format_args!("{code} is not ±12, ±14 or ±16"))),
            }
        };
        let flavours = [flavour("nutype")?, flavour("oscnutype")?];
        Ok(Self { trees, splines: path("spline", text(own.get("splinefile"))?)?, flavours })
    }
}

/// As in ROOT's chains, a file's own name may have wildcards.
fn matching(path: PathBuf) -> Result<Vec<PathBuf>, FileError> {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    if !name.contains(['*', '?', '[']) || path.exists() {
        return Ok(vec![path]);
    }
    let folder = glob::Pattern::escape(&path.with_file_name("").to_string_lossy());
    let found = glob::glob(&Path::new(&folder).join(name).to_string_lossy());
    let found = found.map_err(|cause| FileError::caused_by(&path, cause))?;
    match found.collect::<Result<Vec<_>, _>>().map_err(|it| FileError::caused_by(&path, it))? {
        none if none.is_empty() => Err(FileError::new(path, "no file matches this name")),
        found => Ok(found),
    }
}
