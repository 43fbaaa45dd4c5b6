//! Tables as Parquet and as ROOT trees, and the formats that names ask for.

use std::fs;
use std::io::Cursor;
use std::ops::Range;
use std::path::Path;

use navray_io::files::{FileError, Format};
use navray_io::table::{Columns, Kind, Table, TableWriter};

const FOREIGN: [&str; 4] =
    ["snappy.parquet", "zstd_v2.parquet", "encodings.parquet", "trees.root:folder/tree"];

type Record = (u64, i32, f64, u8, String);

fn record(row: usize) -> Record {
    let name = "ab"[..row % 3].into();
    (u64::MAX - row as u64, -(row as i32), row as f64 / 4.0, (row % 2) as u8, name)
}

fn records(mut table: Table) -> Result<Vec<Record>, FileError> {
    let ([id, small, x, odd, name], mut found) =
        (table.columns(["id", "small", "X", "odd", "name"])?, Vec::new());
    while let Some(row) = table.next_row()? {
        let text = row.text(name)?;
        assert_eq!(row.is_empty(name), text.is_empty());
        found.push((
            row.integer(id)?,
            row.integer(small)?,
            row.number(x)?,
            row.integer(odd)?,
            text.into(),
        ));
    }
    Ok(found)
}

fn open(name: &str) -> Result<Table, FileError> {
    Table::open(&Path::new("tests/data").join(name), &[])
}

fn write(path: &Path, rows: usize, batch: usize) -> Vec<u8> {
    use Kind::{F32, I32, Text, U32, U64};
    let columns = [("id", U64), ("small", I32), ("x", F32), ("odd", U32), ("name", Text)];
    let mut table = TableWriter::create(path, columns).unwrap();
    for first in (0..rows).step_by(batch) {
        let written = table.append(batch.min(rows - first), |row, cells| {
            let (id, small, x, odd, name) = record(first + row);
            cells.integer(id).signed(small).real(x).integer(odd).text(&name).end_row();
        });
        written.unwrap();
    }
    table.finish().unwrap();
    fs::read(path).unwrap()
}

#[test]
fn every_format_reads_back_and_does_not_depend_on_the_batches() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["t.csv", "t.parquet", "t.ROOT"] {
        let path = folder.path().join(name);
        // The last fills one row group and begins another.
        for rows in [0, 1, 140_000] {
            assert!(write(&path, rows, 999) == write(&path, rows, 100_000), "{name}");
            let found = Table::open(&path, &[]).and_then(records).unwrap();
            assert!(found.into_iter().eq((0..rows).map(record)), "{name}");
        }
    }
}

fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn offer_records(items: Range<usize>, columns: &mut Columns) {
    let records: Vec<_> = items.map(record).collect();
    columns.rows(records.len());
    columns.text("name", |row| &records[row].4);
    columns.real("unwanted", |_| -> f64 { panic!("it is not in the table") });
    columns.unsigned("id", |row| records[row].0);
    columns.signed("small", |row| records[row].1);
    columns.real("x", |row| records[row].2 as f32);
    columns.signed("odd", |row| records[row].3.into());
}

fn write_columns(path: &Path, rows: usize) -> Result<(), FileError> {
    use Kind::{F32, I32, Text, U64};
    let columns = [("id", U64), ("small", I32), ("x", F32), ("odd", I32), ("name", Text)];
    let mut table = TableWriter::create(path, columns)?;
    table.append_columns(rows, offer_records)?;
    table.finish()
}

/// Enough for a writing thread, several blocks of gzip, and two groups at once on 80 threads.
const MANY: usize = 300_000;

#[test]
fn whole_columns_read_back_and_do_not_depend_on_the_threads() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["t.csv", "t.csv.gz", "t.parquet", "t.root"] {
        let path = folder.path().join(name);
        let [one, three, many] = [1, 3, 80].map(|threads| {
            with_threads(threads, || write_columns(&path, MANY)).unwrap();
            fs::read(&path).unwrap()
        });
        assert!(one == three && one == many, "{name}");
        let found = Table::open(&path, &[]).and_then(records).unwrap();
        assert!(found.into_iter().eq((0..MANY).map(record)), "{name}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_gets_the_bytes_of_a_file_and_its_late_failure_is_reported() {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("t.parquet"), folder.path().join("pipe.parquet"));
    write_columns(&file, 3 * MANY).unwrap();
    let whole = fs::read(&file).unwrap();
    for wanted in [whole.len(), whole.len() / 2] {
        let (pipe, end) = std::io::pipe().unwrap();
        std::os::unix::fs::symlink(format!("/dev/fd/{}", end.as_raw_fd()), &link).unwrap();
        let reader = std::thread::spawn(move || {
            let mut bytes = Vec::new();
            pipe.take(wanted as u64).read_to_end(&mut bytes).map(|_| bytes)
        });
        let written = with_threads(2, || write_columns(&link, 3 * MANY));
        drop(end);
        assert!(reader.join().unwrap().unwrap() == whole[..wanted]);
        let fault = written.err().map(|error| error.os_error().unwrap().kind());
        assert_eq!(fault, (wanted < whole.len()).then_some(std::io::ErrorKind::BrokenPipe));
        fs::remove_file(&link).unwrap();
    }
}

#[test]
fn a_large_table_that_is_dropped_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    with_threads(2, || {
        let path = folder.path().join("t.csv");
        let mut table = TableWriter::create(&path, [("id", Kind::U64)]).unwrap();
        table.append_columns(MANY, offer_records).unwrap();
    });
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn repeated_values_of_any_pattern_read_back_from_a_smaller_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.parquet");
    // An index has from 1 to 16 bits. Long runs, short ones and single values take turns.
    for distinct in (0..16).map(|bits| (1_u64 << bits) + bits % 2).chain([40_000]) {
        let rows = 3 * distinct as usize + 1003;
        let value = |row: usize| {
            let run = if row >= distinct as usize { [1, 3, 7, 50][row / 101 % 4] } else { 1 };
            ((row / run) as u64 % distinct).wrapping_mul(0x0123_4567_89ab_cdef)
        };
        let mut table = TableWriter::create(&path, [("id", Kind::U64)]).unwrap();
        table.append(rows, |row, cells| cells.integer(value(row)).end_row()).unwrap();
        table.finish().unwrap();
        assert!(fs::metadata(&path).unwrap().len() < 5 * rows as u64, "{distinct}");
        let (mut table, mut found) = (Table::open(&path, &[]).unwrap(), Vec::new());
        let id = table.column("id").unwrap();
        while let Some(row) = table.next_row().unwrap() {
            found.push(row.integer::<u64>(id).unwrap());
        }
        assert!(found.into_iter().eq((0..rows).map(value)), "{distinct}");
    }
}

