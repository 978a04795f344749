//! Tests Parquet's own types, and damaged files.

use std::sync::Arc;

use ::parquet::basic::Compression;
use ::parquet::column::writer::ColumnWriter;
use ::parquet::file::metadata::{KeyValue, ParquetMetaDataReader, ParquetMetaDataWriter};
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::SerializedFileWriter;
use ::parquet::schema::parser::parse_message_type;

use super::*;

/// Writes a file of one row group. Each column's cells are given as text, and an empty cell is null.
pub fn file(fields: &str, columns: &[Vec<String>], properties: WriterProperties) -> Vec<u8> {
    let schema = Arc::new(parse_message_type(&format!("message log {{ {fields} }}")).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, properties.into()).unwrap();
    let full_levels = Vec::from_iter(writer.schema_descr().columns().iter().map(|column| column.max_def_level()));
    let mut group = writer.next_row_group().unwrap();
    for (cells, full) in columns.iter().zip(full_levels) {
        let levels = Vec::from_iter(cells.iter().map(|cell| full - i16::from(cell.is_empty())));
        let present = cells.iter().filter(|cell| !cell.is_empty());
        let mut column = group.next_column().unwrap().unwrap();
        macro_rules! write_cells {
            ($writer:ident, $convert:expr) => {
                $writer.write_batch(&Vec::from_iter(present.map($convert)), Some(&levels), None).unwrap()
            };
        }
        match column.untyped() {
            ColumnWriter::Int32ColumnWriter(writer) => write_cells!(writer, |cell| cell.parse().unwrap()),
            ColumnWriter::Int64ColumnWriter(writer) => write_cells!(writer, |cell| cell.parse().unwrap()),
            ColumnWriter::FloatColumnWriter(writer) => write_cells!(writer, |cell| cell.parse().unwrap()),
            ColumnWriter::DoubleColumnWriter(writer) => write_cells!(writer, |cell| cell.parse().unwrap()),
            ColumnWriter::ByteArrayColumnWriter(writer) => write_cells!(writer, |cell| cell.as_str().into()),
            _ => panic!("no test writes this type"),
        };
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

const FIELDS: &str = "required binary id (STRING); required int64 time (TIMESTAMP(MICROS, true));
    optional group position { optional float x; optional int32 y (DECIMAL(9, 2)); } required binary note (STRING);";

fn columns() -> Vec<Vec<String>> {
    let times = ["1750000000000000", "1750000000500000", "1750000000000000", "1750000001000000", "1750000002000000"];
    let columns = [
        ["7", "7", "10", "10", "10"],
        times,
        ["1.5", "2.5", "-1", "", "-1"],
        ["225", "225", "0", "0", "400"],
        ["spare"; 5],
    ];
    columns.map(|cells| cells.map(String::from).into()).into()
}

#[test]
fn timestamps_dictionaries_nulls_structs_and_decimals_read_under_each_compression() {
    for compression in
        [Compression::SNAPPY, Compression::ZSTD(Default::default()), Compression::GZIP(Default::default())]
    {
        let table =
            reads_as(file(FIELDS, &columns(), WriterProperties::builder().set_compression(compression).build()), CLEAN);
        warns(&table, &["t.csv: row 4: left out 1 row"]);
        assert_eq!(table.calendar.text(Duration::ZERO), "2025-06-15 15:06:40.00 UTC");
        assert_eq!(table.records.names().last().unwrap(), "note");
        assert_eq!(table.records.texts(0).unwrap().last(), Some(&"spare"));
    }
}

#[test]
fn the_arrow_schema_gives_a_zone_and_the_unit_of_a_duration() {
    // pyarrow wrote these for one field `time`: a timestamp in America/Denver, and a duration in microseconds.
    let with_schema = |fields: &str, schema: &str| {
        let entry = KeyValue::new("ARROW:schema".to_owned(), schema.to_owned());
        file(fields, &columns(), WriterProperties::builder().set_key_value_metadata(Some(vec![entry])).build())
    };
    let zoned = reads_as(with_schema(FIELDS, ZONED), CLEAN);
    assert_eq!(zoned.calendar.text(Duration::ZERO), "2025-06-15 09:06:40.00 UTC-06");
    let lasting = with_schema(&FIELDS.replace("(TIMESTAMP(MICROS, true))", ""), LASTING);
    assert_eq!(reads_as(lasting, CLEAN).report.guesses()[1], "time_unit=us");
}

const ZONED: &str = "/////5AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAEAAAAUAAAAEAAUAAgABgAHAAwA\
    AAAQABAAAAAAAAEKEAAAACAAAAAEAAAAAAAAAAQAAAB0aW1lAAAAAAgADAAGAAgACAAAAAAAAgAEAAAADgAAAEFtZXJpY2Ev\
    RGVudmVyAAA=";
const LASTING: &str = "/////3gAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAEAAAAUAAAAEAAUAAgABgAHAAwA\
    AAAQABAAAAAAAAESEAAAABwAAAAEAAAAAAAAAAQAAAB0aW1lAAAGAAgABgAGAAAAAAACAAAAAAA=";

#[test]
fn a_damaged_column_matters_only_if_it_is_needed() {
    let whole = file(FIELDS, &columns(), WriterProperties::default());
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&bytes::Bytes::from(whole.clone())).unwrap();
    let damaged = |column: usize| {
        let (start, length) = metadata.row_group(0).column(column).byte_range();
        let mut bytes = whole.clone();
        bytes[start as usize..][..length as usize].fill(0xff);
        bytes
    };
    reads_as(damaged(4), CLEAN);
    refused(damaged(2), &[], &["t.csv", "`position.x` cannot be read"]);
}

#[test]
fn a_file_that_is_cut_off_or_claims_rows_that_it_lacks_is_refused() {
    let whole = file(FIELDS, &columns(), WriterProperties::default());
    refused(&whole[..whole.len() / 2], &[], &["t.csv", "cut off"]);
    for (claimed, cause) in [(1_000_000_000, "rows"), (40_000_000, "fewer rows than the file claims")] {
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&bytes::Bytes::from(whole.clone())).unwrap();
        let group = metadata.row_group(0).clone().into_builder().set_num_rows(claimed).build().unwrap();
        let mut bytes = whole.clone();
        ParquetMetaDataWriter::new(&mut bytes, &metadata.into_builder().set_row_groups(vec![group]).build())
            .finish()
            .unwrap();
        refused(bytes, &[], &["t.csv", cause]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_changed_file_is_read_or_refused(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut bytes = file(FIELDS, &columns(), WriterProperties::default());
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        if let Ok(table) = read(bytes, &[]) {
            prop_assert!(table.objects.iter().flat_map(|object| &*object.rows).all(|row| row.position.is_finite()));
        }
    }
}
