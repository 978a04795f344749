//! Each slot's movement, in pages. A page that one tick rewrites whole is read from that tick's list and not copied.

use std::collections::BTreeMap;
use std::ops::{Index, Range};
use std::sync::Arc;

use crate::id::Slot;
use crate::scene::{Movement, Movements, Pose, Recycled};
use crate::weight::{Weigh, Weigher};

const PAGE_ROWS: usize = 1024;

#[derive(Clone)]
enum Page {
    Own(Vec<Movement>),
    /// The page's movements are in `PagedMovements::list`, starting at this index.
    Shared(usize),
}

#[derive(Clone, Default)]
pub struct PagedMovements {
    pages: Vec<Page>,
    len: usize,
    /// The tick's list that shared pages point into. Only one is kept, so that pages cannot keep many lists alive.
    list: Option<Arc<Recycled<Movement>>>,
}

/// `list` counts as a snapshot's own memory and not as shared, since the live playback soon replaces it with a later
/// tick's.
impl Weigh for PagedMovements {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        let Self { pages, len: _, list } = self;
        pages.weigh(weigher);
        if let Some(list) = list {
            Recycled::weigh(list, weigher);
        }
    }
}

impl Weigh for Page {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        match self {
            Self::Own(rows) => rows.weigh(weigher),
            Self::Shared(_) => {}
        }
    }
}

impl PagedMovements {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Grows to `len` slots, and writes some movements. A new slot that is given none rests at the origin.
    pub fn set(&mut self, movements: &Movements, len: usize) {
        let first_new_page = self.len / PAGE_ROWS;
        self.len = self.len.max(len);
        self.pages.resize(self.len.div_ceil(PAGE_ROWS), Page::Own(Vec::new()));
        let mut shared = BTreeMap::new();
        let mut first = 0;
        for run in &movements.runs {
            for (page, rows) in by_page(run.start as usize..run.end as usize) {
                let next = first + rows.len();
                if rows.len() == PAGE_ROWS {
                    shared.insert(page, first);
                } else {
                    self.own_page(page)[rows].copy_from_slice(&movements.list[first..next]);
                }
                first = next;
            }
        }
        // Pages that point into the old list are copied only when another list replaces it.
        let first_due = if shared.is_empty() { first_new_page } else { 0 };
        for page in first_due..self.pages.len() {
            match shared.get(&page) {
                Some(&first) => self.pages[page] = Page::Shared(first),
                None => _ = self.own_page(page),
            }
        }
        if !shared.is_empty() {
            self.list = Some(Arc::clone(&movements.list));
        } else if !self.pages.iter().any(|page| matches!(page, Page::Shared(_))) {
            self.list = None;
        }
    }

    /// Returns the movements of a range of slots, as one slice for each page that the range touches.
    pub fn pieces(&self, rows: Range<usize>) -> impl Iterator<Item = &[Movement]> {
        by_page(rows).map(|(page, rows)| &self.page(page)[rows])
    }

    fn page(&self, page: usize) -> &[Movement] {
        match &self.pages[page] {
            Page::Own(rows) => rows,
            Page::Shared(first) => self.list.as_ref().map_or(&[], |list| &list[*first..][..PAGE_ROWS]),
        }
    }

    /// Returns a page for writing. A shared page is copied first.
    fn own_page(&mut self, page: usize) -> &mut Vec<Movement> {
        if let Page::Shared(_) = self.pages[page] {
            self.pages[page] = Page::Own(self.page(page).to_vec());
        }
        let Page::Own(rows) = &mut self.pages[page] else { unreachable!("it has just been copied") };
        rows.resize_with(PAGE_ROWS.min(self.len - page * PAGE_ROWS), || Movement::resting(Pose::IDENTITY.into()));
        rows
    }
}

/// Splits a range of slots into the pages that it touches, each with the range of indices within that page.
fn by_page(rows: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    (rows.start / PAGE_ROWS..rows.end.div_ceil(PAGE_ROWS)).map(move |page| {
        let first = page * PAGE_ROWS;
        (page, rows.start.max(first) - first..rows.end.min(first + PAGE_ROWS) - first)
    })
}

impl Index<Slot> for PagedMovements {
    type Output = Movement;

    fn index(&self, slot: Slot) -> &Movement {
        &self.page(slot as usize / PAGE_ROWS)[slot as usize % PAGE_ROWS]
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn it_reads_as_a_plain_list_would_and_gives_each_tick_s_memory_back() {
        let (recycler, recycled) = mpsc::sync_channel(8);
        let mut paged = PagedMovements::default();
        let mut expected = vec![0; 5000];
        paged.set(&Movements::default(), 1500);
        for (tick, runs) in (1..).zip([[0..3, 7..5000], [1024..3072, 4999..5000], [0..2048, 2050..2051], [1..2, 4..5]])
        {
            let mut list = Recycled::new(Vec::new(), Some(recycler.clone()));
            for slot in runs.clone().into_iter().flatten() {
                expected[slot as usize] = 10 * slot + tick;
                list.push(Movement { tick_and_flag: 10 * slot + tick, ..paged[0] });
            }
            paged.set(&Movements { runs: runs.into(), list: Arc::new(list) }, 5000);
            assert_eq!(paged.pieces(0..5000).flatten().map(|row| row.tick_and_flag).collect::<Vec<_>>(), expected);
        }
        assert_eq!(recycled.try_iter().count(), 3, "all but the last that has whole pages");
    }
}
