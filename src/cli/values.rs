//! Reads the values of flags.

use std::fmt::Debug;
use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::DVec3;

use crate::keys::{Choice, check_range};
use crate::limits::{MAGNITUDE, TEXTURE_SIDE};
use crate::{Error, Result};

/// Makes a parser for a number within a range.
pub fn within<T: FromStr + Copy + PartialOrd + Debug>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T> + Clone {
    move |text| {
        let number = text.trim().parse().map_err(|_| Error::bad_value("expected a number"))?;
        check_range(number, range.clone()).map(|()| number)
    }
}

/// Makes a parser for the words of a choice.
pub fn one_of<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::WORDS)
        .try_map(|word| T::find(&word).ok_or_else(|| Error::unknown("choice", &word, T::WORDS.iter().copied())))
}

/// Parses `X,Y,Z`.
pub fn point(text: &str) -> Result<DVec3> {
    let coordinate = within(-f64::from(MAGNITUDE)..=f64::from(MAGNITUDE));
    match text.split(',').collect::<Vec<_>>()[..] {
        [x, y, z] => Ok(DVec3::new(coordinate(x)?, coordinate(y)?, coordinate(z)?)),
        _ => Err(Error::bad_value("expected three numbers, such as -3,2,1")),
    }
}

/// Parses `A..B`, of which either end may be left out.
pub fn frame_range(text: &str) -> Result<Range<u64>> {
    let number = |text: &str, absent: u32| if text.is_empty() { Some(absent) } else { text.parse().ok() };
    let ends = text.trim().split_once("..").and_then(|(start, end)| number(start, 0).zip(number(end, u32::MAX)));
    match ends {
        None => Err(Error::bad_value("expected the first frame and the one after the last, such as 100..200")),
        Some((start, end)) if start < end => Ok(start.into()..end.into()),
        Some(_) => Err(Error::bad_value("it has no frames; the second number is the one after the last")),
    }
}

/// Parses `WxH`.
pub fn size(text: &str) -> Result<[u32; 2]> {
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    let size: [u32; 2] =
        sides.ok_or_else(|| Error::bad_value("expected pixels across and down, such as 640x360"))?.into();
    size.iter().try_for_each(|&side| check_range(side, 1..=TEXTURE_SIDE)).map(|()| size)
}
