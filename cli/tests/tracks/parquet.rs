//! Parquet files hold what the CSV files do.

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::Scratch;

fn open(scratch: &Scratch, name: &str) -> SerializedFileReader<std::fs::File> {
    SerializedFileReader::try_from(scratch.0.path().join(name).as_path()).unwrap()
}

#[test]
fn every_output_has_the_columns_and_values_of_its_csv() {
    let outputs = ["out", "final-states", "material-steps", "material-totals"];
    let scratch = Scratch::with_tracks("18446744073709551615,0,0,0,0,1,2,3,1\n5,0,0,0,0,1,0,0,-1");
    for precision in ["f32", "f64"] {
        for ending in ["csv", "parquet"] {
            let files = outputs.map(|output| format!("--{output} {output}.{ending}")).join(" ");
            scratch.run(&format!(
                "propagate toy --tracks tracks.csv --field 0,0,2 --sigmas 1,1,0.1,0.1,0.1,1 \
                 --jacobians --near-miss 1 --smear 1,1 --precision {precision} {files}"
            ));
        }
        for output in outputs {
            let file = open(&scratch, &format!("{output}.parquet"));
            let rows = scratch.rows(&format!("{output}.csv"));
            assert!(rows.len() >= 2 && rows.len() == file.get_row_iter(None).unwrap().count());
            for (row, text) in file.get_row_iter(None).unwrap().map(Result::unwrap).zip(rows) {
                assert_eq!(row.len(), text.0.len());
                for (name, field) in row.get_column_iter() {
                    let cell = &text.0[name];
                    let wanted = match field {
                        Field::ULong(_) => Field::ULong(cell.parse().unwrap()),
                        Field::Int(_) => Field::Int(cell.parse().unwrap()),
                        Field::Str(_) => Field::Str(cell.clone()),
                        _ if precision == "f32" => Field::Float(cell.parse().unwrap()),
                        _ => Field::Double(cell.parse().unwrap()),
                    };
                    // NaN equals nothing, but prints alike.
                    assert_eq!(format!("{field:?}"), format!("{wanted:?}"), "{name} of {output}");
                }
            }
        }
    }
}

#[test]
fn row_groups_do_not_depend_on_the_batches() {
    let scratch = Scratch::new();
    let bytes = |options: &str| {
        scratch.spoilt(&format!(
            "propagate toy --generate 270000 --step-limit 1 --final-states ends.parquet {options}"
        ));
        std::fs::read(scratch.0.path().join("ends.parquet")).unwrap()
    };
    assert!(bytes("--threads 1 --batch-size 999") == bytes("--threads 2"));
    let file = open(&scratch, "ends.parquet");
    let ids = file.get_row_iter(None).unwrap().map(|row| row.unwrap().into_columns().remove(0).1);
    assert!(file.num_row_groups() == 3 && ids.eq((0..270_000).map(Field::ULong)));
}

#[test]
fn a_run_without_rows_gives_a_file_with_its_columns() {
    let scratch = Scratch::new();
    for tracks in ["0", "3 --path-limit 1"] {
        scratch.run(&format!("propagate toy --generate {tracks} --out hits.parquet"));
        let file = open(&scratch, "hits.parquet");
        let facts = file.metadata().file_metadata();
        assert_eq!((facts.num_rows(), facts.schema_descr().num_columns()), (0, 15));
    }
}
