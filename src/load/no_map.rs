//! Stands in for `map` in a program that is built without maps.

use std::sync::Arc;

use super::memory::MemoryBudget;
use crate::files::Files;
use crate::keys::{MapSource, Tracks};
use crate::scene::{MapSheet, Table};
use crate::tracks::Heights;
use crate::{Error, Result};

pub fn load(_: &Files, _: &Tracks, _: &Table, _: &mut MemoryBudget) -> Result<Arc<dyn MapSheet>> {
    Err(refusal())
}

pub fn heights_under(_: &Files, _: &MapSource, _: &Table) -> Result<Box<dyn Heights>> {
    Err(refusal())
}

fn refusal() -> Error {
    Error::bad_value("this program was built without maps; turn on inbetween's `maps` feature")
}
