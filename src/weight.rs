//! Measures the memory that a value keeps alive, which is called its weight.
//!
//! `weigh_fields!` must name every field of a type, and a field that it lists as `inline` must own no memory. So a new
//! field does not compile until it is listed.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::mem::needs_drop;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec2, Vec3, Vec4};
use half::f16;
use rustc_hash::{FxHashMap, FxHashSet};

/// The two reference counts that an `Arc` keeps beside its value.
const ARC_BYTES: usize = 2 * size_of::<usize>();

/// A value whose heap memory can be measured.
pub trait Weigh {
    /// Adds all the memory that the value points to. The value's own size is counted by whatever holds it.
    fn weigh(&self, weigher: &mut Weigher<'_>);

    /// Returns the bytes of main memory that the value points to, with each shared part counted once.
    fn heap_bytes(&self) -> usize {
        let mut ledger = Ledger::default();
        ledger.admit(self);
        ledger.bytes
    }
}

/// The weight of several values together. What they share through an `Arc` counts once, until the last is released.
#[derive(Default)]
pub struct Ledger {
    counts_gpu_copies: bool,
    bytes: usize,
    /// The shared values, by address. No address can be reused while an admitted value holds it.
    shared: FxHashMap<usize, Shared>,
}

/// The value inside an `Arc`, and how many receipts hold it.
struct Shared {
    holders: usize,
    receipt: Receipt,
}

/// The record of what one value added to a ledger, by which it is released again.
#[derive(Default)]
pub struct Receipt {
    /// The bytes that no other value can share.
    pub own_bytes: usize,
    /// The address of each shared value that the value holds.
    addresses: Vec<usize>,
}

impl Ledger {
    /// Makes a ledger that also counts the GPU's copy of each mesh and image that is alive.
    pub fn with_gpu_copies() -> Self {
        Self { counts_gpu_copies: true, ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Counts a value, which must not change or be dropped until its receipt is released.
    pub fn admit<T: Weigh + ?Sized>(&mut self, value: &T) -> Receipt {
        self.admit_with_size(value, 0)
    }

    fn admit_with_size<T: Weigh + ?Sized>(&mut self, value: &T, own_bytes: usize) -> Receipt {
        let mut weigher = Weigher { ledger: self, receipt: Receipt { own_bytes, addresses: Vec::new() } };
        value.weigh(&mut weigher);
        let mut receipt = weigher.receipt;
        receipt.addresses.shrink_to_fit();
        receipt.own_bytes += size_of_val(receipt.addresses.as_slice());
        self.bytes += receipt.own_bytes;
        receipt
    }

    /// Takes a value's weight off the ledger, and that of each shared value that nothing else holds.
    pub fn release(&mut self, receipt: Receipt) {
        self.bytes -= receipt.own_bytes;
        for address in receipt.addresses {
            let Some(shared) = self.shared.get_mut(&address) else { continue };
            shared.holders -= 1;
            if shared.holders == 0 {
                let receipt = std::mem::take(&mut shared.receipt);
                self.shared.remove(&address);
                self.release(receipt);
            }
        }
    }

    /// Returns the bytes of all the shared values that a receipt's value holds, at any depth.
    pub fn shared_bytes(&self, receipt: &Receipt) -> usize {
        let mut seen = FxHashSet::default();
        let mut unvisited = vec![receipt];
        let mut bytes = 0;
        while let Some(holder) = unvisited.pop() {
            for address in holder.addresses.iter().filter(|&&address| seen.insert(address)) {
                let held = &self.shared[address].receipt;
                bytes += held.own_bytes;
                unvisited.push(held);
            }
        }
        bytes
    }
}

/// Adds up the weight of one value.
pub struct Weigher<'a> {
    ledger: &'a mut Ledger,
    receipt: Receipt,
}

impl Weigher<'_> {
    pub fn add(&mut self, bytes: usize) {
        self.receipt.own_bytes += bytes;
    }

    /// Weighs data of which the GPU keeps a copy. With mipmaps, that copy is a third larger.
    pub fn add_with_gpu_copy(&mut self, data: &impl Weigh) {
        let before = self.receipt.own_bytes;
        data.weigh(self);
        if self.ledger.counts_gpu_copies {
            self.add((self.receipt.own_bytes - before) / 3 * 4);
        }
    }

