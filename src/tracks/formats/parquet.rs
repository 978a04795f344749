//! Reads Parquet files, a batch of rows at a time. A struct's fields become columns such as `position.x`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::arrow_schema::{self, ArrowType};
use crate::files::Opened;
use crate::limits::{TABLE_COLUMNS, TABLE_ROWS};
use crate::scene::Nanos;
use crate::tracks::columns::zone_named;
use crate::tracks::source::{Cell, DAMAGED, Header, Record, Row, Source, Visit};
use crate::{Error, Result};

/// The number of cells that are decoded at once, in all columns together.
const BATCH_CELLS: usize = 16 << 10;

type Outcome<T> = Result<T, ParquetError>;

/// How a column's stored values are converted to cells.
#[derive(Clone, Copy)]
enum Conversion {
    Plain,
    Unsigned,
    /// A decimal, whose stored integer is divided by this.
    Decimal(f64),
    /// A timestamp, whose unit has this many nanoseconds.
    Instant(Nanos),
    /// A time of day, whose unit has this many nanoseconds.
    TimeOfDay(Nanos),
    Date,
    Half,
}

/// A decoded cell that owns its text.
enum Value {
    Plain(Cell<'static>),
    Bytes(ByteArray),
}

pub fn read(source: &Source<'_>, wanted: Option<&[usize]>, visit: Visit<'_>) -> Result<()> {
    let opened = source.files.open(source.path)?;
    let file = guarded(|| -> Outcome<Box<dyn FileReader>> {
        Ok(match opened {
            Opened::Memory(bytes) => Box::new(SerializedFileReader::new(Bytes::from_owner(bytes))?),
            Opened::Disk(file) => Box::new(SerializedFileReader::new(file)?),
        })
    });
    let file = file.map_err(|error| source.fault(format_args!("the Parquet file is cut off or damaged ({error})")))?;
    let metadata = file.metadata().file_metadata();
    let rows_of = |claimed: i64| usize::try_from(claimed).unwrap_or(usize::MAX);
    let groups = file.metadata().row_groups().iter().map(|group| rows_of(group.num_rows()));
    let total = groups.clone().fold(0, usize::saturating_add);
    Error::check_count(total.max(rows_of(metadata.num_rows())), TABLE_ROWS, "rows")
        .map_err(|error| error.at(source.file()))?;

    // Lists and maps do not have one cell a row, so they are left out.
    let columns = Vec::from_iter(
        metadata.schema_descr().columns().iter().enumerate().filter(|(_, column)| column.max_rep_level() == 0),
    );
    Error::check_count(columns.len(), TABLE_COLUMNS, "columns").map_err(|error| error.at(source.file()))?;
    let header = header_of(metadata, columns.iter().map(|(_, column)| &***column));
    let chosen = Vec::from_iter((0..columns.len()).filter(|index| wanted.is_none_or(|wanted| wanted.contains(index))));
    let batch_rows = (BATCH_CELLS / chosen.len().max(1)).max(16);
    let mut number = 0;
    for (group, rows) in groups.enumerate() {
        let group = guarded(|| file.get_row_group(group)).map_err(|error| source.fault(error))?;
        let mut batches =
            Vec::from_iter(chosen.iter().map(|&index| Batch::open(&*group, columns[index].0, columns[index].1)));
        for first in (0..rows).step_by(batch_rows) {
            let count = batch_rows.min(rows - first);
            let faults = batches
                .iter_mut()
                .zip(&chosen)
                .filter_map(|(batch, &index)| Some((index, batch.advance(count).err()?)));
            let faults = Vec::from_iter(faults);
            // `wanted` is `None` while the sample is read, and then a damaged column is an error only if every column
            // is damaged. Later reads ask only for columns that have a role, so any damage is an error.
            let is_fatal = wanted.is_some() || faults.len() == chosen.len();
            if is_fatal && let Some((index, error)) = faults.first() {
                return Err(
                    source.fault(format_args!("column `{:.80}` cannot be read ({error})", header.names[*index]))
                );
            }
            let mut cells = vec![Cell::EMPTY; columns.len()];
            for row in 0..count {
                batches.iter().zip(&chosen).for_each(|(batch, &index)| cells[index] = batch.cell(row));
                number += 1;
                if !visit(&Record::new(&header, Row::Typed(&cells), number))? {
                    return Ok(());
                }
            }
            source.files.set_percent_read((100 * number / total as u64) as u32);
        }
    }
    Ok(())
}

/// Runs a decoder and turns a panic into an error, because the decoders panic on some damaged pages.
fn guarded<T>(decode: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(ParquetError::General("a page is damaged".into())))
}

