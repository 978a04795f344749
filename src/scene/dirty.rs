//! A bit set for the indices at which an array has changed.

use std::ops::Range;

/// A set of indices. Listing or clearing it costs in proportion to how many it holds, and not to the largest of them.
#[derive(Debug, Default)]
pub struct DirtySet {
    bits: Vec<u64>,
    /// The indices of the words of `bits` that are not zero, in no order.
    words: Vec<u32>,
}

impl DirtySet {
    #[inline]
    pub fn insert(&mut self, index: u32) {
        match self.bits.get_mut(index as usize / 64) {
            // Most indices fall in a word that is listed already.
            Some(word) if *word != 0 => *word |= 1 << (index % 64),
            _ => self.insert_run(index..index + 1),
        }
    }

    /// Inserts an index, and returns whether it was absent.
    pub fn insert_new(&mut self, index: u32) -> bool {
        let is_new = self.bits.get(index as usize / 64).is_none_or(|word| word >> (index % 64) & 1 == 0);
        self.insert(index);
        is_new
    }

    pub fn insert_run(&mut self, mut run: Range<u32>) {
        self.bits.resize(self.bits.len().max(run.end.div_ceil(64) as usize), 0);
        while !run.is_empty() {
            let word = run.start / 64;
            let first = run.start % 64;
            let count = (run.end - run.start).min(64 - first);
            if self.bits[word as usize] == 0 {
                self.words.push(word);
            }
            self.bits[word as usize] |= u64::MAX >> (64 - count) << first;
            run.start += count;
        }
    }

    pub fn insert_all(&mut self, other: &Self) {
        self.bits.resize(self.bits.len().max(other.bits.len()), 0);
        for &word in &other.words {
            if self.bits[word as usize] == 0 {
                self.words.push(word);
            }
            self.bits[word as usize] |= other.bits[word as usize];
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn count(&self) -> usize {
        self.words.iter().map(|&word| self.bits[word as usize].count_ones() as usize).sum()
    }

    /// Returns the indices in rising order.
    pub fn indices(&self) -> Vec<u32> {
        let mut words = self.words.clone();
        words.sort_unstable();
        let mut indices = Vec::with_capacity(self.count());
        for word in words {
            let mut bits = self.bits[word as usize];
            while bits != 0 {
                indices.push(word * 64 + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
        indices
    }

    /// Returns the smallest range that contains every index.
    pub fn span(&self) -> Range<usize> {
        let words = self.words.iter().map(|&word| word as usize);
        let (Some(first_word), Some(last_word)) = (words.clone().min(), words.max()) else { return 0..0 };
        let first = first_word * 64 + self.bits[first_word].trailing_zeros() as usize;
        let last = last_word * 64 + self.bits[last_word].ilog2() as usize;
        first..last + 1
    }

    pub fn clear(&mut self) {
        self.words.drain(..).for_each(|word| self.bits[word as usize] = 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_and_single_indices_are_held_once_in_order() {
        let mut set = DirtySet::default();
        [300, 61, 300].into_iter().for_each(|index| set.insert(index));
        [60..193, 5..5].into_iter().for_each(|run| set.insert_run(run));
        assert_eq!((set.indices(), set.count(), set.span()), ((60..193).chain([300]).collect(), 134, 60..301));
        set.clear();
        assert_eq!((set.indices(), set.count(), set.span()), (vec![], 0, 0..0));
    }
}
