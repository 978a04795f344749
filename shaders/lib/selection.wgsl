// The set of nodes that a frame poses again. All other nodes keep their transforms.

var<uniform> selection: Selection;
var<storage> selected: array<u32>;

// Returns the slot of an invocation's node, or NONE if the invocation has nothing to do.
fn selected_slot(invocation: u32) -> u32 {
    let slot = select(invocation, selected[invocation * selection.is_listed], selection.is_listed != 0u);
    return select(NONE, slot, invocation < selection.count);
}
