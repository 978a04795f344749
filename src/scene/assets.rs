//! What the world asks for when a key names a file or a shape, and when logic saves or loads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{Font, Image, MaterialShader, Mesh, Model, Panorama, Table};
use crate::Result;
use crate::keys::{Geometry, Shape, Tracks};
use crate::weight::weigh_fields;

/// An asset counts against the limit on memory while the world has a lease on it. Drawing keeps only the
/// asset inside, so what logic may load never depends on how far the picture has got.
pub type Lease<T> = Arc<Leased<T>>;

#[derive(Debug)]
pub struct Leased<T>(pub Arc<T>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssetKind {
    Model,
    Image,
}

/// Asking twice for one shape or file gives the same asset.
pub trait Assets: Send {
    fn shape(&mut self, shape: Shape) -> Arc<Mesh>;
    fn geometry(&mut self, keys: &Geometry) -> Result<Lease<Mesh>>;
    fn font(&mut self, path: &Path) -> Result<Lease<Font>>;
    /// A font for a letter that a text's own font lacks.
    fn fallback_font(&self, letter: char) -> Option<Arc<Font>>;
    fn shader(&mut self, path: &Path) -> Result<Lease<MaterialShader>>;
    fn model(&mut self, path: &Path) -> Result<Lease<Model>>;
    fn image(&mut self, path: &Path) -> Result<Lease<Image>>;
    fn panorama(&mut self, path: &Path) -> Result<Lease<Panorama>>;
    fn table(&mut self, keys: &Tracks) -> Result<Lease<Table>>;
    fn ground(&mut self, size: Vec3, relief: Relief<'_>) -> Result<Arc<Ground>>;
    /// Refuses files that are about to be used together and cannot all fit, before any image is decoded.
    /// Other faults are left for whatever loads each file.
    fn check_room(&mut self, files: &[(AssetKind, PathBuf)]) -> Result<()>;
    fn write_save(&mut self, name: &str, json: &[u8]) -> Result<()>;
    /// The file's path and its text, if there is one.
    fn read_save(&self, name: &str) -> Result<Option<(PathBuf, String)>>;
    /// From now on `path` names these bytes, and no file on the disk.
    fn add_file(&mut self, path: PathBuf, bytes: Vec<u8>);
    fn add_image(&mut self, path: PathBuf, image: Image) -> Result<()>;
}

/// Where a terrain's heights come from.
#[derive(Clone, Copy, Debug)]
pub enum Relief<'a> {
    Heightmap(&'a Path),
    Seed(u32),
}

/// A terrain, centred in X and Z.
#[derive(Debug)]
pub struct Ground {
    pub size: Vec3,
    /// Samples along X and along Z, at least two each.
    pub samples: [usize; 2],
    /// Metres, row by row from −Z. A cell splits along its diagonal from (+X, −Z) to (−X, +Z).
    pub heights: Vec<f32>,
    /// For drawing with a material. It is in tiles, so that each is culled and has its level of detail apart.
    pub plain: Vec<Arc<Mesh>>,
    /// The same triangles, coloured by height and slope.
    pub colored: Vec<Arc<Mesh>>,
}

weigh_fields!(Ground { heap: [heights, plain, colored], inline: [size, samples] });

impl Ground {
    /// The height of the drawn triangles over a point in the terrain's own space.
    pub fn height(&self, x: f32, z: f32) -> Option<f32> {
        let across = Vec2::new(x / self.size.x, z / self.size.z) + 0.5;
        if !(across.cmpge(Vec2::ZERO) & across.cmple(Vec2::ONE)).all() {
            return None;
        }
        let cells = Vec2::from(self.samples.map(|samples| (samples - 1) as f32));
        let cell = (across * cells).floor().min(cells - 1.0);
        let [u, v] = (across * cells - cell).to_array();
        let at = |right: usize, down: usize| {
            self.heights[(cell.y as usize + down) * self.samples[0] + cell.x as usize + right]
        };
        Some(if u + v <= 1.0 {
            at(0, 0) * (1.0 - u - v) + at(1, 0) * u + at(0, 1) * v
        } else {
            at(1, 1) * (u + v - 1.0) + at(1, 0) * (1.0 - v) + at(0, 1) * (1.0 - u)
        })
    }
}
