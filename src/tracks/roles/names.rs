//! The names that suggest a column for each role. Each list is separated by spaces, with the likeliest name first.

use std::collections::HashSet;

use crate::tracks::columns::{Name, Sample, is_among};

pub const TIME: &str = "timestamp time datetime t stamp timestamps basedatetime ts utc epoch seconds secs sec elapsed \
    millis milliseconds ms micros microseconds minutes hours date day days frame frames frameid step timestep tick";
pub const FRAME: &str = "frame frames frameid framenumber frameno framenum frameindex frameidx";
/// Names of a time that counts steps, and so has no unit to doubt.
pub const STEP: &str = "step steps tick ticks iteration";
pub const DATE: &str = "date day";
/// The names of the parts of a date that is spread over columns, from the year down.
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
/// Names of a column that is negated to give a height.
pub const DOWN: &str = "down pd depth";
/// Words that show that an x, y or z is a position.
pub const POSITION: &str = "p pos position location loc translation";
/// Words that show that an x, y or z is not a position.
pub const NOT_POSITION: &str = "quat quaternion orientation rot rotation vel velocity speed acc accel acceleration gyro \
    angular mag force delta std sigma cov error err accuracy min max size scale";
/// Letters that show that an x, y or z is not a position, as in `v_x`. They are not in `NOT_POSITION`, since a letter
/// may also name an object in a wide table.
pub const NOT_POSITION_LETTERS: &str = "q v a w b d";
/// Words in the name of a point of reference. Such a position belongs to no object, provided that it stays still.
const LANDMARK: &str = "home ref reference origin base start end";

pub const QUATERNION: &str = "q quat quaternion orientation rot rotation att attitude";
pub const HEADING: &str = "heading bearing course cog hdg azimuth truetrack trackangle gcrs track direction";
pub const YAW: &str = "yaw theta psi";
/// Names of an angle that is used only if it agrees with the direction of travel.
pub const DOUBTFUL_ANGLE: &str = "theta psi direction";
pub const NOT_ANGLE: &str = "rate error accuracy vel velocity speed gimbal wind";

/// Names of an id column, alone or with one of `ID_WORDS` after them.
pub const OBJECT: &str = "individuallocal track icao24 icao mmsi hex vehicle object agent individual player person pers \
    ped pedestrian entity particle animal taglocal device user taxi bus trajectory traj";
pub const ID_WORDS: &str = "id identifier";
/// Words that only happen to end in `id`.
pub const NOT_ID: &str = "valid invalid grid centroid geoid ellipsoid hybrid android";
/// Names of a column that may be an id or only a label. It is taken as the id if splitting by it improves the motion,
/// or if the motion breaks where its value changes. A name that only contains a word of `OBJECT` is treated alike.
pub const LABEL: &str = "track tag callsign name feature";

/// Returns whether a name suggests the time, the position or the id.
pub fn is_known_name(name: &Name) -> bool {
    let lists = [TIME, LATITUDE, LONGITUDE, ALTITUDE, AXES[0], AXES[1], AXES[2], OBJECT, ID_WORDS];
    lists.iter().any(|list| name.has(list) || is_among(&name.joined(), list))
}

/// Returns whether a column is a coordinate of a fixed point of reference.
pub fn is_landmark(sample: &Sample, column: usize) -> bool {
    // A point of reference may be unset at first and be reset once, so it may have three values.
    sample.names[column].has(LANDMARK) && HashSet::<&str>::from_iter(sample.cells(column)).len() <= 3
}
