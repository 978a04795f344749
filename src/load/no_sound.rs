//! Stands in for `sound` in a program that is built without it.

use crate::scene::SoundClip;
use crate::{Error, Result};

pub fn read(_: Vec<u8>) -> Result<SoundClip> {
    Err(Error::bad_value("this program was built without sound; turn on inbetween's `sound` feature"))
}
