//! Guesses which columns identify a row's object. Names suggest candidates, and the right choice makes each object's
//! motion continuous.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;

use unicode_normalization::UnicodeNormalization;

use super::chooser::Chooser;
use super::names::{ID_WORDS, LABEL, NOT_ID, OBJECT};
use crate::tracks::columns::is_among;
use crate::tracks::rows::{RawRow, Space, bulk_extent, quantile};
use crate::tracks::sharing::SharedTimes;

/// The number of columns among which pairs are tried. They are the columns with the fewest distinct values.
const MOST_PAIRED: usize = 8;

/// How strongly a column's name suggests an id, from the strongest to the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Proposal {
    /// The name is `id` or `identifier`.
    Id,
    /// The name is a kind of object. The number is its rank, where 0 is the likeliest.
    Object(usize),
    /// The name may be an id or only a label. The number is its rank.
    Label(usize),
    None,
}

/// The sampled rows, split into objects by the values of some columns.
#[derive(Clone)]
struct Split {
    columns: Vec<usize>,
    /// The index of each row's object.
    objects: Vec<u32>,
    /// The number of objects.
    count: usize,
    /// The indices of the rows, sorted by object and then by time.
    order: Vec<u32>,
    sharing: SharedTimes,
    /// The mean distance from a row to its object's next row.
    mean_step: f64,
}

/// A search for the columns that best split the sampled rows into objects.
pub struct IdSearch<'a> {
    chooser: &'a Chooser<'a>,
    /// The sampled rows, sorted by period and then by time.
    rows: Vec<RawRow>,
    period: Option<usize>,
    space: Space,
    /// The length to which a step is clamped, so that one stray row decides nothing.
    longest_step: f64,
}

impl<'a> IdSearch<'a> {
    /// Starts a search. Each row's `record_index` must be its index in the sample.
    pub fn new(chooser: &'a Chooser<'a>, mut rows: Vec<RawRow>, period: Option<usize>, space: Space) -> Self {
        if rows.first().map(|row| row.time) > rows.last().map(|row| row.time) {
            rows.reverse();
        }
        let period_of = |row: &RawRow| period.map(|column| chooser.sample.cell(row.record_index as usize, column));
        rows.sort_by(|a, b| (period_of(a), a.time).cmp(&(period_of(b), b.time)));
        let longest_step = bulk_extent(rows.iter(), space);
        Self { chooser, rows, period, space, longest_step: if longest_step > 0.0 { longest_step } else { f64::MAX } }
    }

    /// Returns the columns of the id, or none if the table has one object.
    pub fn best(&self) -> Vec<usize> {
        let sample = self.chooser.sample;
        let whole = self.split(Vec::new());
        let distinct_rows = self.rows.len() - whole.sharing.repeats;
        let candidates =
            self.chooser.free().filter(|&column| !sample.has_fractions(column)).map(|column| self.split(vec![column]));
        // A column that differs in nearly every row is a row number, and not an id.
        let has_paths = |split: &Split| {
            split.count == 1
                || (split.count < distinct_rows && (distinct_rows < 10 || split.count * 10 <= distinct_rows * 9))
        };
        let mut singles = Vec::from_iter(candidates.filter(has_paths));
        singles.sort_by_key(|split| self.proposal(split.columns[0]));

        let is_proposed = |split: &&Split| match self.proposal(split.columns[0]) {
            Proposal::Id | Proposal::Object(_) => true,
            Proposal::Label(_) => split.count > 1 && (self.improves(&whole, split) || !self.is_seamless(&whole, split)),
            Proposal::None => false,
        };
        let is_one_name = |split: &&Split| split.count == 1 && self.proposal(split.columns[0]) != Proposal::None;
        let named = singles.iter().find(is_proposed).or_else(|| singles.iter().find(is_one_name)).unwrap_or(&whole);
        self.refined(named, &singles).map_or_else(|| named.columns.clone(), |better| better.columns)
    }

