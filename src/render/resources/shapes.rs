//! The points of lines, the curves of glyphs and the kinds of particles, in a store of their own.

use std::any::Any;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use super::store::{Store, Words};
use crate::Result;
use crate::render::gpu::Context;
use crate::scene::{Glyph, ParticleKind, Polyline};

/// Words that may come in before it is worth looking for unused ones.
const FEWEST_TO_SWEEP: usize = 1 << 16;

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
    /// By where each is in memory, which the weak reference keeps from being used again.
    stored: HashMap<usize, (Weak<dyn Any + Send + Sync>, Range<u32>)>,
    /// What the last sweep kept, less what has come in since.
    words_until_sweep: usize,
}

impl Shapes {
    pub fn new(device: &wgpu::Device) -> Self {
        let store = Store::new(device, "lines, glyphs and particles");
        Self { store, stored: HashMap::new(), words_until_sweep: FEWEST_TO_SWEEP }
    }

    pub fn address<T: Stored>(&self, source: &Arc<T>) -> Option<u32> {
        self.stored.get(&Arc::as_ptr(source).addr()).map(|(_, addresses)| addresses.start)
    }

    /// Gives its address.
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

    fn sweep(&mut self) {
        let unused = self.stored.extract_if(|_, (source, _)| source.strong_count() == 0);
        let mut unused: Vec<_> = unused.map(|(_, (_, addresses))| addresses).collect();
        // In order, neighbours merge as they come.
        unused.sort_unstable_by_key(|addresses| addresses.start);
        unused.into_iter().for_each(|addresses| self.store.remove(addresses));
        let kept: usize = self.stored.values().map(|(_, addresses)| addresses.len()).sum();
        self.words_until_sweep = (kept / 2).max(FEWEST_TO_SWEEP);
    }
}
