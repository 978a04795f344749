// The buffer of all materials, in which each instance names its row, and the timing of flipbooks.

override has_flipbook = false;

var<storage> materials: array<MaterialRow>;

// Returns the whole frames that have passed since the flipbook's clock read `start`.
fn frames_since(book: FlipbookGrid, start: vec2u) -> u32 {
    return book.clock.x - start.x - u32(book.clock.y < start.y);
}

// Returns the column and row of the cell that shows in xy, and the numbers of columns and rows in zw.
fn flipbook_cell(book: FlipbookGrid, elapsed: u32) -> vec4f {
    let last = book.count - 1u;
    let there_and_back = elapsed % max(2u * last, 1u);
    let repeating = select(elapsed % book.count, min(there_and_back, 2u * last - there_and_back), book.mode == FLIPBOOK_PING_PONG);
    let frame = select(repeating, min(elapsed, last), book.mode == FLIPBOOK_ONCE);
    return vec4f(vec4(frame % book.cells.x, frame / book.cells.x, book.cells));
}
