//! Which column is which: as the keys say, or else as the names and the first rows suggest.

use csv::StringRecord;

use super::header::{Name, is_among};
use super::sample::Sample;
use super::source::{Header, Source};
use super::times::{Candidates, TimeReader, counts_frames, stated_rate};
use crate::scene::keys::{Patch, Tracks, Unit};
use crate::{Error, Result};

// Each list has the likeliest first.
const TIME: &str = "timestamp time datetime t stamp timestamps basedatetime ts utc epoch seconds secs sec elapsed date frame frames frameid step tick";
const LATITUDE: &str = "latitude lat";
const LONGITUDE: &str = "longitude lon lng long";
const ALTITUDE: &str = "altitude alt elevation ele geoaltitude baroaltitude altmsl height z";
const HEADING: &str = "heading bearing course cog hdg azimuth truetrack trackangle track";
const AXES: [&str; 3] =
    ["x tx px posx xpos easting east", "y ty py posy ypos northing north", "z tz pz posz zpos altitude alt elevation"];
const ID: &str = "id trackid icao24 icao mmsi hex vehicle object agent individual track player person pers ped pedestrian entity particle animal tag device user taxi bus callsign name";
/// Words that make an x, y or z something other than a position.
const NOT_POSITION: &str = "q quat quaternion orientation rot rotation v vel velocity speed a acc accel acceleration w gyro angular b d delta std error min max";

pub enum ColorBy {
    None,
    Id,
    Speed,
    Column(usize),
}

/// How to read every row. Columns count from 0.
pub struct Plan {
    pub header: Header,
    pub id: Option<usize>,
    /// A column of dates, where `time` has only the time of day.
    pub date: Option<usize>,
    pub time: usize,
    pub times: TimeReader,
    /// East and north, or x and y; and up.
    pub across: [usize; 2],
    pub up: Option<usize>,
    pub is_geodetic: bool,
    /// Metres in a unit of each.
    pub units: [f64; 3],
    pub rotation: Option<[usize; 4]>,
    /// With the degrees in its unit.
    pub heading: Option<(usize, f64)>,
    pub color: ColorBy,
    pub label: Option<usize>,
    /// As flags.
    pub guesses: Vec<String>,
}

pub fn plan(source: &Source<'_>, keys: &Tracks) -> Result<Plan> {
    let mut sample = Sample::of(source)?;
    let in_file = |error: Error| error.at(source.path.display());
    let given = [
        &keys.id,
        &keys.time,
        &keys.x,
        &keys.y,
        &keys.z,
        &keys.latitude,
        &keys.longitude,
        &keys.altitude,
        &keys.heading,
    ];
    sample.taken = given.into_iter().filter_map(|column| sample.find(column.get()?).ok()).collect();
    let (time, date) = sample.time(keys).map_err(in_file)?;
    let times = sample.times(source, keys, time, date)?;
    sample.rest(keys, time, date, times).map_err(in_file)
}

pub fn time_cell<'a>(cells: &'a StringRecord, time: usize, date: Option<usize>, joined: &'a mut String) -> &'a str {
    let cell = |column| cells.get(column).unwrap_or_default().trim();
    let Some(date) = date else { return cell(time) };
    *joined = format!("{} {}", cell(date), cell(time));
    joined
}

