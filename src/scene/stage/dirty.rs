//! What has changed on the stage since the renderer last looked.

use std::ops::Range;

/// Indices, each listed once however many ticks touch it.
#[derive(Debug, Default)]
pub struct DirtySet {
    listed: Vec<u64>,
    indices: Vec<u32>,
}

impl DirtySet {
    pub fn insert(&mut self, index: u32) {
        let (word, bit) = (index as usize / 64, 1 << (index % 64));
        if word >= self.listed.len() {
            self.listed.resize(word + 1, 0);
        }
        if self.listed[word] & bit == 0 {
            self.listed[word] |= bit;
            self.indices.push(index);
        }
    }

    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// From the lowest index to just past the highest.
    pub fn span(&self) -> Range<usize> {
        let (low, high) = (self.indices.iter().copied().min(), self.indices.iter().copied().max());
        low.zip(high).map_or(0..0, |(low, high)| low as usize..high as usize + 1)
    }

    pub fn clear(&mut self) {
        self.indices.drain(..).for_each(|index| self.listed[index as usize / 64] = 0);
    }
}

#[derive(Debug, Default)]
pub struct Dirty {
    /// Slots.
    pub movements: DirtySet,
    /// Slots, those of despawned nodes too.
    pub nodes: DirtySet,
    pub surfaces: DirtySet,
    pub lights: bool,
}

impl Dirty {
    pub fn clear(&mut self) {
        self.movements.clear();
        self.nodes.clear();
        self.surfaces.clear();
        self.lights = false;
    }
}
