//! Which columns say what object a row is of. Names propose, and the right choice makes each object's motion continuous.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;

use unicode_normalization::UnicodeNormalization;

use super::chooser::Chooser;
use super::names::{ID_WORDS, LABEL, NOT_ID, OBJECT};
use crate::tracks::columns::is_among;
use crate::tracks::rows::{RawRow, Space, bulk_extent, quantile};
use crate::tracks::sharing::Sharing;

/// Pairs are tried among this many columns, those with the fewest values.
const MOST_PAIRED: usize = 8;

/// How surely a name is that of an id, from the surest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Proposal {
    Id,
    /// The number is the rank of the name in its list, where 0 is the likeliest.
    Object(usize),
    Label(usize),
    None,
}

/// The sampled rows split into objects by some columns.
#[derive(Clone)]
struct Split {
    columns: Vec<usize>,
    /// Each row's object.
    objects: Vec<u32>,
    count: usize,
    /// The rows by object, and then by time.
    order: Vec<u32>,
    sharing: Sharing,
    /// The mean distance from a row to its object's next.
    mean_step: f64,
}

pub struct IdSearch<'a> {
    chooser: &'a Chooser<'a>,
    /// The sampled rows, sorted by period and then by time.
    rows: Vec<RawRow>,
    period: Option<usize>,
    space: Space,
    /// No step counts as longer than this, so that one stray row decides nothing.
    longest_step: f64,
}

impl<'a> IdSearch<'a> {
    /// Each row's `source` is its place in the sample.
    pub fn new(chooser: &'a Chooser<'a>, mut rows: Vec<RawRow>, period: Option<usize>, space: Space) -> Self {
        if rows.first().map(|row| row.time) > rows.last().map(|row| row.time) {
            rows.reverse();
        }
        let period_of = |row: &RawRow| period.map(|column| chooser.sample.cell(row.source as usize, column));
        rows.sort_by(|a, b| (period_of(a), a.time).cmp(&(period_of(b), b.time)));
        let longest_step = bulk_extent(rows.iter(), space);
        Self { chooser, rows, period, space, longest_step: if longest_step > 0.0 { longest_step } else { f64::MAX } }
    }

    pub fn best(&self) -> Vec<usize> {
        let sample = self.chooser.sample;
        let whole = self.split(Vec::new());
        let distinct_rows = self.rows.len() - whole.sharing.repeats;
        let candidates =
            self.chooser.free().filter(|&column| !sample.has_fractions(column)).map(|column| self.split(vec![column]));
        // A column that differs in nearly every row numbers the rows.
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

    /// A split that does clearly better than the one that the names propose.
    fn refined(&self, named: &Split, singles: &[Split]) -> Option<Split> {
        let others =
            Vec::from_iter(singles.iter().filter(|single| single.count > 1 && single.columns != named.columns));
        let is_weak = named.columns.first().is_some_and(|&column| matches!(self.proposal(column), Proposal::Label(_)));
        let mut options = Vec::new();
        for &single in &others {
            let together = self.joined(named, single);
            let is_enough = together.count == single.count;
            options.extend((is_enough || is_weak).then(|| single.clone()));
            options.extend((!is_enough).then_some(together));
            options.retain(|option| self.improves(named, option));
        }
        // A column of noise can part a crowd too, but its objects then leap about.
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
        // A column that only says where a row is makes objects that never move.
        if options.iter().any(|option| option.mean_step > 0.0) {
            options.retain(|option| option.mean_step > 0.0);
        }
        let shortest = options.iter().map(|option| option.mean_step).fold(f64::MAX, f64::min);
        options.retain(|option| option.mean_step <= 1.5 * shortest);
        options.into_iter().min_by_key(|option| (option.sharing.is_crowd(), option.count, option.columns.len()))
    }

    fn improves(&self, before: &Split, after: &Split) -> bool {
        if after.count * 3 > self.rows.len() * 2 {
            return false;
        }
        let is_smoother = after.mean_step <= 0.8 * before.mean_step;
        let parts_rows = before.sharing.collisions > 0 && after.sharing.collisions * 10 <= before.sharing.collisions;
        let parts_crowd = before.sharing.is_crowd() && (parts_rows || (is_smoother && after.sharing.is_coarse()));
        // Objects that report in turn share no time, but taken as one they zigzag.
        let zigzags = || {
            let seams = self.seams(before, after).count();
            after.mean_step > 0.0
                && after.mean_step * 2.5 <= before.mean_step
                && seams * 5 >= self.rows.len()
                && seams >= 2 * after.count
        };
        parts_crowd || (parts_rows && is_smoother) || zigzags()
    }

    /// The steps within an object of `coarse` that join two objects of `fine`.
    fn seams<'b>(&'b self, coarse: &'b Split, fine: &'b Split) -> impl Iterator<Item = [&'b RawRow; 2]> {
        let is_same = |split: &Split, [a, b]: [usize; 2]| split.objects[a] == split.objects[b];
        let steps = coarse.order.array_windows::<2>().map(|pair| pair.map(|index| index as usize));
        steps
            .filter(move |&step| is_same(coarse, step) && !is_same(fine, step))
            .map(|step| step.map(|index| &self.rows[index]))
    }

