//! Finds the format of a column of dates, by ruling out each format that some cell does not fit.

use super::times::TimeReader;
use crate::terminal::quoted;
use crate::{Error, Result};

/// The search stops after this many cells that no format fits. Reading the rows then reports the first of them.
const MOST_MISFITS: usize = 20;
/// The orders of a numeric date. Each is also tried with `.` and `-` in place of `/`.
const NUMERIC_DATES: [&str; 5] = ["%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y"];
const OTHER_DATES: [&str; 17] = [
    "%d %b %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d/%b/%Y",
    "%d%b%Y",
    "%b %d %Y",
    "%b %d, %Y",
    "%d %B %Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%a, %d %b %Y",
    "%a %b %d %Y",
    "%A, %B %d, %Y",
    "%Y:%m:%d",
    "%Y%m%d",
    "%y%m%d",
    "%d%m%y",
];
/// The formats of a time of day, each of which is tried after each format of a date.
const TIMES: [&str; 9] = [
    "%H:%M:%S%.f",
    "%H:%M:%S%.f%:z",
    "%H:%M:%S%.f%z",
    "%H:%M:%S%.f %z",
    "%H:%M:%S%.f %:z",
    "%H:%M",
    "%I:%M:%S%.f %p",
    "%I:%M %p",
    "%H%M%S%.f",
];
/// The formats that are not a date followed by a time.
const WHOLE_PATTERNS: [&str; 8] = [
    "%H:%M:%S%.f %d-%b-%Y",
    "%I:%M:%S%.f %p",
    "%I:%M %p",
    "%a %b %d %H:%M:%S %Y",
    "%Y %m %d %H %M %S%.f",
    "%Y %m %d %H %M",
    "%Y %m %d %H",
    "%Y %m %d",
];

/// The date formats that have fitted every cell so far.
pub struct DateFormats {
    readers: Vec<TimeReader>,
    /// The first cell that two of the formats read differently.
    ambiguous: Option<String>,
    misfits: usize,
}

impl DateFormats {
    pub fn all() -> Self {
        let numeric =
            ["/", ".", "-"].into_iter().flat_map(|separator| NUMERIC_DATES.map(|date| date.replace('/', separator)));
        let mut patterns = Vec::from(WHOLE_PATTERNS.map(String::from));
        for date in numeric.chain(OTHER_DATES.map(String::from)) {
            patterns
                .extend([" ", "T", ", "].into_iter().flat_map(|gap| TIMES.map(|time| format!("{date}{gap}{time}"))));
            patterns.push(date);
        }
        let plain = [TimeReader::Iso, TimeReader::Clock, TimeReader::Minutes];
        Self {
            readers: plain.into_iter().chain(patterns.into_iter().map(TimeReader::Pattern)).collect(),
            ambiguous: None,
            misfits: 0,
        }
    }

    /// Rules out each format that does not fit this cell, unless none fits it. Returns true while more cells are needed
    /// to choose one.
    pub fn narrow(&mut self, cell: &str) -> bool {
        let read = Vec::from_iter(self.readers.iter().map(|reader| reader.read_text(cell).map(|parsed| parsed.time)));
        let Some(first) = read.iter().flatten().next() else {
            self.misfits += 1;
            return self.misfits < MOST_MISFITS;
        };
        if read.iter().flatten().any(|time| time != first) && self.ambiguous.is_none() {
            self.ambiguous = Some(cell.to_owned());
        }
        let mut fits = read.iter();
        self.readers.retain(|_| fits.next().is_some_and(Option::is_some));
        self.readers.len() > 1 && self.readers[0] != TimeReader::Iso
    }

    /// Returns the first format that is left. It is an error if that format and another that is left are both patterns,
    /// and read the `ambiguous` cell differently.
    pub fn choose(self) -> Result<TimeReader> {
        let rival = self.ambiguous.as_ref().and_then(|cell| {
            let read = |reader: &TimeReader| reader.read_text(cell);
            Some((cell, self.readers.iter().find(|reader| read(reader) != read(&self.readers[0]))?))
        });
        let (TimeReader::Pattern(one), Some((cell, TimeReader::Pattern(other)))) = (&self.readers[0], rival) else {
            return Ok(self.readers[0].clone());
        };
        let rival = if one.starts_with("%y") { "year" } else { "month" };
        let [one, other] = [one, other].map(|pattern| quoted(format!("time_format={pattern}")));
        Err(Error::bad_value(format!(
            "`{cell:.40}` may have its day or its {rival} first, and no row settles which; give --track {one} or --track {other}"
        )))
    }
}
