//! Uploads the points of lines, the curves of glyphs and the kinds of particles, into a store of their own.

use std::any::Any;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use super::store::{Store, Words};
use crate::Result;
use crate::render::gpu::Context;
use crate::scene::{Glyph, ParticleKind, Polyline};

/// The fewest words that are uploaded between two searches for unused ones.
const FEWEST_TO_SWEEP: usize = 1 << 16;

/// A value that can be written to the store, in the layout that its shader reads.
pub trait Stored: Any + Send + Sync {
    fn write(&self, words: &mut Words);
}

impl Stored for Polyline {
    fn write(&self, words: &mut Words) {
        words.push(&self.points);
    }
}

impl Stored for Glyph {
    fn write(&self, words: &mut Words) {
        words.push(&self.curves);
    }
}

impl Stored for ParticleKind {
    fn write(&self, words: &mut Words) {
        words.push(&[self.gravity]);
        words.push(&[self.life as f32, self.speed, self.spread.cos()]);
        words.push(&[self.sizes.len() as u32, self.colors.len() as u32]);
        words.push(&self.sizes);
        words.push(&self.colors.iter().map(|color| color.0).collect::<Vec<_>>());
    }
}

pub struct Shapes {
    pub store: Store,
    /// The addresses of each value, by the value's address in memory. The weak reference keeps that address from being
    /// reused.
    stored: HashMap<usize, (Weak<dyn Any + Send + Sync>, Range<u32>)>,
    /// How many more words may be uploaded before the next sweep.
    words_until_sweep: usize,
}

impl Shapes {
    pub fn new(device: &wgpu::Device) -> Self {
        let store = Store::new(device, "lines, glyphs and particles");
        Self { store, stored: HashMap::new(), words_until_sweep: FEWEST_TO_SWEEP }
    }

    /// Returns a value's address in the store, if it has been uploaded.
    pub fn address<T: Stored>(&self, source: &Arc<T>) -> Option<u32> {
        self.stored.get(&Arc::as_ptr(source).addr()).map(|(_, addresses)| addresses.start)
    }

    /// Uploads a value if it is new, and returns its address in the store.
    pub fn upload<T: Stored>(&mut self, cx: &mut Context, source: &Arc<T>) -> Result<u32> {
        if let Some(address) = self.address(source) {
            return Ok(address);
        }
        let mut words = Words::default();
        source.write(&mut words);
        self.words_until_sweep = self.words_until_sweep.saturating_sub(words.end() as usize + 1);
        if self.words_until_sweep == 0 {
            self.sweep();
        }
        let addresses = self.store.insert(cx, &words)?;
        self.stored.insert(Arc::as_ptr(source).addr(), (Arc::<T>::downgrade(source), addresses.clone()));
        Ok(addresses.start)
    }

    /// Frees the values that the CPU has dropped.
    fn sweep(&mut self) {
        let unused = self.stored.extract_if(|_, (source, _)| source.strong_count() == 0);
        let mut unused: Vec<_> = unused.map(|(_, (_, addresses))| addresses).collect();
        // When ranges are freed in order, each merges with the last, which keeps the free list short.
        unused.sort_unstable_by_key(|addresses| addresses.start);
        for addresses in unused {
            self.store.remove(addresses);
        }
        let kept: usize = self.stored.values().map(|(_, addresses)| addresses.len()).sum();
        self.words_until_sweep = (kept / 2).max(FEWEST_TO_SWEEP);
    }
}
