//! Loads each asset once, however many nodes use it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use glam::Vec3;

use super::{Files, gltf, images, shapes, terrain};
use crate::scene::keys::Shape;
use crate::scene::{Assets, Ground, Image, Mesh, Model, Panorama, Relief};
use crate::{Result, limits};

#[derive(Default)]
pub struct Library {
    files: Files,
    shapes: HashMap<Shape, Arc<Mesh>>,
    models: HashMap<PathBuf, Arc<Model>>,
    images: HashMap<PathBuf, Arc<Image>>,
    panoramas: HashMap<PathBuf, Arc<Panorama>>,
    /// Logic can ask for endless sizes and seeds, so these last only while they are in use.
    grounds: HashMap<GroundKey, Weak<Ground>>,
}

#[derive(PartialEq, Eq, Hash)]
enum GroundKey {
    Heightmap([u32; 3], PathBuf),
    Seed([u32; 3], u32),
}

impl Library {
    pub fn new(files: Files) -> Self {
        Self { files, ..Self::default() }
    }
}

impl Assets for Library {
    fn shape(&mut self, shape: Shape) -> Arc<Mesh> {
        self.shapes.entry(shape).or_insert_with(|| Arc::new(shapes::mesh(shape))).clone()
    }

    fn model(&mut self, path: &Path) -> Result<Arc<Model>> {
        cached(&mut self.models, path, || gltf::load(&self.files, path))
    }

    fn image(&mut self, path: &Path) -> Result<Arc<Image>> {
        cached(&mut self.images, path, || decode(&self.files, path, images::texture))
    }

    fn panorama(&mut self, path: &Path) -> Result<Arc<Panorama>> {
        cached(&mut self.panoramas, path, || decode(&self.files, path, images::panorama))
    }

    fn ground(&mut self, size: Vec3, relief: Relief<'_>) -> Result<Arc<Ground>> {
        let size_bits = size.to_array().map(f32::to_bits);
        let key = match relief {
            Relief::Heightmap(path) => GroundKey::Heightmap(size_bits, path.to_owned()),
            Relief::Seed(seed) => GroundKey::Seed(size_bits, seed),
        };
        if let Some(ground) = self.grounds.get(&key).and_then(Weak::upgrade) {
            return Ok(ground);
        }
        let ground = Arc::new(match relief {
            Relief::Heightmap(path) => terrain::from_heightmap(size, decode(&self.files, path, images::decode)?),
            Relief::Seed(seed) => terrain::from_seed(size, seed),
        });
        self.grounds.retain(|_, ground| ground.strong_count() > 0);
        self.grounds.insert(key, Arc::downgrade(&ground));
        Ok(ground)
    }
}

fn cached<T>(cache: &mut HashMap<PathBuf, Arc<T>>, path: &Path, load: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    if let Some(asset) = cache.get(path) {
        return Ok(asset.clone());
    }
    let asset = Arc::new(load()?);
    cache.insert(path.to_owned(), asset.clone());
    Ok(asset)
}

fn decode<T>(files: &Files, path: &Path, decoder: fn(&[u8]) -> Result<T>) -> Result<T> {
    decoder(&files.bytes(path, limits::IMAGE_BYTES)?).map_err(|error| error.at(path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_loaded_once() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("dot.png");
        image::RgbaImage::new(1, 1).save(&path).unwrap();
        let mut library = Library::new(Files::disk());
        let first = library.image(&path).unwrap();
        std::fs::remove_file(&path).unwrap();
        assert!(Arc::ptr_eq(&first, &library.image(&path).unwrap()));
    }

    #[test]
    fn ground_is_shared_while_used_and_then_forgotten() {
        let mut library = Library::default();
        let kept = library.ground(Vec3::ONE, Relief::Seed(0)).unwrap();
        for seed in 1..4 {
            library.ground(Vec3::ONE, Relief::Seed(seed)).unwrap();
        }
        assert!(Arc::ptr_eq(&kept, &library.ground(Vec3::ONE, Relief::Seed(0)).unwrap()));
        assert_eq!(library.grounds.len(), 2);
    }
}
