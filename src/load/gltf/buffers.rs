//! Fetches the bytes of buffers, buffer views and URIs, each when it is first needed.

use std::cell::OnceCell;
use std::path::{Component, Path};

use gltf::json::{self, Index};
use percent_encoding::percent_decode_str;

use super::compression::Meshopt;
use super::document::size;
use super::{Reader, invalid};
use crate::{Result, limits};

impl Reader<'_> {
    /// Returns the bytes of a buffer view, decompressed if it uses meshopt.
    pub(super) fn view(&self, index: Index<json::buffer::View>) -> Result<&[u8]> {
        self.document.views.with(index, |view| {
            let cell = &self.unpacked_views[index.value()];
            if let Some(unpacked) = cell.get() {
                return Ok(unpacked.as_slice());
            }
            match Meshopt::of(view)? {
                Some(packing) => get_or_try_init(cell, || self.unpack_meshopt(&packing)),
                None => self.buffer_range(view.buffer, view.byte_offset.map_or(0, size), size(view.byte_length)),
            }
        })
    }

    /// Returns a range of a buffer's bytes.
    pub(super) fn buffer_range(&self, index: Index<json::Buffer>, offset: usize, length: usize) -> Result<&[u8]> {
        let buffer = self.document.buffers.with(index, |buffer| match (&buffer.uri, self.binary_chunk) {
            (Some(uri), _) => get_or_try_init(&self.buffers[index.value()], || self.fetch(uri)),
            (None, Some(chunk)) if index.value() == 0 => Ok(chunk),
            (None, _) => Err(invalid("it has no `uri`, and is not a GLB file's binary chunk")),
        })?;
        buffer.get(offset..offset.saturating_add(length)).ok_or_else(|| {
            invalid(format!("{length} bytes from {offset} run past the {} of buffers[{index}]", buffer.len()))
        })
    }

    /// Returns the contents of a data URI, or of a file named relative to the model.
    pub(super) fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        let refused = || invalid(format!("`{uri:.80}` is neither a relative path nor a data URI"));
        let bytes = match uri.split_once(':').filter(|(scheme, _)| !scheme.contains('/')) {
            Some((scheme, data)) if scheme.eq_ignore_ascii_case("data") => decode_data(data)?,
            Some(_) => return Err(refused()),
            None => {
                // Exporters on Windows write backslashes.
                let path = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
                if matches!(
                    Path::new(&path).components().next(),
                    None | Some(Component::RootDir | Component::Prefix(_))
                ) {
                    return Err(refused());
                }
                let limit = limits::MODEL_BYTES.min(self.memory.left() as u64);
                self.files.bytes(&self.folder.join(path), limit)?.into_owned()
            }
        };
        self.memory.spend(bytes.len())?;
        Ok(bytes)
    }
}

/// Decodes the part of a URI that follows `data:`, by RFC 2397.
fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let (media_type, data) = uri.split_once(',').ok_or_else(|| invalid("the data URI has no comma"))?;
    let data = std::borrow::Cow::from(percent_decode_str(data));
    if !media_type.ends_with(";base64") {
        return Ok(data.into_owned());
    }
    base64_simd::forgiving_decode_to_vec(&data).map_err(|_| invalid("the data URI is not base64"))
}

fn get_or_try_init(cell: &OnceCell<Vec<u8>>, fill: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
    if let Some(bytes) = cell.get() {
        return Ok(bytes);
    }
    let bytes = fill()?;
    Ok(cell.get_or_init(|| bytes))
}
