//! Finds the slots whose cached values do not hold at a time, without visiting the others.
//!
//! Each slot has a span of time in which its value holds. The spans are the leaves of a tree, in which each inner entry
//! is the intersection of its children. A search descends only into entries that do not contain the time. Unlike a
//! priority queue, the tree serves time that runs forward, runs backward or leaps, and it visits slots in rising order.

use std::ops::Range;

use crate::id::Slot;
use crate::limits;
use crate::scene::Nanos;
use crate::weight::weigh_fields;

/// The span of a value that never expires.
pub const ALWAYS: Range<Nanos> = Nanos::MIN..Nanos::MAX;
const NEVER: Range<Nanos> = 0..0;
/// The number of children of an inner entry.
const WIDTH: usize = 16;
/// The tree is deep enough for its top level to have at most `WIDTH` entries.
const DEPTH: usize = limits::NODES.ilog(WIDTH) as usize + 1;

#[derive(Clone, Default)]
pub struct Schedule {
    /// The levels of the tree. The first has the leaves, indexed by slot.
    levels: [Vec<Range<Nanos>>; DEPTH],
}

weigh_fields!(Schedule { heap: [levels] });

impl Schedule {
    /// Makes the next `renew` visit a slot, whatever the time.
    pub fn expire(&mut self, slot: Slot) {
        let mut index = slot as usize;
        for level in &mut self.levels {
            level.resize(level.len().max(index + 1), ALWAYS);
            level[index] = NEVER;
            index /= WIDTH;
        }
    }

    /// Calls `renew_slot` for each slot whose span does not contain `time`. The call returns the slot's new span.
    pub fn renew(&mut self, time: Nanos, mut renew_slot: impl FnMut(Slot) -> Range<Nanos>) {
        let top = 0..self.levels[DEPTH - 1].len();
        renew_entries(&mut self.levels, top, time, &mut renew_slot);
    }
}

/// Renews some entries of the last of `levels`, and all below them. Returns the intersection of their spans.
fn renew_entries(
    levels: &mut [Vec<Range<Nanos>>],
    entries: Range<usize>,
    time: Nanos,
    renew_slot: &mut impl FnMut(Slot) -> Range<Nanos>,
) -> Range<Nanos> {
    let Some((level, lower_levels)) = levels.split_last_mut() else { return ALWAYS };
    let mut common = ALWAYS;
    for index in entries.start..entries.end.min(level.len()) {
        let span = &mut level[index];
        if !span.contains(&time) {
            *span = if lower_levels.is_empty() {
                renew_slot(index as Slot)
            } else {
                renew_entries(lower_levels, index * WIDTH..(index + 1) * WIDTH, time, renew_slot)
            };
        }
        common = common.start.max(span.start)..common.end.min(span.end);
    }
    common
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_visits_exactly_the_slots_that_enter_another_period(
            periods in btree_map(0..5000_u32, 1..100_i64, 0..200),
            steps in vec(prop_oneof![-3..4_i64, -500..500_i64], 1..30),
        ) {
            let mut schedule = Schedule::default();
            periods.keys().for_each(|&slot| schedule.expire(slot));
            let mut turns = BTreeMap::new();
            let mut time: Nanos = 0;
            for step in steps {
                time += step;
                let mut due = Vec::new();
                for (&slot, &period) in &periods {
                    let turn = time.div_euclid(period);
                    if turns.insert(slot, turn) != Some(turn) {
                        due.push(slot);
                    }
                }
                let mut visited = Vec::new();
                schedule.renew(time, |slot| {
                    visited.push(slot);
                    turns[&slot] * periods[&slot]..(turns[&slot] + 1) * periods[&slot]
                });
                prop_assert_eq!(visited, due);
            }
        }
    }
}
