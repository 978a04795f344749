//! The names that propose a column for each role. Each list has the likeliest first, with spaces between its words.

use std::collections::HashSet;

use crate::tracks::columns::{Name, Sample, is_among};

pub const TIME: &str = "timestamp time datetime t stamp timestamps basedatetime ts utc epoch seconds secs sec elapsed \
    millis milliseconds ms micros microseconds minutes hours date day days frame frames frameid step timestep tick";
pub const FRAME: &str = "frame frames frameid framenumber frameno framenum frameindex frameidx";
/// A time with such a name counts steps, so it has no unit to doubt.
pub const STEP: &str = "step steps tick ticks iteration";
pub const DATE: &str = "date day";
/// A date that is spread over columns, from its largest part.
pub const DATE_PARTS: [&str; 6] =
    ["year yyyy yr", "month mo mon", "day dd dy", "hour hours hr hh", "minute minutes min", "second seconds sec ss"];
pub const NANOSECONDS: &str = "nsecs nsec nanosec nanoseconds";
pub const PERIOD: &str = "period periodid periodnumber half quarter inning";

pub const LATITUDE: &str = "latitude lat gpslatitude gpslat";
pub const LONGITUDE: &str = "longitude lon lng long gpslongitude gpslon";
pub const HEMISPHERE: &str = "ns ew hemisphere hemi hem ref dir";
pub const ALTITUDE: &str =
    "altitude alt elevation ele geoaltitude baroaltitude altmsl hmsl gpsaltitude gpsalt elev height z";
pub const AXES: [&str; 3] = [
    "x tx px posx xpos easting east pe",
    "y ty py posy ypos northing north pn",
    "z tz pz posz zpos altitude alt elevation up",
];
/// A column with such a name is negated, to give a height.
pub const DOWN: &str = "down pd depth";
/// These words say that an x, y or z is a position.
pub const POSITION: &str = "p pos position location loc translation";
/// These say that it is something else. A single letter may also be the name of an object in a wide table.
pub const NOT_POSITION: &str = "quat quaternion orientation rot rotation vel velocity speed acc accel acceleration gyro \
    angular mag force delta std sigma cov error err accuracy min max size scale";
pub const NOT_POSITION_LETTERS: &str = "q v a w b d";
/// A position with such a name, which stays where it is, is a point of reference and no object's.
const LANDMARK: &str = "home ref reference origin base start end";

pub const QUATERNION: &str = "q quat quaternion orientation rot rotation att attitude";
pub const HEADING: &str = "heading bearing course cog hdg azimuth truetrack trackangle gcrs track direction";
pub const YAW: &str = "yaw theta psi";
/// An angle with such a name counts only if it agrees with the way of travel.
pub const DOUBTFUL_ANGLE: &str = "theta psi direction";
pub const NOT_ANGLE: &str = "rate error accuracy vel velocity speed gimbal wind";

/// A column with such a name is the id, alone or with one of `ID_WORDS` after it.
pub const OBJECT: &str = "individuallocal track icao24 icao mmsi hex vehicle object agent individual player person pers \
    ped pedestrian entity particle animal taglocal device user taxi bus trajectory traj";
pub const ID_WORDS: &str = "id identifier";
/// These words only happen to end as an id's name does.
pub const NOT_ID: &str = "valid invalid grid centroid geoid ellipsoid hybrid android";
/// Such a name, or one that only has a word of `OBJECT`, is the id only where the motion breaks as its value changes.
pub const LABEL: &str = "track tag callsign name feature";

/// Whether a name proposes its column for the time, the position or the id.
pub fn is_known_name(name: &Name) -> bool {
    let lists = [TIME, LATITUDE, LONGITUDE, ALTITUDE, AXES[0], AXES[1], AXES[2], OBJECT, ID_WORDS];
    lists.iter().any(|list| name.has(list) || is_among(&name.joined(), list))
}

pub fn is_landmark(sample: &Sample, column: usize) -> bool {
    // It may be unset at first, and be set again once.
    sample.names[column].has(LANDMARK) && HashSet::<&str>::from_iter(sample.cells(column)).len() <= 3
}