    /// Returns a split that is clearly better than the one that the names suggest, if there is one.
    fn refined(&self, named: &Split, singles: &[Split]) -> Option<Split> {
        let others =
            Vec::from_iter(singles.iter().filter(|single| single.count > 1 && single.columns != named.columns));
        let is_weak = named.columns.first().is_some_and(|&column| matches!(self.proposal(column), Proposal::Label(_)));
        let mut options = Vec::new();
        for &single in &others {
            let together = self.joined(named, single);
            let is_enough = together.count == single.count;
            if is_enough || is_weak {
                options.push(single.clone());
            }
            if !is_enough {
                options.push(together);
            }
            options.retain(|option| self.improves(named, option));
        }
        // A column of noise can also separate rows that share a time, but its objects then leap about.
        let is_convincing = |option: &Split| !option.sharing.is_crowd() && 2.0 * option.mean_step <= named.mean_step;
        if named.sharing.is_crowd() && !options.iter().any(is_convincing) {
            let mut fewest = others;
            fewest.sort_by_key(|single| single.count);
            fewest.truncate(MOST_PAIRED);
            for (index, first) in fewest.iter().enumerate() {
                let pairs = fewest[..index].iter().map(|second| self.joined(&self.joined(named, first), second));
                options.extend(pairs.filter(|pair| self.improves(named, pair)));
            }
        }
        // A column that only depends on a row's position makes objects that never move, so such splits are dropped if
        // any other is left.
        if options.iter().any(|option| option.mean_step > 0.0) {
            options.retain(|option| option.mean_step > 0.0);
        }
        let shortest = options.iter().map(|option| option.mean_step).fold(f64::MAX, f64::min);
        options.retain(|option| option.mean_step <= 1.5 * shortest);
        options.into_iter().min_by_key(|option| (option.sharing.is_crowd(), option.count, option.columns.len()))
    }

    /// Returns whether `after` is a clearly better split than `before`. It is if it separates a crowd, if it separates
    /// rows that shared a time and shortens the steps, or if it removes a zigzag. It never is if its objects have under
    /// one and a half rows each.
    fn improves(&self, before: &Split, after: &Split) -> bool {
        if after.count * 3 > self.rows.len() * 2 {
            return false;
        }
        let is_smoother = after.mean_step <= 0.8 * before.mean_step;
        let separates_rows =
            before.sharing.collisions > 0 && after.sharing.collisions * 10 <= before.sharing.collisions;
        let separates_crowd =
            before.sharing.is_crowd() && (separates_rows || (is_smoother && after.sharing.is_coarse()));
        // Objects that report in turn share no time, but they zigzag if they are taken as one.
        let zigzags = || {
            let seams = self.seams(before, after).count();
            after.mean_step > 0.0
                && after.mean_step * 2.5 <= before.mean_step
                && seams * 5 >= self.rows.len()
                && seams >= 2 * after.count
        };
        separates_crowd || (separates_rows && is_smoother) || zigzags()
    }