impl Sample {
    fn time(&mut self, keys: &Tracks) -> Result<(usize, Option<usize>)> {
        let time = self.settle("time", &keys.time, |sample| {
            let is_date = |&column: &usize| {
                sample
                    .cells(column)
                    .next()
                    .is_some_and(|cell| cell.contains(':') && cell.starts_with(|c: char| c.is_ascii_digit()))
            };
            // Whole numbers in a file with no header could as well be frames or ids.
            let is_seconds = |&column: &usize| {
                sample.header.names.is_empty()
                    && (sample.has_fractions(column) || sample.numbers(column).all(|time| time > 1e9))
                    && sample.is_numeric(column)
            };
            let frames = sample.free().find(|&column| counts_frames(&sample.names[column]));
            let varies = |column| {
                sample.rows.len() == 1 || sample.cells(column).any(|cell| Some(cell) != sample.cells(column).next())
            };
            let named = sample.named(TIME, varies).or_else(|| sample.named(TIME, |_| true));
            frames
                .filter(|_| keys.rate.get().is_some())
                .or(named)
                .or(frames)
                .or_else(|| sample.free().find(is_date))
                .or_else(|| sample.free().take(2).find(is_seconds).filter(|&column| column + 3 <= sample.names.len()))
        })?;
        let time = time.ok_or_else(|| self.missing("the time", "--track time=COLUMN"))?;
        let is_of_day = self.cells(time).next().is_some_and(|cell| TimeReader::TimeOfDay.read(cell).is_some());
        let date = self.named("date day", |column| {
            is_of_day && !self.is_numeric(column) && keys.time_format.get().is_none_or(|pattern| pattern.contains("%d"))
        });
        self.taken.extend(date);
        Ok((time, date))
    }

    fn times(&mut self, source: &Source<'_>, keys: &Tracks, time: usize, date: Option<usize>) -> Result<TimeReader> {
        let in_file = |error: Error| error.at(source.path.display());
        if let Some(pattern) = keys.time_format.get() {
            return Ok(TimeReader::Pattern(pattern.clone()));
        }
        let name = self.names[time].clone();
        if let Some(largest) = self.numbers(time).take(1000).filter(|number| number.is_finite()).reduce(f64::max) {
            let stated = stated_rate(&self.header.preamble).filter(|_| {
                keys.rate.is_keep() && (counts_frames(&name) || (name.words.is_empty() && !self.has_fractions(time)))
            });
            if let Some(rate) = stated {
                self.note("rate", &rate.to_string());
            }
            return TimeReader::for_numbers(&name, largest, keys.rate.get().copied().or(stated)).map_err(in_file);
        }
        let (mut candidates, mut joined) = (Candidates::new(), String::new());
        let mut narrow = |cells: &StringRecord| candidates.narrow(time_cell(cells, time, date, &mut joined));
        if self.rows.iter().all(&mut narrow) && !self.is_whole {
            source.read(&mut |record| Ok(narrow(record.cells)))?;
        }
        let reader = candidates.choose().map_err(in_file)?;
        if let TimeReader::Pattern(pattern) = &reader {
            self.note("time_format", pattern);
        }
        Ok(reader)
    }

    fn axis(&self, axis: usize) -> Option<usize> {
        self.named(AXES[axis], |column| !self.names[column].has(NOT_POSITION)).or_else(|| {
            let listed = format!("position{0} pos{0} location{0} xyz{0}", axis + 1);
            self.free().find(|&column| is_among(&self.names[column].joined(), &listed))
        })
    }

    /// Small numbers that lie close together far from zero are a place on Earth, and not a robot in a corner.
    fn are_degrees(&self, columns: [usize; 2]) -> bool {
        let [x, y] = columns.map(|column| {
            self.numbers(column).fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
        });
        let fits = x[0] >= -180.0 && x[1] <= 180.0 && y[0] >= -90.0 && y[1] <= 90.0;
        let (extent, distance) = ((x[1] - x[0]).max(y[1] - y[0]), x[0].hypot(y[0]));
        let is_fine = self.numbers(columns[0]).any(|value| ((value * 1e3).round() - value * 1e3).abs() > 1e-6);
        let has_no_unit = columns.iter().all(|&column| self.names[column].unit.is_empty());
        fits && (self.names[columns[0]].is_in_degrees()
            || (has_no_unit && is_fine && extent < 2.0 && distance > (15.0 * extent).max(5.0)))
    }

