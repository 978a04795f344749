//! The span of time that a world's tables cover, for the timeline and the clock.

use std::time::Duration;

use crate::scene::{Calendar, Nanos};

/// The times of all the tables that a world has had.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TableTimes {
    /// The calendar converts between world time and the tables' own dates.
    pub calendar: Calendar,
    /// The world time of the latest row.
    pub end: Duration,
    /// The usual time from one row of an object to its next, in the first table that the world loaded.
    pub step: Nanos,
}