#[test]
fn what_pyarrow_and_root_wrote_is_read() {
    for name in FOREIGN {
        assert_eq!(open(name).and_then(records), Ok((0..24).map(record).collect()), "{name}");
    }
}

#[test]
fn errors_name_the_row_the_column_and_the_cause() {
    for name in FOREIGN {
        let mut table = open(name).unwrap();
        let [list, x, text] = table.columns(["list", "x", "name"]).unwrap();
        (0..3).for_each(|_| assert!(table.next_row().unwrap().is_some()));
        let row = table.next_row().unwrap().unwrap();
        for (column, message) in [
            (list, "row 3, column list: it holds"),
            (x, "row 3, column x: `0.75` is not a whole number"),
            (text, "row 3, column name: an empty cell is not a number"),
        ] {
            let error = row.integer::<u8>(column).unwrap_err().to_string();
            assert!(error.contains(&format!("{name}: {message}")), "{error}");
        }
    }
    let refusal = |name| open(name).err().unwrap();
    assert!(refusal("trees.root").cause.ends_with("FILE.root:TREE, of: folder/tree, other"));
    assert!(refusal("trees.root:oak").cause.starts_with("there is no tree `oak`"));
    assert!(refusal("absent.root:tree").is_not_found());
}

#[test]
fn a_damaged_file_gives_an_error_or_a_bounded_table() {
    let folder = tempfile::tempdir().unwrap();
    let own = ["t.parquet", "t.root"].map(|name| write(&folder.path().join(name), 24, 24));
    let foreign = FOREIGN[..3].iter().map(|name| fs::read(format!("tests/data/{name}")).unwrap());
    let read = |bytes: &[u8]| {
        Table::from_reader(Cursor::new(bytes.to_vec()), "t".as_ref(), &[]).and_then(records)
    };
    for whole in foreign.chain(own) {
        for place in 0..whole.len() {
            assert!(read(&whole[..place]).is_err());
            for byte in [0, 0x7f, 0xff, whole[place] ^ 1] {
                let mut bytes = whole.clone();
                bytes[place] = byte;
                assert!(read(&bytes).map_or(0, |found| found.len()) <= 24);
            }
        }
    }
}

#[test]
fn an_ending_chooses_the_format_or_is_refused() {
    let format = |name: &str| Format::among(name.as_ref(), &Format::TABLES);
    for name in ["a.csv", "a.CSV.gz", "a.txt", "a.gz", "/dev/stdout", "root", "a.root/b"] {
        assert_eq!(format(name), Ok(Format::Csv), "{name}");
    }
    for ending in ["npy", "xlsx", "h5", "json.gz", "parquet.gz", "root.gz"] {
        let cause = format!(
            "this output cannot be written as .{ending}; end its name in .csv, .csv.gz, .parquet or .root"
        );
        assert_eq!(format(&format!("a.{ending}")).unwrap_err().cause, cause);
    }
    assert!(navray_io::npy::write("a.parquet", &[1], &[0_u8]).is_err());
}

#[test]
fn text_does_not_become_a_formula_in_csv() {
    let folder = tempfile::tempdir().unwrap();
    let (path, texts) = (folder.path().join("t.csv"), ["=1+1", "@a,b", "-x", "-1.5", "a=b", "'a"]);
    let mut table = TableWriter::create(&path, [("name", Kind::Text)]).unwrap();
    table.append(texts.len(), |row, cells| cells.text(texts[row]).end_row()).unwrap();
    table.finish().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "name\n'=1+1\n\"'@a,b\"\n'-x\n-1.5\na=b\n'a\n");
    let mut table = Table::open(&path, &["name"]).unwrap();
    let name = table.column("name").unwrap();
    for text in texts {
        assert_eq!(table.next_row().unwrap().unwrap().text(name), Ok(text));
    }
}