    /// Returns the seams, which are the steps within an object of `coarse` that cross between two objects of `fine`.
    fn seams<'b>(&'b self, coarse: &'b Split, fine: &'b Split) -> impl Iterator<Item = [&'b RawRow; 2]> {
        let is_same = |split: &Split, [a, b]: [usize; 2]| split.objects[a] == split.objects[b];
        let steps = coarse.order.array_windows::<2>().map(|pair| pair.map(|index| index as usize));
        steps
            .filter(move |&step| is_same(coarse, step) && !is_same(fine, step))
            .map(|step| step.map(|index| &self.rows[index]))
    }

    /// Returns whether the motion continues as usual at over three quarters of the places where a column's value
    /// changes. Such a column only labels parts of one object's path.
    fn is_seamless(&self, whole: &Split, split: &Split) -> bool {
        let measures = |[a, b]: [&RawRow; 2]| [b.time.saturating_sub(a.time) as f64, self.space.distance(a, b)];
        let steps = Vec::from_iter(self.rows.array_windows::<2>().map(|[a, b]| measures([a, b])));
        let usual =
            [0, 1].map(|measure| quantile(steps.iter().map(|step| step[measure]).collect(), 0.5).unwrap_or(0.0));
        let is_break = |seam: &[f64; 2]| seam[0] <= 0.0 || seam[0] > 3.0 * usual[0] || seam[1] > 5.0 * usual[1];
        let seams = Vec::from_iter(self.seams(whole, split).map(measures));
        seams.iter().filter(|seam| is_break(seam)).count() * 4 < seams.len()
    }

    fn proposal(&self, column: usize) -> Proposal {
        let name = self.chooser.name(column);
        let joined = name.joined();
        let only_ends_like_id = name.words.last().is_some_and(|word| is_among(word, NOT_ID));
        // The stem is what stands before the `id` of a name such as `vehicle_id`.
        let stem =
            if only_ends_like_id { None } else { ID_WORDS.split(' ').find_map(|word| joined.strip_suffix(word)) };
        if stem == Some("") {
            return Proposal::Id;
        }
        if !is_among(&joined, LABEL)
            && let Some(rank) = OBJECT.split(' ').position(|word| word == stem.unwrap_or(&joined))
        {
            return Proposal::Object(rank);
        }
        // Among labels, a name with a word of `OBJECT` ranks first, then any other name that ends in `id`, and then a
        // name with a word of `LABEL`.
        let rank_in = |list: &str| list.split(' ').position(|word| name.has(word));
        match rank_in(OBJECT) {
            Some(rank) => Proposal::Label(rank),
            None if stem.is_some() => Proposal::Label(100),
            None => rank_in(LABEL).map_or(Proposal::None, |rank| Proposal::Label(200 + rank)),
        }
    }

    /// Splits the rows by one column, or into one object if `columns` is empty.
    fn split(&self, columns: Vec<usize>) -> Split {
        let cell =
            |row: &RawRow| columns.first().map(|&column| self.chooser.sample.cell(row.record_index as usize, column));
        let objects = numbered(self.rows.iter().map(|row| cell(row).map(normalised)));
        self.measured(columns, objects)
    }

    /// Splits the rows by the columns of two splits together.
    fn joined(&self, first: &Split, second: &Split) -> Split {
        if first.columns.is_empty() {
            return second.clone();
        }
        let mut columns = [&first.columns[..], &second.columns].concat();
        columns.sort_unstable();
        self.measured(columns, numbered(first.objects.iter().zip(&second.objects)))
    }

    /// Builds a split from each row's object, and measures its motion.
    fn measured(&self, columns: Vec<usize>, objects: Vec<u32>) -> Split {
        let mut order = Vec::from_iter(0..self.rows.len() as u32);
        order.sort_by_key(|&index| objects[index as usize]);
        let period = |index: u32| {
            self.period.map(|column| self.chooser.sample.cell(self.rows[index as usize].record_index as usize, column))
        };
        let mut sharing = SharedTimes::default();
        let mut length = 0.0;
        let mut steps = 0_u32;
        let mut path = Vec::new();
        for indices in order.chunk_by(|&a, &b| objects[a as usize] == objects[b as usize] && period(a) == period(b)) {
            path.clear();
            path.extend(indices.iter().map(|&index| self.rows[index as usize]));
            sharing = sharing.merged(SharedTimes::of(&path, self.space));
            length += path.array_windows().map(|[a, b]| self.space.distance(a, b).min(self.longest_step)).sum::<f64>();
            steps += path.len() as u32 - 1;
        }
        let count = objects.iter().max().map_or(1, |&last| last as usize + 1);
        Split { columns, objects, count, order, sharing, mean_step: length / f64::from(steps.max(1)) }
    }
}

/// Numbers the distinct values in order of first appearance, and returns each value's number.
fn numbered<T: Eq + Hash>(values: impl Iterator<Item = T>) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let number = |value| {
        let next = numbers.len() as u32;
        *numbers.entry(value).or_insert(next)
    };
    values.map(number).collect()
}

/// Returns a text in Unicode normalisation form C, so that equivalent texts name one object.
fn normalised(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}
