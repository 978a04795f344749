//! glTF 2.0 models.

use std::path::Path;

use super::Files;
use crate::scene::Model;
use crate::{Error, ErrorKind, Result};

pub fn load(_: &Files, path: &Path) -> Result<Model> {
    Err(Error::new(ErrorKind::File, "this build cannot read glTF").at(path.display()))
}
