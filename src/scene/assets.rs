//! The interface through which the world gets the files and shapes that keys name, and through which logic saves and
//! loads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};

use super::{Font, Image, MapSheet, MaterialShader, Mesh, Model, Panorama, SoundClip, Table};
use crate::Result;
use crate::keys::{AssetKind, Geometry, Shape, Tracks};
use crate::weight::weigh_fields;

/// The world's hold on an asset. An asset counts against the memory limit while the world has a lease on it. The
/// drawing side keeps only the asset inside, so what logic may load never depends on how far the picture has got.
pub type Lease<T> = Arc<Leased<T>>;

/// The asset inside a `Lease`.
#[derive(Debug)]
pub struct Leased<T>(pub Arc<T>);

/// The source of the world's assets. Asking again for a shape or a file that is still in use returns the same asset.
pub trait Assets: Send {
    fn shape(&mut self, shape: Shape) -> Arc<Mesh>;
    fn geometry(&mut self, keys: &Geometry) -> Result<Lease<Mesh>>;
    fn font(&mut self, path: &Path) -> Result<Lease<Font>>;
    /// Finds a font for a letter that a text's own font lacks.
    fn fallback_font(&self, letter: char) -> Option<Arc<Font>>;
    fn shader(&mut self, path: &Path) -> Result<Lease<MaterialShader>>;
    fn model(&mut self, path: &Path) -> Result<Lease<Model>>;
    fn image(&mut self, path: &Path) -> Result<Lease<Image>>;
    fn panorama(&mut self, path: &Path) -> Result<Lease<Panorama>>;
    fn sound(&mut self, path: &Path) -> Result<Lease<SoundClip>>;
    fn table(&mut self, keys: &Tracks) -> Result<Lease<Table>>;
    /// Loads the layers that a table's `map` and `relief` keys name.
    fn map(&mut self, keys: &Tracks, table: &Table) -> Result<Arc<dyn MapSheet>>;
    fn ground(&mut self, size: Vec3, relief: Relief<'_>) -> Result<Arc<Ground>>;
    /// Refuses files that are about to be used together and cannot all fit, before any image is decoded.
    /// Other faults are left for whatever loads each file.
    fn check_room(&mut self, files: &[(AssetKind, PathBuf)]) -> Result<()>;
    fn write_save(&mut self, name: &str, json: &[u8]) -> Result<()>;
    /// Returns the path and the text of a save, if it exists.
    fn read_save(&self, name: &str) -> Result<Option<(PathBuf, String)>>;
    /// Makes `path` name these bytes from now on, in place of any file on the disk.
    fn add_file(&mut self, path: PathBuf, bytes: Vec<u8>);
    /// Makes `path` name this image from now on, in place of any file on the disk.
    fn add_image(&mut self, path: PathBuf, image: Image) -> Result<()>;
}

/// The source of a terrain's heights.
#[derive(Clone, Copy, Debug)]
pub enum Relief<'a> {
    Heightmap(&'a Path),
    Seed(u32),
}

/// A terrain's heights and meshes. It is centred on its node in X and Z.
#[derive(Debug)]
pub struct Ground {
    pub size: Vec3,
    /// The number of height samples along X and along Z. Each is at least two.
    pub samples: [usize; 2],
    /// The heights in metres, row by row from −Z. Each cell is split along its diagonal from (+X, −Z) to (−X, +Z).
    pub heights: Vec<f32>,
    /// The tiles that are drawn with a material or with layers. Each tile has its own culling and level of detail.
    pub plain: Vec<Arc<Mesh>>,
    /// The tiles that are drawn with neither. Their vertices are coloured by height and slope.
    pub colored: Vec<Arc<Mesh>>,
}

weigh_fields!(Ground { heap: [heights, plain, colored], inline: [size, samples] });

impl Ground {
    /// Returns the world height of the terrain under or over a point. It may be moved, scaled and turned about Y.
    pub fn world_height(&self, world_from_ground: Affine3A, point: Vec3) -> Option<f32> {
        let in_ground = world_from_ground.inverse().transform_point3(point.with_y(world_from_ground.translation.y));
        let height = self.height(in_ground.x, in_ground.z)?;
        Some(world_from_ground.transform_point3(in_ground.with_y(height)).y)
    }

    /// Returns the height of the drawn triangles at a point in the terrain's own space, or `None` outside the terrain.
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
