//! Counts a model against its limits, and builds the error for a malformed one.

use std::cell::Cell;
use std::fmt::Display;

use crate::{Error, ErrorKind, Result};

/// The unspent part of a limit that applies to a whole model.
pub struct Budget {
    left: Cell<usize>,
    limit: usize,
    unit: &'static str,
}

impl Budget {
    pub fn new(limit: usize, unit: &'static str) -> Self {
        Self { left: Cell::new(limit), limit, unit }
    }

    pub fn left(&self) -> usize {
        self.left.get()
    }

    /// Takes an amount from the budget, or returns an error if too little is left.
    pub fn spend(&self, amount: usize) -> Result<()> {
        let over = || Error::new(ErrorKind::Limit, format!("a model may have {} {} at most", self.limit, self.unit));
        self.left.set(self.left.get().checked_sub(amount).ok_or_else(over)?);
        Ok(())
    }

    /// Spends the bytes of `count` values.
    pub fn spend_on<T>(&self, count: usize) -> Result<()> {
        self.spend(count.saturating_mul(size_of::<T>()))
    }
}

/// Returns the error for a malformed model.
pub fn invalid(cause: impl Display) -> Error {
    Error::new(ErrorKind::File, cause)
}

pub fn at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        return Err(Error::new(ErrorKind::Limit, format!("there are {count} {what}, and the limit is {limit}")));
    }
    Ok(())
}
