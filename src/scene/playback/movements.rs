//! Each slot's movement. Where a tick moves a crowd, they are read from that tick's own list and never copied.

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use crate::scene::{Movement, Movements, Pose, Recycled, Slot};

const PAGE_ROWS: usize = 1024;

#[derive(Clone)]
enum Page {
    Own(Vec<Movement>),
    /// From this row of the newest list.
    Shared(usize),
}

#[derive(Clone, Default)]
pub struct MovementTable {
    pages: Vec<Page>,
    len: usize,
    /// Only the newest is kept, so that no page holds an old one in memory.
    list: Option<Arc<Recycled<Movement>>>,
}

impl MovementTable {
    pub fn len(&self) -> usize {
        self.len
    }

    /// New rows rest at the origin.
    pub fn grow_to(&mut self, len: usize) {
        while self.len < len {
            let (page, resting) = (self.len / PAGE_ROWS, Movement::resting(Pose::IDENTITY.into()));
            self.pages.resize(page + 1, Page::Own(Vec::new()));
            self.len = len.min((page + 1) * PAGE_ROWS);
            let rows = self.len - page * PAGE_ROWS;
            self.own_page(page).resize(rows, resting);
        }
    }

    /// Takes in a tick's movements.
    pub fn set(&mut self, movements: &Movements) {
        let mut shared =
            vec![None; if self.list.is_some() || movements.list.len() >= PAGE_ROWS { self.pages.len() } else { 0 }];
        let mut first = 0;
        for run in &movements.runs {
            for (page, rows) in by_page(run.start as usize..run.end as usize) {
                let next = first + rows.len();
                if rows.len() == PAGE_ROWS {
                    shared[page] = Some(first);
                } else {
                    self.own_page(page)[rows].copy_from_slice(&movements.list[first..next]);
                }
                first = next;
            }
        }
        for (page, &first) in shared.iter().enumerate() {
            match first {
                Some(first) => self.pages[page] = Page::Shared(first),
                None => _ = self.own_page(page),
            }
        }
        self.list = shared.iter().any(Option::is_some).then(|| Arc::clone(&movements.list));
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
        table.grow_to(1500);
        table.grow_to(5000);
        for (tick, runs) in (1..).zip([[0..3, 7..5000], [1024..3072, 4999..5000], [0..2048, 2050..2051], [1..2, 4..5]])
        {
            let mut list = Recycled::new(recycler.clone());
            for slot in runs.clone().into_iter().flatten() {
                expected[slot as usize] = 10 * slot + tick;
                list.push(Movement { tick: 10 * slot + tick, ..table[0] });
            }
            table.set(&Movements { runs: runs.into(), list: Arc::new(list) });
            (table[1100 * tick].tick, expected[1100 * tick as usize]) = (9, 9);
            assert_eq!(table.pieces(0..5000).flatten().map(|row| row.tick).collect::<Vec<_>>(), expected);
        }
        assert_eq!(recycled.try_iter().count(), 4);
    }
}