fn header_of<'a>(metadata: &FileMetaData, columns: impl Iterator<Item = &'a ColumnDescriptor>) -> Header {
    let stored = metadata.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "ARROW:schema");
    let arrow_types = arrow_schema::arrow_types(stored.and_then(|entry| entry.value.as_deref()).unwrap_or_default());
    let mut header = Header { counted: Some("row"), is_columnar: true, ..Header::default() };
    for (index, column) in columns.enumerate() {
        let name = column.path().string();
        let (unit, zone) = match arrow_types.get(&name) {
            Some(ArrowType::Duration(unit)) => (*unit, None),
            Some(ArrowType::Zone(zone)) => ("", zone_named(zone)),
            None => ("", None),
        };
        let is_utc =
            matches!(column.logical_type_ref(), Some(LogicalType::Timestamp(kind)) if kind.is_adjusted_to_u_t_c);
        header.zones.extend(zone.or(is_utc.then_some(TimeZone::UTC)).map(|zone| (index, zone)));
        header.units.push(unit.to_owned());
        header.names.push(name);
    }
    header
}

impl Conversion {
    fn of(column: &ColumnDescriptor) -> Self {
        let nanos = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(kind)), _) => Self::Instant(nanos(&kind.unit)),
            (Some(LogicalType::Time(kind)), _) => Self::TimeOfDay(nanos(&kind.unit)),
            (Some(LogicalType::Float16), _) => Self::Half,
            (_, ConvertedType::TIMESTAMP_MILLIS) => Self::Instant(1_000_000),
            (_, ConvertedType::TIMESTAMP_MICROS) => Self::Instant(1000),
            (_, ConvertedType::TIME_MILLIS) => Self::TimeOfDay(1_000_000),
            (_, ConvertedType::TIME_MICROS) => Self::TimeOfDay(1000),
            (_, ConvertedType::DATE) => Self::Date,
            (_, ConvertedType::DECIMAL) => Self::Decimal(10_f64.powi(column.type_scale())),
            (_, ConvertedType::UINT_32) if column.physical_type() == Type::INT32 => Self::Unsigned,
            (_, ConvertedType::UINT_64) => Self::Unsigned,
            _ => Self::Plain,
        }
    }

    #[inline]
    fn of_integer(self, stored: i64, unsigned: u64) -> Value {
        let text = |text: String| Value::Bytes(text.into_bytes().into());
        match self {
            Self::Plain | Self::Half => Value::Plain(Cell::Integer(stored)),
            Self::Unsigned => i64::try_from(unsigned)
                .map_or_else(|_| text(unsigned.to_string()), |small| Value::Plain(Cell::Integer(small))),
            Self::Decimal(divisor) => Value::Plain(Cell::Float(stored as f64 / divisor)),
            Self::Instant(unit) => {
                Value::Plain(stored.checked_mul(unit).map_or(Cell::Text("a time beyond 2262"), Cell::Instant))
            }
            Self::TimeOfDay(unit) => {
                text(Time::midnight().wrapping_add(SignedDuration::from_nanos(stored.saturating_mul(unit))).to_string())
            }
            Self::Date => {
                let date = Span::new().try_days(stored).and_then(|days| Date::constant(1970, 1, 1).checked_add(days));
                text(date.map_or_else(|error| error.to_string(), |date| date.to_string()))
            }
        }
    }

    fn of_bytes(self, bytes: ByteArray) -> Value {
        match (self, bytes.data()) {
            (Self::Half, &[low, high]) => Value::Plain(Cell::Float(half::f16::from_le_bytes([low, high]).into())),
            // A decimal is big-endian, in two's complement.
            (Self::Decimal(divisor), [first, rest @ ..]) => {
                let whole =
                    rest.iter().fold(i128::from(first.cast_signed()), |whole, &byte| whole << 8 | i128::from(byte));
                Value::Plain(Cell::Float(whole as f64 / divisor))
            }
            (_, text) if str::from_utf8(text).is_ok() => Value::Bytes(bytes),
            // Bytes that are not UTF-8, such as a UUID, are shown in hexadecimal, up to the first 32.
            (_, binary) => Value::Bytes(
                String::from_iter(binary.iter().take(32).map(|byte| format!("{byte:02x}"))).into_bytes().into(),
            ),
        }
    }
}

