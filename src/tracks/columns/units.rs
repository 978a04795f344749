//! Recognises the words that name units of length, time and angle.

use super::name::{is_among, look_up, tokens};
use crate::keys::{TimeUnit, Unit};

const LENGTHS: [(&str, Unit); 11] = [
    ("m meter meters metre metres mtr", Unit::M),
    ("dm decimeter decimeters decimetre decimetres", Unit::Dm),
    ("cm centimeter centimeters centimetre centimetres", Unit::Cm),
    ("mm millimeter millimeters millimetre millimetres", Unit::Mm),
    ("um µm μm micron microns micrometer micrometers micrometre micrometres", Unit::Um),
    ("km kilometer kilometers kilometre kilometres", Unit::Km),
    ("ft feet foot ftmsl ftagl", Unit::Ft),
    ("in inch inches", Unit::In),
    ("yd yds yard yards", Unit::Yd),
    ("mi mile miles", Unit::Mi),
    ("nmi nautical", Unit::Nmi),
];
const TIMES: [(&str, TimeUnit); 7] = [
    ("s sec secs second seconds", TimeUnit::S),
    ("ms msec msecs millis millisec millisecond milliseconds", TimeUnit::Ms),
    ("us µs μs usec usecs micros microsec microsecond microseconds", TimeUnit::Us),
    ("ns nsec nsecs nanos nanosec nanosecond nanoseconds", TimeUnit::Ns),
    ("min mins minute minutes", TimeUnit::Min),
    ("h hr hrs hour hours", TimeUnit::H),
    ("d day days", TimeUnit::D),
];
/// The units of angle, with their sizes in degrees. `e7` is listed before `deg`, so that it wins in `deg e7`.
const ANGLES: [(&str, f64); 5] = [
    ("e7 dege7", 1e-7),
    ("cdeg centidegrees", 0.01),
    ("deg degs degree degrees ° º", 1.0),
    ("rad rads radian radians", 180.0 / std::f64::consts::PI),
    ("semicircle semicircles", 180.0 / 2_147_483_648.0),
];
/// Words in a name's brackets that are not units, or that stand for a unit with no size in metres.
const REMARKS: &str = "\
    above abs absolute agl amsl asl baro barometric calibrated center centre centroid corrected dd decimal down e east \
    easting elapsed ellipsoid ellipsoidal enu epoch epsg est estimated filtered float fused geoid geometric global gmt \
    gnss gps ground hae int level local mag magnetic mean msl n ned north northing posix pressure raw rel relative s sea \
    sim smoothed south takeoff time true unix up utc utm w west wgs wgs84 world au na none px pixel pixels percent unit units %";

/// What a column measures, which decides the units that it may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// A length, read in metres.
    Length,
    /// An angle, read in degrees.
    Angle,
    /// A time, read in nanoseconds.
    Time,
    /// A number with no unit.
    Plain,
}

impl Quantity {
    /// Returns the size of a unit of this quantity that the words name. If they name several, the first word wins for a
    /// length or a time, and the first entry of `ANGLES` for an angle.
    pub fn unit_among(self, words: &[String]) -> Option<f64> {
        match self {
            Self::Length => length_among(words).map(Unit::metres),
            Self::Time => time_among(words).map(|unit| unit.nanos() as f64),
            Self::Angle => {
                ANGLES.iter().find(|(list, _)| words.iter().any(|word| is_among(word, list))).map(|&(_, size)| size)
            }
            Self::Plain => None,
        }
    }
}

pub fn length_among(words: &[String]) -> Option<Unit> {
    // In `height in feet`, the word `in` is not inches. It counts as a unit only as the last word.
    let meant = words.iter().enumerate().filter(|&(index, word)| word != "in" || index + 1 == words.len());
    meant.map(|(_, word)| word).find_map(|word| look_up(&LENGTHS, word))
}

pub fn time_among(words: &[String]) -> Option<TimeUnit> {
    words.iter().find_map(|word| look_up(&TIMES, word))
}

pub fn is_unit(word: &str) -> bool {
    look_up(&LENGTHS, word).is_some() || look_up(&TIMES, word).is_some() || look_up(&ANGLES, word).is_some()
}

pub fn names_a_unit(text: &str) -> bool {
    tokens(text).iter().any(|word| is_unit(word))
}

/// Returns whether a word in a name's brackets may be ignored.
pub fn is_remark(word: &str) -> bool {
    is_among(word, REMARKS) || word.bytes().all(|byte| byte.is_ascii_digit())
}
