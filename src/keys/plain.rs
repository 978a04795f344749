//! Numbers, strings, vectors and lists as the values of keys.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use glam::{DVec3, Vec2, Vec3};

use super::{Form, Value};
use crate::{Error, ErrorKind, Result, limits};

pub fn check_range<T: PartialOrd + fmt::Debug>(value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    // `Debug` gives a huge number an exponent, where `Display` would write out all its digits.
    let [value, low, high] =
        [&value, range.start(), range.end()].map(|number| format!("{number:?}").trim_end_matches(".0").to_owned());
    Err(Error::bad_value(format!("{value} is outside {low} to {high}")))
}

impl Value for bool {
    fn form() -> Form {
        Form::Flag
    }
}

impl Value for u32 {
    fn form() -> Form {
        Form::Count
    }
}

impl Value for PathBuf {
    fn form() -> Form {
        Form::Text
    }

    fn has_path(&self) -> bool {
        true
    }

    fn visit_paths(&mut self, visit: &mut dyn FnMut(&mut PathBuf)) {
        visit(self);
    }
}

impl Value for String {
    fn form() -> Form {
        Form::Text
    }

    fn check(&self) -> Result<()> {
        if self.len() > limits::NAME_BYTES {
            return Err(Error::new(ErrorKind::Limit, format!("a name may have {} bytes at most", limits::NAME_BYTES)));
        }
        Ok(())
    }
}

impl Value for f32 {
    fn form() -> Form {
        Form::Number
    }

    fn check(&self) -> Result<()> {
        match self.abs() {
            size if size <= limits::MAGNITUDE => Ok(()),
            size if size.is_finite() => Err(Error::bad_value(format!("{self:e} is beyond ±{:e}", limits::MAGNITUDE))),
            _ => Err(Error::bad_value(format!("{self} is not a finite number"))),
        }
    }
}

impl Value for f64 {
    fn form() -> Form {
        Form::Number
    }

    fn check(&self) -> Result<()> {
        (*self as f32).check()
    }
}

impl Value for Vec3 {
    fn form() -> Form {
        Form::numbers(3)
    }

    fn check(&self) -> Result<()> {
        self.to_array().iter().try_for_each(f32::check)
    }
}

impl Value for DVec3 {
    fn form() -> Form {
        Form::numbers(3)
    }

    fn check(&self) -> Result<()> {
        self.as_vec3().check()
    }
}

impl Value for Vec2 {
    fn form() -> Form {
        Form::numbers(2)
    }

    fn check(&self) -> Result<()> {
        self.extend(0.0).check()
    }
}

impl<T: Value> Value for Vec<T> {
    fn form() -> Form {
        T::form().list()
    }

    fn check(&self) -> Result<()> {
        self.iter().enumerate().try_for_each(|(index, item)| item.check().map_err(|error| error.in_key(index)))
    }
}

/// Key sets under the user's own names, such as a scene's materials.
impl<T: Value> Value for BTreeMap<String, T> {
    fn form() -> Form {
        Form::Named(Box::new(T::form()))
    }

    fn check(&self) -> Result<()> {
        self.iter().try_for_each(|(name, keys)| keys.check().map_err(|error| error.in_key(name)))
    }

    fn merge(&mut self, later: &Self) {
        for (name, keys) in later {
            self.entry(name.clone()).and_modify(|earlier| earlier.merge(keys)).or_insert_with(|| keys.clone());
        }
    }

    fn has_path(&self) -> bool {
        self.values().any(T::has_path)
    }

    fn visit_paths(&mut self, visit: &mut dyn FnMut(&mut PathBuf)) {
        self.values_mut().for_each(|keys| keys.visit_paths(visit));
    }
}
