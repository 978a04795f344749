//! Loads glTF 2.0 models.
//!
//! The `gltf` crate supplies only the JSON types. Nothing in a file is trusted: every index goes through a `List`,
//! every accessor through `Reader::accessor`, and every allocation that a file can inflate through a `Budget`. Only
//! what the shown scene uses is read.

mod accessors;
mod budget;
mod buffers;
mod clips;
mod compression;
mod document;
mod geometry;
mod materials;
mod meshes;
mod nodes;
#[cfg(test)]
mod tests;
mod textures;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use self::budget::{Budget, at_most, invalid};
use self::document::Document;
use super::memory::Measured;
use crate::files::Files;
use crate::id::AssetId;
use crate::scene::{Image, Model};
use crate::weight::Weigh;
use crate::{Result, limits};

/// An image that is still to be decoded: its index in the file, the id of its empty placeholder, and its decoder.
type PendingImage = (usize, AssetId, Measured<Image>);

/// Reads everything in a model except its images' pixels. `room` is the number of bytes that the world's other assets
/// leave for it.
pub fn measure(files: &Files, path: &Path, room: usize) -> Result<Measured<Model>> {
    let bytes = files.bytes(path, limits::MODEL_BYTES)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let (model, warnings) = read(files, folder, &bytes, room).map_err(|error| error.at(path.display()))?;
    for warning in warnings {
        log::warn!("{}", invalid(warning).at(path.display()));
    }
    Ok(model)
}

/// Decodes a model's images, and puts them in place of their placeholders.
fn with_images(mut model: Model, pending: Vec<PendingImage>) -> Result<Model> {
    let mut decoded = HashMap::new();
    for (index, placeholder, image) in pending {
        decoded.insert(placeholder, Arc::new((image.decode)().map_err(|error| error.at(format!("images[{index}]")))?));
    }
    for map in model.materials.iter_mut().flat_map(|material| &mut material.maps) {
        map.image = Arc::clone(&decoded[&map.image.id]);
    }
    Ok(model)
}

/// Reads the model in a `.gltf` or `.glb` file's bytes. Also returns a warning for each thing that was left out.
fn read(files: &Files, folder: &Path, bytes: &[u8], room: usize) -> Result<(Measured<Model>, BTreeSet<String>)> {
    let memory = if room < limits::MODEL_UNPACKED_BYTES {
        Budget::new(room, "bytes, beside all that the world has loaded,")
    } else {
        Budget::new(limits::MODEL_UNPACKED_BYTES, "bytes once unpacked")
    };
    memory.spend(bytes.len())?;
    let (json, binary_chunk) = document::chunks(bytes)?;
    let document = Document::parse(json, &memory)?;
    let reader = Reader {
        document: &document,
        files,
        folder,
        binary_chunk,
        buffers: vec![OnceCell::new(); document.buffers.len()],
        unpacked_views: vec![OnceCell::new(); document.views.len()],
        memory,
        animation_memory: Budget::new(limits::MODEL_ANIMATION_BYTES, "bytes of morph targets and keyframes"),
        tangent_work: Budget::new(limits::MODEL_TANGENT_PAIRS, "pairs of adjoining triangles to make tangents for"),
        images: RefCell::default(),
        warnings: RefCell::default(),
    };
    for name in &document.ignored_extensions {
        reader.warn(format!("the optional extension {name:.80} is not supported, and is ignored"));
    }
    let (mut model, node_indices) = reader.scene()?;
    model.clips = reader.clips(&model, &node_indices)?;
    let images = reader.images.take();
    let bytes = model.heap_bytes() + images.iter().map(|(_, _, image)| image.bytes).sum::<usize>();
    Ok((Measured { bytes, decode: Box::new(move || with_images(model, images)) }, reader.warnings.take()))
}

/// The state of reading one file. Each submodule adds the methods for its part of the format.
struct Reader<'a> {
    document: &'a Document,
    files: &'a Files,
    folder: &'a Path,
    binary_chunk: Option<&'a [u8]>,
    /// The bytes of each buffer, once fetched.
    buffers: Vec<OnceCell<Vec<u8>>>,
    /// The bytes of each compressed buffer view, once decompressed.
    unpacked_views: Vec<OnceCell<Vec<u8>>>,
    memory: Budget,
    animation_memory: Budget,
    tangent_work: Budget,
    images: RefCell<Vec<PendingImage>>,
    warnings: RefCell<BTreeSet<String>>,
}

impl Reader<'_> {
    fn warn(&self, warning: impl Into<String>) {
        self.warnings.borrow_mut().insert(warning.into());
    }
}
