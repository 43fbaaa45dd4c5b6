//! The choice of the columns of a run's tables.

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use serde::{Deserialize, Serialize};

use crate::written::words;

/// Which columns are written.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
#[serde(default)]
#[non_exhaustive]
pub struct ColumnChoice {
    /// Write just these columns, in this order; loc* stands for all that begin so. They are those of
    /// --out, or else of the first table. After a prefix such as final-states: come another table's
    #[arg(long, value_name = "[TABLE:]NAME,...", value_delimiter = ',')]
    #[serde(deserialize_with = "words")]
    pub columns: Vec<String>,
}

impl ColumnChoice {
    /// The names for each of the `tables` that are written, which are known by their options.
    pub(crate) fn by_table(&self, tables: &[&str]) -> Result<Vec<Vec<&str>>> {
        let (mut names, mut current) = (vec![Vec::new(); tables.len()], 0);
        for word in &self.columns {
            ensure!(!tables.is_empty(), "--columns needs a table to write, such as --out");
            let name = match word.split_once(':') {
                Some((table, name)) => {
                    let key = table.trim().replace('-', "_");
                    current = tables.iter().position(|&own| own == key).with_context(|| {
                        let known = tables.join(", ").replace('_', "-");
                        format!("--columns: `{table}` is not among this run's tables: {known}")
                    })?;
                    name
                }
                None => word,
            };
            match name.trim() {
                "" => bail!("--columns: a name is empty"),
                name => names[current].push(name),
            }
        }
        Ok(names)
    }
}
