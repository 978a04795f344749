//! Loads each asset once, however many nodes use it.

mod tables;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use glam::Vec3;

pub use self::tables::SharedTables;
use self::tables::Tables;
use super::cache::Cache;
use super::memory::{Measured, MemoryBudget};
use super::{SaveMode, Saves, fallback_fonts, geometry, gltf, images, shader, shapes, sound, terrain};
use crate::files::{Files, has_extension, normalized};
use crate::keys::{AssetKind, Geometry, Shape, Tracks};
use crate::scene::{
    Assets, Font, Ground, Image, Lease, Leased, MapSheet, MaterialShader, Mesh, Model, Panorama, Relief, SoundClip,
    Table,
};
use crate::terminal::printable;
use crate::weight::Weigh;
use crate::{ErrorKind, Result, limits};

/// The fewest bytes that an asset adds to `admitted_bytes`, so that many tiny assets also cause a sweep.
const SMALLEST_BYTES: usize = 4096;

/// A function that reads an asset's header. Its last argument is the number of bytes that are free.
type Measure<T> = fn(&Files, &Path, usize) -> Result<Measured<T>>;

/// Loads and caches a world's assets, within a limit on their memory. This is the world's implementation of `Assets`.
pub struct Library {
    files: Files,
    pub saves: Saves,
    memory: MemoryBudget,
    /// The bytes of unused assets that each cache may keep, so that swapping between a few assets reads no file.
    idle_bytes: usize,
    /// The bytes loaded since the last sweep for unused assets. A sweep visits every asset, so it runs only once this
    /// is large.
    admitted_bytes: usize,
    /// The result of `Files::identity` for each path that has been asked for since the last sweep.
    identities: HashMap<PathBuf, PathBuf>,
    shapes: HashMap<Shape, Arc<Mesh>>,
    models: Cache<Model>,
    images: Cache<Image>,
    /// The images that logic supplied. They cannot be read again, so a sweep keeps them even when they are unused.
    added_images: HashMap<PathBuf, Lease<Image>>,
    panoramas: Cache<Panorama>,
    fonts: Cache<Font>,
    sounds: Cache<SoundClip>,
    shaders: Cache<MaterialShader>,
    /// The meshes of `geometry` keys, by a hash of their positions, so that nodes with the same lists share a mesh and
    /// a draw.
    geometries: HashMap<u64, (Geometry, Weak<Leased<Mesh>>)>,
    hasher: RandomState,
    tables: Tables,
    /// The terrains in use. Logic can ask for endless sizes and seeds, so unused ones are not kept.
    grounds: HashMap<GroundKey, Weak<Ground>>,
}

/// What identifies a terrain: its size as the bits of three floats, and the source of its heights.
#[derive(PartialEq, Eq, Hash)]
enum GroundKey {
    Heightmap([u32; 3], PathBuf),
    Seed([u32; 3], u32),
}

impl Library {
    pub fn new(files: Files) -> Self {
        Self {
            saves: Saves::new("saves".into(), SaveMode::OnDisk, files.guard.clone()),
            files,
            memory: MemoryBudget::new(limits::ASSET_BYTES),
            idle_bytes: 128 << 20,
            admitted_bytes: 0,
            identities: HashMap::new(),
            shapes: HashMap::new(),
            models: Cache::new(),
            images: Cache::new(),
            added_images: HashMap::new(),
            panoramas: Cache::new(),
            fonts: Cache::new(),
            sounds: Cache::new(),
            shaders: Cache::new(),
            geometries: HashMap::new(),
            hasher: RandomState::new(),
            tables: Tables::default(),
            grounds: HashMap::new(),
        }
    }

    /// Takes tables from those that other runs have read, and adds to them.
    pub fn share_tables(&mut self, shared: SharedTables) {
        self.tables.shared = shared;
    }

    fn identity(&mut self, path: &Path) -> PathBuf {
        self.identities.entry(path.to_owned()).or_insert_with(|| self.files.identity(path)).clone()
    }