    /// The two columns across, and whether they are degrees.
    fn across(&mut self, keys: &Tracks) -> Result<([usize; 2], bool)> {
        let is_planar = keys.x.get().or(keys.y.get()).is_some();
        let degrees = [LONGITUDE, LATITUDE].map(|list| self.named(list, |column| self.is_numeric(column)));
        let mut unnamed = self.free().filter(|&column| {
            self.header.names.is_empty()
                && self.is_numeric(column)
                && (self.has_fractions(column) || column + 2 >= self.names.len())
        });
        let axes = [0, 1].map(|axis| self.axis(axis).or_else(|| unnamed.next()));
        drop(unnamed);
        let named_degrees = keys.latitude.get().or(keys.longitude.get()).is_some()
            || (!is_planar && degrees.iter().all(Option::is_some));
        let seem_degrees = !is_planar
            && keys.unit.is_keep()
            && axes[0].zip(axes[1]).is_some_and(|columns| self.are_degrees(columns.into()));
        if seem_degrees && !named_degrees && self.header.names.is_empty() {
            return Err(self.missing("the latitude", "--track latitude=COLUMN --track longitude=COLUMN, or x and y"));
        }
        let found = if named_degrees || seem_degrees {
            let guess = if named_degrees { degrees } else { axes };
            self.settle("longitude", &keys.longitude, |_| guess[0])?.zip(self.settle(
                "latitude",
                &keys.latitude,
                |_| guess[1],
            )?)
        } else {
            self.settle("x", &keys.x, |_| axes[0])?.zip(self.settle("y", &keys.y, |_| axes[1])?)
        };
        let missing = || self.missing("the position", "--track x=COLUMN --track y=COLUMN, or latitude and longitude");
        Ok((found.ok_or_else(missing)?.into(), named_degrees || seem_degrees))
    }

    fn rotation(&mut self, keys: &Tracks) -> Result<Option<[usize; 4]>> {
        match keys.rotation.get().map(Vec::as_slice) {
            Some([none]) if none.is("none") => return Ok(None),
            Some([x, y, z, w]) => return Ok(Some([self.find(x)?, self.find(y)?, self.find(z)?, self.find(w)?])),
            Some(_) => return Err(Error::bad_value("it needs four columns, in the order x, y, z, w")),
            None => {}
        }
        let part = |axis: &str| {
            let is_part = |name: &Name| {
                name.joined() == format!("q{axis}")
                    || (name.has(axis) && name.has("q quat quaternion orientation rot rotation"))
            };
            self.free().find(|&column| keys.heading.is_keep() && is_part(&self.names[column]))
        };
        let [Some(x), Some(y), Some(z), Some(w)] = ["x", "y", "z", "w"].map(part) else { return Ok(None) };
        self.note("rotation", &[x, y, z, w].map(|column| self.spelt(column)).join(","));
        self.taken.extend([x, y, z, w]);
        Ok(Some([x, y, z, w]))
    }

    fn id(&mut self, keys: &Tracks, when: &[usize], across: [usize; 2]) -> Result<Option<usize>> {
        // Rows that are there twice say nothing of which object they are of.
        let rows = || self.distinct(&[when, &across].concat());
        let (rows, times) = if keys.id.is_keep() { (rows(), self.distinct(when)) } else { (0, 0) };
        let is_crowd = times * 10 < rows * 9;
        let id = self.settle("id", &keys.id, |sample| {
            let may_be =
                |column: usize| !sample.has_fractions(column) && (sample.distinct(&[column]) < rows || rows == 1);
            let parts = |column: usize| {
                may_be(column) && (!is_crowd || sample.distinct(&[when, &[column]].concat()) * 10 >= rows * 9)
            };
            let ends_in_id =
                || sample.free().find(|&column| sample.names[column].joined().ends_with("id") && parts(column));
            let by_content = || {
                sample
                    .free()
                    .filter(|&column| is_crowd && parts(column))
                    .min_by_key(|&column| sample.distinct(&[column]))
            };
            let by_word = || sample.named(&ID["id ".len()..], parts);
            sample
                .free()
                .find(|&column| sample.names[column].joined() == "id" && parts(column))
                .or_else(by_word)
                .or_else(ends_in_id)
                .or_else(by_content)
                .or_else(|| sample.named(ID, may_be))
        })?;
        match id {
            None if keys.id.is_keep() && times * 2 <= rows => {
                return Err(self.missing("the id, though many rows share a time", "--track id=COLUMN, or id=none"));
            }
            None if keys.id.is_keep() => self.note("id", "none"),
            _ => {}
        }
        Ok(id)
    }

