// The table of all materials. An instance names its row.

override has_flipbook = false;

struct Factors {
    color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    specular_color: vec3f,
    specular: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    absorption: vec3f,
    thickness: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    transmission: f32,
    ior: f32,
    iridescence: f32,
    film_ior: f32,
    thinnest_film: f32,
    thickest_film: f32,
    anisotropy: f32,
    anisotropy_rotation: f32,
    dispersion: f32,
    params: array<vec4f, 2>,
}

struct FlipbookGrid {
    // Whole frames, then 2^-32 parts of one.
    clock: vec2u,
    cells: vec2u,
    count: u32,
    mode: u32,
}

struct MaterialRow {
    factors: Factors,
    flipbook: FlipbookGrid,
    // In `store`, by kind of map.
    uv_transforms: u32,
}

var<storage> materials: array<MaterialRow>;

fn frames_since(book: FlipbookGrid, start: vec2u) -> u32 {
    return book.clock.x - start.x - u32(book.clock.y < start.y);
}

// The cell that shows, and how many there are across and down.
fn flipbook_cell(book: FlipbookGrid, elapsed: u32) -> vec4f {
    let last = book.count - 1u;
    let there_and_back = elapsed % max(2u * last, 1u);
    let repeating = select(elapsed % book.count, min(there_and_back, 2u * last - there_and_back), book.mode == FLIPBOOK_PING_PONG);
    let frame = select(repeating, min(elapsed, last), book.mode == FLIPBOOK_ONCE);
    return vec4f(vec4(frame % book.cells.x, frame / book.cells.x, book.cells));
}