/// One column of a row group, with its values for the current batch of rows.
struct Batch {
    reader: Result<ColumnReader, String>,
    conversion: Conversion,
    /// The definition level of a value that is not null.
    full_level: i16,
    values: Vec<Value>,
}

impl Batch {
    fn open(group: &dyn RowGroupReader, leaf: usize, column: &ColumnDescriptor) -> Self {
        let reader = guarded(|| group.get_column_reader(leaf)).map_err(|error| error.to_string());
        Self { reader, conversion: Conversion::of(column), full_level: column.max_def_level(), values: Vec::new() }
    }

    /// Decodes the next rows. After an error the column stays unreadable.
    fn advance(&mut self, rows: usize) -> Result<(), String> {
        self.values.clear();
        let conversion = self.conversion;
        let into = Destination { values: &mut self.values, rows, full_level: self.full_level };
        let reader = self.reader.as_mut().map_err(|error| error.clone())?;
        let decoded = guarded(|| match reader {
            ColumnReader::BoolColumnReader(reader) => {
                into.fill(reader, |is_true| Value::Plain(Cell::Text(if is_true { "true" } else { "false" })))
            }
            ColumnReader::Int32ColumnReader(reader) => {
                into.fill(reader, |stored| conversion.of_integer(stored.into(), stored.cast_unsigned().into()))
            }
            ColumnReader::Int64ColumnReader(reader) => {
                into.fill(reader, |stored| conversion.of_integer(stored, stored.cast_unsigned()))
            }
            ColumnReader::Int96ColumnReader(reader) => {
                into.fill(reader, |stored| Value::Plain(Cell::Instant(stored.to_nanos())))
            }
            ColumnReader::FloatColumnReader(reader) => {
                into.fill(reader, |stored| Value::Plain(Cell::Float(stored.into())))
            }
            ColumnReader::DoubleColumnReader(reader) => into.fill(reader, |stored| Value::Plain(Cell::Float(stored))),
            ColumnReader::ByteArrayColumnReader(reader) => into.fill(reader, |stored| conversion.of_bytes(stored)),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                into.fill(reader, |stored| conversion.of_bytes(stored.into()))
            }
        });
        decoded.map_err(|error| {
            self.values.clear();
            self.reader = Err(error.to_string());
            error.to_string()
        })
    }

    #[inline]
    fn cell(&self, row: usize) -> Cell<'_> {
        match self.values.get(row) {
            Some(Value::Plain(cell)) => *cell,
            Some(Value::Bytes(bytes)) => Cell::Text(bytes.as_utf8().unwrap_or_default()),
            None => Cell::Text(DAMAGED),
        }
    }
}

/// The list that a batch of one column is decoded into.
struct Destination<'a> {
    values: &'a mut Vec<Value>,
    rows: usize,
    full_level: i16,
}

impl Destination<'_> {
    fn fill<T: DataType>(self, reader: &mut ColumnReaderImpl<T>, convert: impl Fn(T::T) -> Value) -> Outcome<()> {
        let mut levels = Vec::with_capacity(self.rows);
        let mut stored = Vec::with_capacity(self.rows);
        let (rows, ..) = reader.read_records(self.rows, Some(&mut levels), None, &mut stored)?;
        if rows < self.rows {
            return Err(ParquetError::General("it has fewer rows than the file claims".into()));
        }
        if stored.len() == rows {
            self.values.extend(stored.into_iter().map(convert));
            return Ok(());
        }
        let mut stored = stored.into_iter();
        let present = levels.iter().map(|&level| if level == self.full_level { stored.next() } else { None });
        self.values.extend(present.map(|value| value.map_or(Value::Plain(Cell::EMPTY), &convert)));
        Ok(())
    }
}
