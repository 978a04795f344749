//! A buffer of words for data that is uploaded once and read by address, such as keyframes, morphs and glyphs.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::Pod;
use range_alloc::RangeAllocator;

use crate::Result;
use crate::render::constants::STORAGE_LIMIT;
use crate::render::gpu::{Context, RowBuffer};

/// Data for the store, which is laid out before its address is known.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Words(Vec<u32>);

impl Words {
    /// Appends values, and returns the offset at which they start.
    pub fn push<T: Pod>(&mut self, values: &[T]) -> u32 {
        let offset = self.end();
        self.0.extend_from_slice(bytemuck::cast_slice(values));
        offset
    }

    pub fn end(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn set(&mut self, offset: u32, word: u32) {
        self.0[offset as usize] = word;
    }
}

/// A storage buffer with an allocator. An address is the index of a 32-bit word.
pub struct Store {
    words: RowBuffer<u32>,
    allocator: RangeAllocator<u32>,
    interned: HashMap<Words, u32>,
}

impl Store {
    pub fn new(device: &wgpu::Device, label: &'static str) -> Self {
        let allocator = RangeAllocator::new(0..(STORAGE_LIMIT / size_of::<u32>()) as u32);
        Self { words: RowBuffer::new(device, label), allocator, interned: HashMap::new() }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.words.buffer
    }

    /// Uploads the words, and returns their addresses.
    pub fn insert(&mut self, cx: &mut Context, words: &Words) -> Result<Range<u32>> {
        if words.0.is_empty() {
            return Ok(0..0);
        }
        let addresses = self.allocator.allocate_range(words.end()).map_err(|_| self.words.out_of_room())?;
        self.words.write(cx, addresses.start as usize, &words.0)?;
        Ok(addresses)
    }

    pub fn remove(&mut self, addresses: Range<u32>) {
        if !addresses.is_empty() {
            self.allocator.free_range(addresses);
        }
    }

    /// Returns the address of a few words that are never freed. Equal words are stored only once.
    pub fn intern(&mut self, cx: &mut Context, words: Words) -> Result<u32> {
        if let Some(&address) = self.interned.get(&words) {
            return Ok(address);
        }
        let address = self.insert(cx, &words)?.start;
        self.interned.insert(words, address);
        Ok(address)
    }
}
