//! Cuts rows into Parquet's row groups or ROOT's baskets, and encodes each column of each on a
//! thread of its own.

use rayon::prelude::*;

use super::cells::Cells;
use crate::column::{Kind, Series};

/// The most rows in a group, and the most bytes of their numbers. The count is fixed, so that a
/// file does not depend on the batches that its rows came in.
const GROUP_ROWS: usize = 1 << 17;
const GROUP_BYTES: usize = 32 << 20;
/// Both formats count the bytes of a group's column in 31 bits.
const TEXT_BYTES: usize = 1 << 29;

#[derive(Debug)]
pub struct Groups {
    width: usize,
    group_rows: usize,
    /// Group after group, `width` columns each. The first has the rows that wait for it to be full,
    /// and the others are empty.
    columns: Vec<Series>,
    waiting: usize,
}

impl Groups {
    pub fn new(kinds: impl Iterator<Item = Kind>) -> Self {
        let columns: Vec<_> = kinds.map(Series::new).collect();
        let row_bytes: usize = columns.iter().map(|it| it.kind.size().unwrap_or(32)).sum();
        let group_rows = (GROUP_BYTES / row_bytes.max(1)).clamp(1, GROUP_ROWS);
        Self { width: columns.len(), group_rows, columns, waiting: 0 }
    }

    /// Adds rows, and gives what `encode` makes of each column of each group that they complete, in
    /// order. It is told the column's place. The `last` rows complete a group of any size.
    pub fn add<T: Send>(
        &mut self,
        chunks: &[Cells],
        last: bool,
        encode: impl Fn(usize, &Series) -> T + Sync,
    ) -> Result<Vec<T>, String> {
        let Self { width, group_rows, waiting, .. } = *self;
        let rows = waiting + chunks.iter().map(|cells| cells.rows).sum::<usize>();
        let complete = if last { rows.div_ceil(group_rows) } else { rows / group_rows };
        for place in self.columns.len()..(complete + 1) * width {
            self.columns.push(Series::new(self.columns[place - width].kind));
        }
        let gather = |(place, series): (usize, &mut Series)| {
            let (group, column, mut first) = (place / width, place % width, waiting);
            for cells in chunks {
                let within = |row: usize| row.clamp(first, first + cells.rows) - first;
                let own = within(group * group_rows)..within((group + 1) * group_rows);
                series.extend(&cells.columns[column], own);
                first += cells.rows;
            }
            if series.bytes.len() > TEXT_BYTES {
                let rows = series.rows();
                return Some(Err(format!("{rows} rows have over 512 MiB of text in one column")));
            }
            (group < complete).then(|| {
                let encoded = encode(column, series);
                series.clear();
                Ok(encoded)
            })
        };
        // Columns differ in cost, so each is a task.
        let tasks = self.columns[..(complete + 1) * width].par_iter_mut().with_max_len(1);
        let encoded: Vec<_> = tasks.enumerate().map(gather).collect();
        (0..width).for_each(|column| self.columns.swap(column, complete * width + column));
        self.waiting = rows.saturating_sub(complete * group_rows);
        encoded.into_iter().flatten().collect()
    }
}
