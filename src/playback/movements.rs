//! Each slot's movement. Where a tick moves a crowd, they are read from that tick's own list and never copied.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use crate::id::Slot;
use crate::scene::{Movement, Movements, Pose, Recycled};
use crate::weight::{Weigh, Weigher};

const PAGE_ROWS: usize = 1024;

#[derive(Clone)]
enum Page {
    Own(Vec<Movement>),
    /// From this row of `list`.
    Shared(usize),
}

#[derive(Clone, Default)]
pub struct MovementTable {
    pages: Vec<Page>,
    len: usize,
    /// Only one is kept, so that pages cannot hold many in memory.
    list: Option<Arc<Recycled<Movement>>>,
}

/// The list counts as the table's own, since the live playback gives it up at the next tick and so does not share it.
impl Weigh for MovementTable {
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

impl MovementTable {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Grows to `len` rows, and takes in some movements. Other new rows rest at the origin.
    pub fn set(&mut self, movements: &Movements, len: usize) {
        let first_new_page = self.len / PAGE_ROWS;
        self.len = self.len.max(len);
        self.pages.resize(self.len.div_ceil(PAGE_ROWS), Page::Own(Vec::new()));
        let (mut shared, mut first) = (BTreeMap::new(), 0);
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
        // Pages of the old list are copied only when another list takes its place.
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

    /// Some rows, in as many pieces as it takes.
    pub fn pieces(&self, rows: Range<usize>) -> impl Iterator<Item = &[Movement]> {
        by_page(rows).map(|(page, rows)| &self.page(page)[rows])
    }

    fn page(&self, page: usize) -> &[Movement] {
        match &self.pages[page] {
            Page::Own(rows) => rows,
            Page::Shared(first) => self.list.as_ref().map_or(&[], |list| &list[*first..][..PAGE_ROWS]),
        }
    }

    fn own_page(&mut self, page: usize) -> &mut Vec<Movement> {
        if let Page::Shared(_) = self.pages[page] {
            self.pages[page] = Page::Own(self.page(page).to_vec());
        }
        let Page::Own(rows) = &mut self.pages[page] else { unreachable!("it has just been copied") };
        rows.resize_with(PAGE_ROWS.min(self.len - page * PAGE_ROWS), || Movement::resting(Pose::IDENTITY.into()));
        rows
    }
}

/// Each page that some rows lie in, and where in it.
fn by_page(rows: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    (rows.start / PAGE_ROWS..rows.end.div_ceil(PAGE_ROWS)).map(move |page| {
        let first = page * PAGE_ROWS;
        (page, rows.start.max(first) - first..rows.end.min(first + PAGE_ROWS) - first)
    })
}

impl Index<Slot> for MovementTable {
    type Output = Movement;

    fn index(&self, slot: Slot) -> &Movement {
        &self.page(slot as usize / PAGE_ROWS)[slot as usize % PAGE_ROWS]
    }
}

impl IndexMut<Slot> for MovementTable {
    fn index_mut(&mut self, slot: Slot) -> &mut Movement {
        &mut self.own_page(slot as usize / PAGE_ROWS)[slot as usize % PAGE_ROWS]
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn it_reads_as_a_plain_list_would_and_gives_each_tick_s_memory_back() {
        let (recycler, recycled) = mpsc::sync_channel(8);
        let (mut table, mut expected) = (MovementTable::default(), vec![0; 5000]);
        table.set(&Movements::default(), 1500);
        for (tick, runs) in (1..).zip([[0..3, 7..5000], [1024..3072, 4999..5000], [0..2048, 2050..2051], [1..2, 4..5]])
        {
            let mut list = Recycled::new(Vec::new(), Some(recycler.clone()));
            for slot in runs.clone().into_iter().flatten() {
                expected[slot as usize] = 10 * slot + tick;
                list.push(Movement { tick: 10 * slot + tick, ..table[0] });
            }
            table.set(&Movements { runs: runs.into(), list: Arc::new(list) }, 5000);
            (table[1100 * tick].tick, expected[1100 * tick as usize]) = (9, 9);
            assert_eq!(table.pieces(0..5000).flatten().map(|row| row.tick).collect::<Vec<_>>(), expected);
        }
        assert_eq!(recycled.try_iter().count(), 3, "all but the last that has whole pages");
    }
}