    /// Returns an asset from its cache, loading it first if need be.
    fn cached<T: Weigh + Send + Sync + 'static>(
        &mut self,
        cache: fn(&mut Self) -> &mut Cache<T>,
        path: &Path,
        measure: Measure<T>,
    ) -> Result<Lease<T>> {
        let identity = self.identity(path);
        if let Some(lease) = cache(self).loaded.get(&identity) {
            return Ok(Arc::clone(lease));
        }
        let room = self.memory.room();
        let mut measured = match cache(self).measured.remove(&identity) {
            Some(measured) => Ok(measured),
            None => measure(&self.files, path, room),
        };
        // An asset that did not fit is tried again if dropping the unused ones frees any memory.
        let is_too_large = measured.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit);
        if is_too_large && self.forget_idle(0) > room {
            measured = measure(&self.files, path, self.memory.room());
        }
        let Measured { bytes, decode } = measured?;
        let asset = self.make_room(bytes).and_then(|()| decode()).map_err(|error| error.at(path.display()))?;
        let lease = self.memory.admit(Leased(Arc::new(asset)), bytes);
        cache(self).loaded.insert(identity, Arc::clone(&lease));
        Ok(lease)
    }

    /// Ensures that this many bytes are free, by dropping unused assets if need be.
    fn make_room(&mut self, bytes: usize) -> Result<()> {
        self.admitted_bytes += bytes.max(SMALLEST_BYTES);
        if self.admitted_bytes > self.idle_bytes / 2 {
            self.forget_idle(self.idle_bytes);
        }
        if bytes > self.memory.room() && bytes > self.forget_idle(0) {
            return Err(self.memory.refusal());
        }
        Ok(())
    }

    /// Drops the unused models, images, panoramas, fonts and sounds, from each cache that holds more than `most_bytes` of them.
    /// With `most_bytes` of zero, an unused table goes too. Shaders are kept. Returns the bytes that are then free.
    fn forget_idle(&mut self, most_bytes: usize) -> usize {
        self.models.forget_idle(most_bytes);
        self.images.forget_idle(most_bytes);
        self.panoramas.forget_idle(most_bytes);
        self.fonts.forget_idle(most_bytes);
        self.sounds.forget_idle(most_bytes);
        if most_bytes == 0 {
            self.tables.forget_idle();
        }
        self.geometries.retain(|_, (_, mesh)| mesh.strong_count() > 0);
        self.grounds.retain(|_, ground| ground.strong_count() > 0);
        self.identities.clear();
        self.memory.sweep();
        self.admitted_bytes = 0;
        self.memory.room()
    }

    /// Measures a file before it is used. Returns the bytes that it will take, or 0 if it cannot be read.
    fn measure_ahead<T: Weigh>(
        &mut self,
        cache: fn(&mut Self) -> &mut Cache<T>,
        path: &Path,
        measure: Measure<T>,
    ) -> usize {
        let identity = self.identity(path);
        if let Some(bytes) = cache(self).bytes_of(&identity) {
            return bytes;
        }
        let Ok(measured) = measure(&self.files, path, self.memory.limit) else { return 0 };
        cache(self).measured.entry(identity).or_insert(measured).bytes
    }
}

impl Assets for Library {
    fn shape(&mut self, shape: Shape) -> Arc<Mesh> {
        self.shapes.entry(shape).or_insert_with(|| Arc::new(shapes::mesh(shape))).clone()
    }

    fn geometry(&mut self, keys: &Geometry) -> Result<Lease<Mesh>> {
        let positions = keys.positions.get().map(|positions| bytemuck::cast_slice::<_, u8>(&positions.values));
        let hash = self.hasher.hash_one(positions);
        let same = self.geometries.get(&hash).filter(|(known, _)| known == keys);
        if let Some(lease) = same.and_then(|(_, mesh)| mesh.upgrade()) {
            return Ok(lease);
        }
        let mesh = geometry::mesh(keys)?;
        // The size counts twice, because the key's lists are kept beside the mesh.
        let bytes = 2 * mesh.heap_bytes();
        self.make_room(bytes)?;
        let lease = self.memory.admit(Leased(Arc::new(mesh)), bytes);
        self.geometries.insert(hash, (keys.clone(), Arc::downgrade(&lease)));
        Ok(lease)
    }

    fn font(&mut self, path: &Path) -> Result<Lease<Font>> {
        self.cached(|library| &mut library.fonts, path, read_font)
    }

    fn fallback_font(&self, letter: char) -> Option<Arc<Font>> {
        fallback_fonts::find(letter)
    }

    fn shader(&mut self, path: &Path) -> Result<Lease<MaterialShader>> {
        let identity = self.identity(path);
        let is_new = !self.shaders.loaded.contains_key(&identity);
        limits::check(self.shaders.loaded.len() + usize::from(is_new), limits::SHADERS, "shaders")?;
        self.cached(|library| &mut library.shaders, path, read_shader)
    }

    fn model(&mut self, path: &Path) -> Result<Lease<Model>> {
        self.cached(|library| &mut library.models, path, gltf::measure)
    }

    fn image(&mut self, path: &Path) -> Result<Lease<Image>> {
        match self.added_images.get(&normalized(path)) {
            Some(image) => Ok(Arc::clone(image)),
            None => self.cached(|library| &mut library.images, path, measure_texture),
        }
    }

    fn panorama(&mut self, path: &Path) -> Result<Lease<Panorama>> {
        self.cached(
            |library| &mut library.panoramas,
            path,
            |files, path, _| read(files, path, images::measure_panorama),
        )
    }

    fn sound(&mut self, path: &Path) -> Result<Lease<SoundClip>> {
        self.cached(|library| &mut library.sounds, path, read_sound)
    }

