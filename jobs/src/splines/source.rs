//! The options that name a file of splines and its configuration.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use navray_core::Real;
use navray_io::files::FileError;
use navray_splines::{Configuration, SplineFile, read_modes};
use serde::{Deserialize, Serialize};

use crate::checks::{need, required};
use crate::files::Files;

/// A file of splines and its configuration.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
#[serde(default)]
#[non_exhaustive]
pub struct SplineFiles {
    /// A ROOT file of event graphs, a saved monolith or binned splines; a table of knots; or a prepared set
    pub splines: PathBuf,
    /// The parameters, as MaCh3's YAML or as a table; repeat it to join files. Without it, every spline is a TSpline3
    #[arg(long, value_name = "FILE")]
    #[serde(with = "one_or_many")]
    pub parameters: Vec<PathBuf>,
    /// MaCh3's YAML of interaction modes, for binned splines
    #[arg(long, value_name = "FILE")]
    pub modes: Option<PathBuf>,
    /// Use only the parameters whose SampleNames match this
    #[arg(long, value_name = "NAME")]
    pub sample: Option<String>,
    /// Parameters and columns of values that are meant to act on no event; * stands for anything
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[serde(with = "one_or_many")]
    pub idle: Vec<String>,
}

/// A list that is saved as null if it is empty, and as its item if it has one.
mod one_or_many {
    use serde::de::{DeserializeOwned, Error};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use serde_json::Value;

    pub fn serialize<T: Serialize, S: Serializer>(list: &[T], out: S) -> Result<S::Ok, S::Error> {
        match list {
            [] => out.serialize_none(),
            [one] => one.serialize(out),
            _ => list.serialize(out),
        }
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Vec<T>, D::Error> {
        let list = match Value::deserialize(input)? {
            Value::Null => Vec::new(),
            Value::Array(list) => list,
            one => vec![one],
        };
        list.into_iter().map(|item| T::deserialize(item).map_err(D::Error::custom)).collect()
    }
}

impl SplineFiles {
    pub(super) fn files(&self, files: &mut Files) {
        files.read([&self.splines]).read(&self.parameters).read(&self.modes);
    }

    /// Reads them.
    pub fn read<R: Real>(&self) -> Result<(SplineFile<R>, Configuration)> {
        required("splines", &self.splines)?;
        let is_configured = !self.parameters.is_empty();
        need(&[("--sample", self.sample.is_some())], ("--parameters", is_configured))?;
        let mut configuration = Configuration::read_all(&self.parameters, self.sample.as_deref())?;
        configuration.idle.clone_from(&self.idle);
        let names: Vec<_> = configuration.splines.iter().map(|own| own.name.clone()).collect();
        configuration.check_one_sample(&names)?;
        let modes = self.modes.as_deref().map(read_modes).transpose()?;
        let mut file = match is_configured {
            true => SplineFile::read_for(&self.splines, &configuration, modes.as_deref())?,
            false => SplineFile::read(&self.splines, None, modes.as_deref())?,
        };
        let is_lost = |name: &&String| {
            configuration.declaration(name).is_none() && !configuration.may_be_idle(name)
        };
        if let Some(name) = file.needed_normalisations.iter().find(is_lost) {
            let cause = format!(
                "it was prepared for the normalisation {name}, whose PreFitValue is not 1; give the same --parameters, or name it with --idle to leave it out"
            );
            bail!(FileError::new(&self.splines, cause));
        }
        file.needed_normalisations = (configuration.normalisations.iter())
            .filter_map(|own| configuration.declaration(&own.name))
            .filter(|own| own.prefit.is_some_and(|value| value != 1.0))
            .map(|own| own.name.clone())
            .collect();
        file.notes.append(&mut configuration.notes);
        Ok((file, configuration))
    }
}
