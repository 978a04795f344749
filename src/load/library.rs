//! Loads each asset once, however many nodes use it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use glam::Vec3;

use super::memory::{ByteSize, MemoryBudget};
use super::{Files, gltf, images, shapes, terrain};
use crate::scene::keys::Shape;
use crate::scene::{Assets, Ground, Image, Mesh, Model, Panorama, Relief};
use crate::{Result, limits};

pub struct Library {
    files: Files,
    memory: MemoryBudget,
    /// Images that nothing uses are kept up to this many bytes, so that swapping between a few reads no file.
    idle_bytes: usize,
    shapes: HashMap<Shape, Arc<Mesh>>,
    models: HashMap<PathBuf, Arc<Model>>,
    images: HashMap<PathBuf, Arc<Image>>,
    /// Those that logic made, which cannot be read again.
    added_images: HashMap<PathBuf, Arc<Image>>,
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
        Self {
            files,
            memory: MemoryBudget::new(limits::ASSET_BYTES),
            idle_bytes: 128 << 20,
            shapes: HashMap::new(),
            models: HashMap::new(),
            images: HashMap::new(),
            added_images: HashMap::new(),
            panoramas: HashMap::new(),
            grounds: HashMap::new(),
        }
    }

    fn cached<T: ByteSize>(
        &mut self,
        cache: fn(&mut Self) -> &mut HashMap<PathBuf, Arc<T>>,
        path: &Path,
        load: impl FnOnce(&Files, usize) -> Result<T>,
    ) -> Result<Arc<T>> {
        if let Some(asset) = cache(self).get(path) {
            return Ok(asset.clone());
        }
        forget_idle(&mut self.images, self.idle_bytes);
        forget_idle(&mut self.panoramas, self.idle_bytes);
        let asset = load(&self.files, self.memory.room())?;
        let asset = self.memory.admit(asset).map_err(|error| error.at(path.display()))?;
        cache(self).insert(path.to_owned(), asset.clone());
        Ok(asset)
    }
}

impl Assets for Library {
    fn shape(&mut self, shape: Shape) -> Arc<Mesh> {
        self.shapes.entry(shape).or_insert_with(|| Arc::new(shapes::mesh(shape))).clone()
    }

    fn model(&mut self, path: &Path) -> Result<Arc<Model>> {
        self.cached(|library| &mut library.models, path, |files, room| gltf::load(files, path, room))
    }

    fn image(&mut self, path: &Path) -> Result<Arc<Image>> {
        if let Some(image) = self.added_images.get(path) {
            return Ok(Arc::clone(image));
        }
        self.cached(|library| &mut library.images, path, |files, _| decode(files, path, images::texture))
    }

    fn panorama(&mut self, path: &Path) -> Result<Arc<Panorama>> {
        self.cached(|library| &mut library.panoramas, path, |files, _| decode(files, path, images::panorama))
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
        let ground = self.memory.admit(match relief {
            Relief::Heightmap(path) => terrain::from_heightmap(size, decode(&self.files, path, images::decode)?),
            Relief::Seed(seed) => terrain::from_seed(size, seed),
        })?;
        self.grounds.retain(|_, ground| ground.strong_count() > 0);
        self.grounds.insert(key, Arc::downgrade(&ground));
        Ok(ground)
    }

    fn add_file(&mut self, path: PathBuf, bytes: Vec<u8>) {
        self.models.remove(&path);
        self.images.remove(&path);
        self.added_images.remove(&path);
        self.panoramas.remove(&path);
        self.grounds.retain(|key, _| !matches!(key, GroundKey::Heightmap(_, source) if *source == path));
        self.files.add(&path, bytes);
    }

    fn add_image(&mut self, path: PathBuf, image: Image) -> Result<()> {
        let image = self.memory.admit(image).map_err(|error| error.at(path.display()))?;
        self.added_images.insert(path, image);
        Ok(())
    }
}

fn forget_idle<T: ByteSize>(cache: &mut HashMap<PathBuf, Arc<T>>, most_bytes: usize) {
    let is_idle = |asset: &Arc<T>| Arc::strong_count(asset) == 1;
    if cache.values().filter(|asset| is_idle(asset)).map(|asset| asset.bytes()).sum::<usize>() > most_bytes {
        cache.retain(|_, asset| !is_idle(asset));
    }
}

fn decode<T>(files: &Files, path: &Path, decoder: fn(&[u8]) -> Result<T>) -> Result<T> {
    decoder(&files.bytes(path, limits::IMAGE_BYTES)?).map_err(|error| error.at(path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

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
    fn idle_images_make_way_and_used_ones_count_against_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a.png", "b.png", "c.png"].map(|name| folder.path().join(name));
        paths.iter().for_each(|path| image::RgbaImage::new(5, 5).save(path).unwrap());
        // Room for two images of 100 bytes, and none for idle ones.
        let mut library = Library { memory: MemoryBudget::new(250), idle_bytes: 0, ..Library::new(Files::disk()) };
        let [first, second] = [0, 1].map(|index| library.image(&paths[index]).unwrap());
        let refusal = library.image(&paths[2]).unwrap_err();
        assert!(refusal.kind() == ErrorKind::Limit && refusal.to_string().contains("c.png"), "{refusal}");
        drop(second);
        library.image(&paths[2]).unwrap();
        assert!(Arc::ptr_eq(&first, &library.image(&paths[0]).unwrap()));
    }

    #[test]
    fn ground_is_shared_while_used_and_then_forgotten() {
        let mut library = Library::new(Files::disk());
        let kept = library.ground(Vec3::ONE, Relief::Seed(0)).unwrap();
        for seed in 1..4 {
            library.ground(Vec3::ONE, Relief::Seed(seed)).unwrap();
        }
        assert!(Arc::ptr_eq(&kept, &library.ground(Vec3::ONE, Relief::Seed(0)).unwrap()));
        assert_eq!(library.grounds.len(), 2);
    }
}