    /// Whether the motion goes on as usual wherever a column's value changes, so that the column parts nothing.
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
        let stem = ID_WORDS.split(' ').find_map(|word| joined.strip_suffix(word));
        let stem = stem.filter(|_| !name.words.last().is_some_and(|word| is_among(word, NOT_ID)));
        let place_in = |list: &str, is_it: &dyn Fn(&str) -> bool| list.split(' ').position(is_it);
        let as_object = place_in(OBJECT, &|word| word == stem.unwrap_or(&joined)).filter(|_| !is_among(&joined, LABEL));
        let as_label = || {
            place_in(OBJECT, &|word| name.has(word))
                .or(stem.map(|_| 100))
                .or_else(|| Some(200 + place_in(LABEL, &|word| name.has(word))?))
        };
        match stem {
            Some("") => Proposal::Id,
            _ => as_object.map(Proposal::Object).or_else(|| as_label().map(Proposal::Label)).unwrap_or(Proposal::None),
        }
    }

    fn split(&self, columns: Vec<usize>) -> Split {
        let cell = |row: &RawRow| columns.first().map(|&column| self.chooser.sample.cell(row.source as usize, column));
        let objects = numbered(self.rows.iter().map(|row| cell(row).map(normalised)));
        self.measured(columns, objects)
    }

    fn joined(&self, first: &Split, second: &Split) -> Split {
        if first.columns.is_empty() {
            return second.clone();
        }
        let mut columns = [&first.columns[..], &second.columns].concat();
        columns.sort_unstable();
        self.measured(columns, numbered(first.objects.iter().zip(&second.objects)))
    }

    fn measured(&self, columns: Vec<usize>, objects: Vec<u32>) -> Split {
        let mut order = Vec::from_iter(0..self.rows.len() as u32);
        order.sort_by_key(|&index| objects[index as usize]);
        let period = |index: u32| {
            self.period.map(|column| self.chooser.sample.cell(self.rows[index as usize].source as usize, column))
        };
        let mut sharing = Sharing::default();
        let mut length = 0.0;
        let mut steps = 0_u32;
        let mut path = Vec::new();
        for indices in order.chunk_by(|&a, &b| objects[a as usize] == objects[b as usize] && period(a) == period(b)) {
            path.clear();
            path.extend(indices.iter().map(|&index| self.rows[index as usize]));
            sharing = sharing.merged(Sharing::of(&path, self.space));
            length += path.array_windows().map(|[a, b]| self.space.distance(a, b).min(self.longest_step)).sum::<f64>();
            steps += path.len() as u32 - 1;
        }
        let count = objects.iter().max().map_or(1, |&last| last as usize + 1);
        Split { columns, objects, count, order, sharing, mean_step: length / f64::from(steps.max(1)) }
    }
}

/// Gives each value the number of its first appearance among the distinct ones.
fn numbered<T: Eq + Hash>(values: impl Iterator<Item = T>) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let number = |value| {
        let next = numbers.len() as u32;
        *numbers.entry(value).or_insert(next)
    };
    values.map(number).collect()
}

/// Texts that differ only in Unicode normalisation name one object.
fn normalised(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}
