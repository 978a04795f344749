//! The choices in which a GPU and a software rasteriser differ. None of them changes a picture by more than rounding
//! and texture filtering do. `docs/performance.md` gives what each is worth.

use std::ffi::OsStr;

use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// Whether each pipeline is also built with the numbers of lights and the settings as constants. A software
    /// rasteriser runs both sides of every branch, whereas a GPU skips one side at no cost.
    pub specializes: bool,
    /// The most anisotropy of texture filtering. Each extra texture sample is slow on a software rasteriser.
    pub anisotropy: u16,
    /// Whether compressed textures stay compressed. A software rasteriser unpacks a block for each texel that it reads.
    pub compresses: bool,
    /// The most bytes of a large upload that may wait in staging memory. A GPU has no limit, because it would stand
    /// idle while the program waited for the memory.
    pub most_staged: usize,
    /// Whether culling gathers its visibility bits in workgroup memory, and writes each word once. A GPU's invocations
    /// would otherwise queue for that word, whereas a software rasteriser runs them in turn anyway.
    pub gathers_atomics: bool,
    /// Whether shaders hide from the driver that a branch is uniform. Otherwise Mesa 22's software Vulkan compiles a
    /// shader again at each draw. This field follows the adapter even if `VARIABLE` overrides the others.
    pub hides_uniform_branches: bool,
}

impl Tuning {
    pub const VARIABLE: &str = "INBETWEEN_TUNING";
    const GPU: Self = Self {
        specializes: false,
        anisotropy: 8,
        compresses: true,
        most_staged: usize::MAX,
        gathers_atomics: true,
        hides_uniform_branches: false,
    };
    const SOFTWARE: Self = Self {
        specializes: true,
        anisotropy: 1,
        compresses: false,
        most_staged: 16 << 20,
        gathers_atomics: false,
        hides_uniform_branches: true,
    };

    /// Returns the tuning for an adapter, unless `chosen`, the value of the environment variable, names another.
    pub fn new(is_software: bool, chosen: Option<&OsStr>) -> Result<Self> {
        let of_adapter = if is_software { Self::SOFTWARE } else { Self::GPU };
        let tuning = match chosen {
            None => of_adapter,
            Some(name) if name == "gpu" => Self::GPU,
            Some(name) if name == "software" => Self::SOFTWARE,
            Some(name) => {
                let cause = format!("`{:.40}` is not `gpu` or `software`", name.to_string_lossy());
                return Err(Error::new(ErrorKind::BadValue, cause).at(Self::VARIABLE));
            }
        };
        Ok(Self { hides_uniform_branches: of_adapter.hides_uniform_branches, ..tuning })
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
