// The nodes that a frame resolves. The rest keep the transforms that they had.

var<uniform> selection: Selection;
var<storage> selected: array<u32>;

// NONE for a thread with nothing to do.
fn selected_slot(thread: u32) -> u32 {
    let slot = select(thread, selected[thread * selection.is_listed], selection.is_listed != 0u);
    return select(NONE, slot, thread < selection.count);
}
