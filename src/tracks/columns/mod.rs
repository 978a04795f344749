//! Turns cells into typed columns. A column's type, unit and decimal mark are decided once, from a sample of its rows.

mod dates;
mod digits;
mod lookup;
mod name;
mod numbers;
mod sample;
mod times;
mod units;
mod zones;

pub use dates::DateFormats;
pub use digits::is_number;
pub use name::{Name, is_among};
pub use numbers::{NumberColumn, Unreadable, hemisphere_sign, is_missing};
pub use sample::Sample;
pub use times::{ParsedTime, TimeColumn, TimeReader};
pub use units::{Quantity, names_a_unit};
pub use zones::zone_named;
