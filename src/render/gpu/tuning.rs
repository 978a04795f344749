//! The choices in which a GPU and a software rasteriser want different things. None changes what is drawn
//! by more than rounding and texture filtering do. `docs/performance.md` has what each is worth.

use std::ffi::OsStr;

use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// Whether pipelines are built again with the moment's lights and the settings as constants.
    /// A software rasteriser runs both sides of every branch, and a GPU skips one for nothing.
    pub specializes: bool,
    /// A software rasteriser pays for each sample many times over.
    pub anisotropy: u16,
    /// Whether compressed textures stay so. A software rasteriser unpacks a block for each texel that it reads.
    pub compresses: bool,
    /// The bytes of a large upload that may wait in staging memory. A GPU would stand idle while the program waited.
    pub most_staged: usize,
    /// Whether shaders hide from the driver that a branch is uniform. Mesa 22's software Vulkan compiles a
    /// shader again at each draw otherwise, so this follows the adapter even where the rest are overridden.
    pub hides_uniform_branches: bool,
}

impl Tuning {
    pub const VARIABLE: &str = "INBETWEEN_TUNING";
    const GPU: Self = Self {
        specializes: false,
        anisotropy: 8,
        compresses: true,
        most_staged: usize::MAX,
        hides_uniform_branches: false,
    };
    const SOFTWARE: Self = Self {
        specializes: true,
        anisotropy: 1,
        compresses: false,
        most_staged: 16 << 20,
        hides_uniform_branches: true,
    };

    /// `chosen` is the value of the environment variable.
    pub fn new(is_software: bool, chosen: Option<&OsStr>) -> Result<Self> {
        let own = if is_software { Self::SOFTWARE } else { Self::GPU };
        let tuning = match chosen {
            None => own,
            Some(name) if name == "gpu" => Self::GPU,
            Some(name) if name == "software" => Self::SOFTWARE,
            Some(name) => {
                let cause = format!("`{:.40}` is not `gpu` or `software`", name.to_string_lossy());
                return Err(Error::new(ErrorKind::BadValue, cause).at(Self::VARIABLE));
            }
        };
        Ok(Self { hides_uniform_branches: own.hides_uniform_branches, ..tuning })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_adapter_chooses_unless_the_variable_does() {
        let specializes = |is_software, chosen: Option<&str>| {
            Tuning::new(is_software, chosen.map(OsStr::new)).ok().map(|tuning| tuning.specializes)
        };
        assert_eq!([specializes(true, None), specializes(false, Some("software"))], [Some(true); 2]);
        assert_eq!([specializes(false, None), specializes(true, Some("gpu"))], [Some(false); 2]);
        assert_eq!([specializes(true, Some("fast")), specializes(false, Some(""))], [None; 2]);
    }
}