    fn check_room(&mut self, files: &[(AssetKind, PathBuf)]) -> Result<()> {
        self.models.measured.clear();
        self.images.measured.clear();
        let mut room = self.memory.limit;
        let mut seen = HashSet::new();
        for (kind, path) in files {
            let bytes = match kind {
                _ if !seen.insert(self.identity(path)) || self.added_images.contains_key(&normalized(path)) => 0,
                AssetKind::Model => self.measure_ahead(|library| &mut library.models, path, gltf::measure),
                AssetKind::Image => self.measure_ahead(|library| &mut library.images, path, measure_texture),
            };
            room = room.checked_sub(bytes).ok_or_else(|| self.memory.refusal().at(path.display()))?;
        }
        Ok(())
    }

    fn table(&mut self, keys: &Tracks) -> Result<Lease<Table>> {
        self.load_table(keys)
    }

    fn map(&mut self, keys: &Tracks, table: &Table) -> Result<Arc<dyn MapSheet>> {
        self.load_map(keys, table)
    }

    fn ground(&mut self, size: Vec3, relief: Relief<'_>) -> Result<Arc<Ground>> {
        let size_bits = size.to_array().map(f32::to_bits);
        let key = match relief {
            Relief::Heightmap(path) => GroundKey::Heightmap(size_bits, self.identity(path)),
            Relief::Seed(seed) => GroundKey::Seed(size_bits, seed),
        };
        if let Some(ground) = self.grounds.get(&key).and_then(Weak::upgrade) {
            return Ok(ground);
        }
        let ground = match relief {
            Relief::Heightmap(path) => {
                let is_raw = has_extension(path, "r16") || has_extension(path, "raw");
                let reader = if is_raw { images::raw_heightmap } else { images::heightmap };
                terrain::from_heightmap(size, read(&self.files, path, reader)?)
            }
            Relief::Seed(seed) => terrain::from_seed(size, seed),
        };
        let bytes = ground.heap_bytes();
        self.make_room(bytes)?;
        let ground = self.memory.admit(ground, bytes);
        self.grounds.insert(key, Arc::downgrade(&ground));
        Ok(ground)
    }

    fn write_save(&mut self, name: &str, json: &[u8]) -> Result<()> {
        self.saves.write(name, json)
    }

    fn read_save(&self, name: &str) -> Result<Option<(PathBuf, String)>> {
        self.saves.read(name)
    }

    fn add_file(&mut self, path: PathBuf, bytes: Vec<u8>) {
        self.files.add(&path, bytes);
        // The file's identity is now its normalised path, so the cached identities are stale.
        self.identities.clear();
        let path = normalized(&path);
        self.tables.forget_file(&path);
        self.models.loaded.remove(&path);
        self.images.loaded.remove(&path);
        self.added_images.remove(&path);
        self.panoramas.loaded.remove(&path);
        self.fonts.loaded.remove(&path);
        self.sounds.loaded.remove(&path);
        self.shaders.loaded.remove(&path);
        self.grounds.retain(|key, _| !matches!(key, GroundKey::Heightmap(_, source) if *source == path));
    }

    fn add_image(&mut self, path: PathBuf, image: Image) -> Result<()> {
        let bytes = image.heap_bytes();
        self.make_room(bytes).map_err(|error| error.at(path.display()))?;
        self.added_images.insert(normalized(&path), self.memory.admit(Leased(Arc::new(image)), bytes));
        Ok(())
    }
}

fn measure_texture(files: &Files, path: &Path, _room: usize) -> Result<Measured<Image>> {
    let (measured, warning) = read(files, path, images::measure_texture)?;
    if let Some(warning) = warning {
        log::warn!("{}: {warning}", printable(path.display()));
    }
    Ok(measured)
}

fn read_font(files: &Files, path: &Path, _room: usize) -> Result<Measured<Font>> {
    let font = Font::new(files.bytes(path, limits::FONT_BYTES)?.into_owned(), 0);
    font.map(Measured::whole).map_err(|error| error.at(path.display()))
}

fn read_sound(files: &Files, path: &Path, _room: usize) -> Result<Measured<SoundClip>> {
    let clip = sound::read(files.bytes(path, limits::SOUND_BYTES)?.into_owned());
    clip.map(Measured::whole).map_err(|error| error.at(path.display()))
}

fn read_shader(files: &Files, path: &Path, _room: usize) -> Result<Measured<MaterialShader>> {
    shader::compile(path, &files.text(path, limits::SHADER_BYTES)?).map(Measured::whole)
}

/// Reads an image file with `reader`, and adds the path to any error.
fn read<T>(files: &Files, path: &Path, reader: fn(Vec<u8>) -> Result<T>) -> Result<T> {
    reader(files.bytes(path, limits::IMAGE_BYTES)?.into_owned()).map_err(|error| error.at(path.display()))
}
