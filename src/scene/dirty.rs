//! A set of the rows of a table that have changed.

use std::iter::successors;
use std::ops::Range;

/// Indices, each held once however many ticks touch it. Its costs follow what it holds, not how high that goes.
#[derive(Debug, Default)]
pub struct DirtySet {
    bits: Vec<u64>,
    /// The words of `bits` that are not zero.
    words: Vec<u32>,
}

impl DirtySet {
    pub fn insert(&mut self, index: u32) {
        self.insert_run(index..index + 1);
    }

    /// Says whether it was not there before.
    pub fn insert_new(&mut self, index: u32) -> bool {
        let is_new = self.bits.get(index as usize / 64).is_none_or(|word| word >> (index % 64) & 1 == 0);
        self.insert(index);
        is_new
    }

    pub fn insert_run(&mut self, mut run: Range<u32>) {
        self.bits.resize(self.bits.len().max(run.end.div_ceil(64) as usize), 0);
        while !run.is_empty() {
            let (word, first) = (run.start / 64, run.start % 64);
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
            self.words.extend((self.bits[word as usize] == 0).then_some(word));
            self.bits[word as usize] |= other.bits[word as usize];
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn count(&self) -> usize {
        self.words.iter().map(|&word| self.bits[word as usize].count_ones() as usize).sum()
    }

    /// In rising order.
    pub fn indices(&self) -> Vec<u32> {
        let mut words = self.words.clone();
        words.sort_unstable();
        let in_word = |word: u32| {
            let rests =
                successors(Some(self.bits[word as usize]), |bits| Some(bits & (bits - 1)).filter(|&rest| rest != 0));
            rests.map(move |bits| word * 64 + bits.trailing_zeros())
        };
        words.into_iter().flat_map(in_word).collect()
    }

    /// From the lowest index to just past the highest.
    pub fn span(&self) -> Range<usize> {
        let words = self.words.iter().map(|&word| word as usize);
        words.clone().min().zip(words.max()).map_or(0..0, |(low, high)| {
            low * 64 + self.bits[low].trailing_zeros() as usize..high * 64 + self.bits[high].ilog2() as usize + 1
        })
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
