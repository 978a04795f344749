//! Stands in for scripts in a build without the `script` feature, and refuses them.

use std::marker::PhantomData;
use std::path::Path;
use std::rc::Rc;

use super::Input;
use crate::files::Files;
use crate::world::World;
use crate::{Error, ErrorKind, Result};

/// A script that cannot exist. Like a real one it is not `Send`, so that turning the feature on breaks no program.
pub struct Script(PhantomData<Rc<()>>, std::convert::Infallible);

impl Script {
    pub fn new(_: &Files, path: &Path, _: u64) -> Result<Self> {
        let cause = "this program was built without scripts; turn on inbetween's `script` feature";
        Err(Error::new(ErrorKind::Logic, cause).at(path.display()))
    }

    pub(super) fn mute(&self) {
        match self.1 {}
    }

    pub(super) fn has(&self, _: &str) -> bool {
        match self.1 {}
    }

    pub(super) fn init(&mut self, _: &mut World, _: &Input) -> Result<()> {
        match self.1 {}
    }

    pub(super) fn respond(&mut self, _: &mut World, _: &Input) -> Result<()> {
        match self.1 {}
    }

    pub(super) fn tick(&mut self, _: &mut World, _: &Input) -> Result<()> {
        match self.1 {}
    }
}
