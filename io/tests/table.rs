//! The CSV reader, on files as people and spreadsheets save them.

use std::io::Cursor;

use navray_io::files::{FileError, Output};
use navray_io::table::{Cells, Kind, Table, TableWriter};

const ROWS: [(u64, f64); 2] = [(u64::MAX, 1.5), (2, -1.234)];

fn rows(mut table: Table) -> Result<Vec<(u64, f64)>, FileError> {
    let ([id, x], mut rows) = (table.columns(["track_id", "x"])?, Vec::new());
    while let Some(row) = table.next_row()? {
        rows.push((row.integer(id)?, row.finite(x)?));
    }
    Ok(rows)
}

fn read(text: impl Into<Vec<u8>>) -> Result<Vec<(u64, f64)>, String> {
    let table = Table::from_reader(Cursor::new(text.into()), "t.csv".as_ref(), &["track_id", "x"]);
    table.and_then(rows).map_err(|error| error.to_string())
}

#[test]
fn every_spelling_gives_the_same_rows() {
    for text in [
        "track_id,x\nMAX,1.5\n2,-1.234",
        "\u{feff}X, Track ID ,note\r\n 1.5 ,MAX,\"a, b\"\r\n\r\n,,\r\n-1.234,2.0,\r\n",
        "track_id,x\rMAX,1.5\r2,-1.234\r",
        "Tracks, x and more, as of today\n\ntrack_id;x;\nMAX;1,5;\n2;-1,234;\n",
        "sep=\t\ntrack_id\tx\nMAX\t15e-1\n2\t\u{2212}1.234\n",
        "# track_id,x\nMAX,+1.5\n# a remark\n2e0,-1.234\n",
        "track_id,x,pair\nMAX,1.5,\"1,2\"\n2,-1.234,\n",
        ",track_id,x\n0,MAX,\"1,5\"\n1,2,\"-1,234\"\n",
    ] {
        let text = text.replace("MAX", &u64::MAX.to_string());
        assert_eq!(read(text.clone()), Ok(ROWS.into()), "{text}");
        let marked = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(utf16), Ok(ROWS.into()), "UTF-16 of {text}");
    }
}

#[test]
fn errors_name_the_line_the_column_and_the_value() {
    for (text, message) in [
        ("", "the file is empty"),
        ("1,2\n3,4\n", "there is no header line to name the columns (track_id, x)"),
        ("track_id,y\n", "line 1: there is no column `x`; the header has: track_id, y"),
        ("title\ntrack_id,x,X\n", "line 2: two columns are named `x`"),
        ("track_id,x\r\n1,2\r\n\r\n1,2o\r\n", "line 4, column x: `2o` is not a number"),
        ("title\rtrack_id,x\r\r1,", "line 4, column x: an empty cell is not a number"),
        ("track_id,x\n1,nan\n", "line 2, column x: `nan` is not a finite number"),
        ("track_id,x\n1,2,5\n", "line 2: the header has 2 cells, but this row has 3"),
        ("track_id,x\n1,2\n3", "line 3: the header has 2 cells, but this row has 1"),
        ("track_id,x,note\n1,2,a\n1,2,\"b\n3,4,c\n", "line 3: a quote is never closed"),
        ("track_id,x\n#N/A,2\n", "line 2, column track_id: `#N/A` is not a number"),
        ("track_id,x\n1.5,2\n", "line 2, column track_id: `1.5` is not a whole number"),
        ("track_id,x\n-1,2\n", "line 2, column track_id: `-1` is outside the range of unsigned 64"),
        ("track_id,x\n1.8E+19,2\n", "line 2, column track_id: `1.8E+19` may have been rounded"),
        ("track_id;x\n1;1,234\n", "line 2, column x: `1,234` is ambiguous"),
        ("track_id;x\n1;0,5\n2;1.234\n", "line 3, column x: `1.234` is ambiguous"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.starts_with(&format!("t.csv: {message}")), "{text:?} gave {error}");
    }
}

#[test]
fn bytes_that_are_not_utf_8_matter_only_in_a_cell_that_is_read() {
    let text = &b"name,unit\n\xc2\xb5m,\xb5m\n"[..];
    let mut table = Table::from_reader(text, "t.csv".as_ref(), &[]).unwrap();
    let [name, unit] = table.columns(["name", "unit"]).unwrap();
    let row = table.next_row().unwrap().unwrap();
    assert_eq!(row.text(name), Ok("µm"));
    assert!(row.text(unit).unwrap_err().cause.ends_with("is not UTF-8 text"));
}

#[test]
fn without_expected_names_the_header_is_the_line_with_the_most_words() {
    let text = "Values\nvector;alpha;beta\n0;1,5;2 3,5\n";
    let mut table = Table::from_reader(text.as_bytes(), "t.csv".as_ref(), &[]).unwrap();
    let (columns, names): (Vec<_>, Vec<_>) = table.header().unzip();
    assert_eq!(names, ["vector", "alpha", "beta"]);
    assert_eq!(table.next_row().unwrap().unwrap().numbers(columns[2]).unwrap(), [2.0, 3.5]);
}

#[test]
fn a_long_gzipped_table_is_read_whole_or_refused_if_cut_short() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv.gz");
    let wanted: Vec<_> = (0..100_000).map(|id| (id, id as f64 / 7.0)).collect();
    let lines: String = wanted.iter().map(|(id, x)| format!("{id},{x}\n")).collect();
    let mut out = Output::create(&path).unwrap();
    out.append(format!("track_id,x\n{lines}").as_bytes()).unwrap();
    out.finish().unwrap();
    assert_eq!(Table::open(&path, &["x"]).and_then(rows).unwrap(), wanted);

    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() - 100]).unwrap();
    assert!(Table::open(&path, &["x"]).and_then(rows).is_err());
}

#[test]
fn written_rows_come_back_exactly_and_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv");
    let value = |item: usize| f64::from_bits(0x0001_2345_6789_abcd * item as u64 % (2047 << 52));
    let mut writer = TableWriter::create(
        &path,
        [("track_id", Kind::U64), ("a \"note\", quoted", Kind::F32), ("x", Kind::F64)],
    )
    .unwrap();
    for _ in 0..2 {
        let rows = |item, cells: &mut Cells| {
            (0..item % 3)
                .for_each(|_| cells.integer(item as u64).real(0.1_f32).real(value(item)).end_row());
        };
        writer.append(20_000, rows).unwrap();
    }
    writer.finish().unwrap();
    let items = (0..20_000).chain(0..20_000);
    let wanted: Vec<_> =
        items.flat_map(|item| vec![(item as u64, value(item)); item % 3]).collect();
    assert_eq!(Table::open(&path, &["x"]).and_then(rows).unwrap(), wanted);
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.starts_with("track_id,\"a \"\"note\"\", quoted\",x\n1,0.1,"));
}