    /// Adds an allocation with room for `capacity` items, and whatever the `items` point to.
    fn add_items<'a, T: Weigh + 'a>(&mut self, capacity: usize, items: impl IntoIterator<Item = &'a T>) {
        self.add(capacity * size_of::<T>());
        if needs_drop::<T>() {
            items.into_iter().for_each(|item| item.weigh(self));
        }
    }
}

impl<T: Weigh + ?Sized> Weigh for Arc<T> {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        let address = Arc::as_ptr(self).addr();
        // An `Arc` that repeats the one before is not recorded again, since consecutive nodes often share a mesh.
        if weigher.receipt.addresses.last() == Some(&address) {
            return;
        }
        weigher.receipt.addresses.push(address);
        if let Some(shared) = weigher.ledger.shared.get_mut(&address) {
            shared.holders += 1;
            return;
        }
        let size = ARC_BYTES + size_of_val(&**self) + size_of::<(usize, Shared)>();
        let receipt = weigher.ledger.admit_with_size(&**self, size);
        weigher.ledger.shared.insert(address, Shared { holders: 1, receipt });
    }
}

/// Implements `Weigh` from a list of all of a struct's fields. The GPU keeps a copy of those that are `uploaded`.
macro_rules! weigh_fields {
    ($type:ident {
        $(heap: [$($heap:ident),* $(,)?] $(,)?)?
        $(uploaded: [$($uploaded:ident),* $(,)?] $(,)?)?
        $(inline: [$($inline:ident),* $(,)?] $(,)?)?
        $(ignored: [$($ignored:ident),* $(,)?] $(,)?)?
    }) => {
        impl $crate::weight::Weigh for $type {
            fn weigh(&self, weigher: &mut $crate::weight::Weigher<'_>) {
                let Self { $($($heap,)*)? $($($uploaded,)*)? $($($inline,)*)? $($($ignored: _,)*)? } = self;
                $($($crate::weight::Weigh::weigh($heap, weigher);)*)?
                $($(weigher.add_with_gpu_copy($uploaded);)*)?
                $($($crate::weight::assert_inline($inline);)*)?
            }
        }
    };
}
pub(super) use weigh_fields;

/// Implements `Weigh` for types that own no memory.
macro_rules! weigh_inline {
    ($($type:ty),* $(,)?) => {$(
        impl $crate::weight::Weigh for $type {
            fn weigh(&self, _: &mut $crate::weight::Weigher<'_>) {
                $crate::weight::assert_inline(self);
            }
        }
    )*};
}
pub(super) use weigh_inline;

/// Fails to compile for a type that may own memory.
pub(super) fn assert_inline<T>(_: &T) {
    const { assert!(!needs_drop::<T>(), "this type may own memory, so it must be weighed") }
}

weigh_inline!(char, u8, u16, u32, usize, f16, f32, Vec2, Vec3, Vec4, Affine3A, Range<u32>, Range<i64>);

impl Weigh for str {
    fn weigh(&self, _: &mut Weigher<'_>) {}
}

impl Weigh for String {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add(self.capacity());
    }
}

impl Weigh for PathBuf {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add(self.capacity());
    }
}

impl Weigh for image::RgbaImage {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        self.as_raw().weigh(weigher);
    }
}

impl<T: Weigh> Weigh for [T] {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add_items(0, self);
    }
}

impl<T: Weigh, const N: usize> Weigh for [T; N] {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add_items(0, self);
    }
}

impl<A: Weigh, B: Weigh> Weigh for (A, B) {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        self.0.weigh(weigher);
        self.1.weigh(weigher);
    }
}

impl<T: Weigh> Weigh for Option<T> {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add_items(0, self);
    }
}

impl<T: Weigh> Weigh for OnceLock<T> {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add_items(0, self.get());
    }
}

impl<T: Weigh> Weigh for Box<T> {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add_items(1, [&**self]);
    }
}

impl<T: Weigh> Weigh for Vec<T> {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add_items(self.capacity(), self);
    }
}

impl<T: Weigh> Weigh for VecDeque<T> {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add_items(self.capacity(), self);
    }
}

/// A B-tree's nodes may be only half full, so each item counts twice.
impl<T: Weigh> Weigh for BTreeSet<T> {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add_items(2 * self.len(), self);
    }
}

impl<K: Weigh, V: Weigh> Weigh for BTreeMap<K, V> {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add_items(2 * self.len(), self.keys());
        weigher.add_items(2 * self.len(), self.values());
    }
}

impl<K: Weigh, V: Weigh> Weigh for HashMap<K, V> {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add_items(self.capacity(), self.keys());
        weigher.add_items(self.capacity(), self.values());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_shared_counts_once_and_until_its_last_holder_is_released() {
        let shared = Arc::new(vec![0_u8; 1_000_000]);
        let holders = [100_000, 200_000].map(|own| (vec![0_u8; own], Arc::clone(&shared)));
        let mut ledger = Ledger::default();
        let [first, second] = [0, 1].map(|index| ledger.admit(&holders[index]));
        assert_eq!(ledger.bytes() / 1000, 1300);
        assert_eq!(ledger.shared_bytes(&first) / 1000, 1000);
        ledger.release(first);
        assert_eq!(ledger.bytes() / 1000, 1200);
        ledger.release(second);
        assert_eq!(ledger.bytes(), 0);
    }
}