    fn unit(&mut self, key: &str, given: &Patch<Unit>, column: Option<usize>) -> Option<f64> {
        let stated = column.and_then(|column| self.names[column].length_unit()).filter(|_| given.is_keep());
        if let Some(unit) = stated.filter(|&unit| unit != Unit::M) {
            self.note(key, &format!("{unit:?}").to_lowercase());
        }
        given.get().copied().or(stated).map(Unit::metres)
    }

    fn rest(mut self, keys: &Tracks, time: usize, date: Option<usize>, times: TimeReader) -> Result<Plan> {
        let rotation = self.rotation(keys).map_err(|error| error.in_key("rotation"))?;
        let (across, is_geodetic) = self.across(keys)?;
        let (key, given) = if keys.z.is_keep() && is_geodetic {
            ("altitude", &keys.altitude)
        } else {
            ("z", if keys.z.is_keep() { &keys.altitude } else { &keys.z })
        };
        let up = self.settle(key, given, |sample| match is_geodetic {
            true => {
                sample.named(ALTITUDE, |column| sample.is_numeric(column) && !sample.names[column].has(NOT_POSITION))
            }
            false if sample.header.names.is_empty() => {
                sample.free().find(|&column| column == across[1] + 1 && sample.has_fractions(column))
            }
            false => sample.axis(2),
        })?;
        let heading = self.settle("heading", &keys.heading, |sample| {
            let is_angle = |column: usize| {
                sample.is_numeric(column)
                    && (!sample.names[column].has("track") || (is_geodetic && sample.has_fractions(column)))
            };
            sample.named(HEADING, |column| {
                rotation.is_none() && is_angle(column) && !sample.names[column].has("rate error accuracy")
            })
        })?;
        let id = self.id(keys, &Vec::from_iter([time].into_iter().chain(date)), across)?;
        let unit = self.unit("unit", &keys.unit, Some(across[0]).filter(|_| !is_geodetic)).unwrap_or(1.0);
        let other_unit = keys.unit.get().copied().or(self.names[across[1]].length_unit()).map_or(unit, Unit::metres);
        let up_unit = self
            .unit("altitude_unit", &keys.altitude_unit, up.filter(|_| is_geodetic || keys.unit.is_keep()))
            .unwrap_or(unit);
        let color = match keys.color_by.get().map(|column| (column, self.find(column))) {
            None => ColorBy::Id,
            Some((column, _)) if column.is("none") => ColorBy::None,
            Some((_, Ok(column))) if Some(column) == id => ColorBy::Id,
            Some((_, Ok(column))) => ColorBy::Column(column),
            Some((column, _)) if column.is("speed") => ColorBy::Speed,
            Some((column, _)) if column.is("id") => ColorBy::Id,
            Some((_, Err(error))) => return Err(error.in_key("color_by")),
        };
        let label = match keys.label_by.get() {
            Some(column) if column.is("id") && self.find(column).is_err() => id,
            _ => self.settle("label_by", &keys.label_by, |_| None)?,
        };
        let heading =
            heading.map(|column| (column, if self.names[column].is_in_radians() { 1.0_f64.to_degrees() } else { 1.0 }));
        let (Self { header, guesses, .. }, units) = (self, [unit, other_unit, up_unit]);
        Ok(Plan {
            header,
            id,
            date,
            time,
            times,
            across,
            up,
            is_geodetic,
            units,
            rotation,
            heading,
            color,
            label,
            guesses,
        })
    }
}
