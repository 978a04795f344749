// From a material and a fragment to the surface that lighting sees.

override is_cut_out: bool;
override has_flipbook: bool;

const FLIPBOOK_ONCE = 1u;
const FLIPBOOK_PING_PONG = 2u;

struct Factors {
    color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    specular_color: vec3f,
    specular: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    absorption: vec3f,
    thickness: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    transmission: f32,
    ior: f32,
    iridescence: f32,
    film_ior: f32,
    thinnest_film: f32,
    thickest_film: f32,
}

struct FlipbookGrid {
    // Whole frames, then 2^-32 parts of one.
    clock: vec2u,
    cells: vec2u,
    count: u32,
    mode: u32,
}

struct MapPlacement {
    x_axis: vec2f,
    y_axis: vec2f,
    offset: vec2f,
    @size(8) uv_set: u32,
}

struct MaterialBlock {
    factors: Factors,
    flipbook: FlipbookGrid,
    @align(16) maps: array<MapPlacement, 16>,
}

@group(2) @binding(0) var<uniform> material: MaterialBlock;

fn flipbook_cell(start: vec2u) -> vec2f {
    let book = material.flipbook;
    let elapsed = book.clock.x - start.x - u32(book.clock.y < start.y);
    let last = book.count - 1u;
    let there_and_back = elapsed % max(2u * last, 1u);
    let repeating = select(elapsed % book.count, min(there_and_back, 2u * last - there_and_back), book.mode == FLIPBOOK_PING_PONG);
    let frame = select(repeating, min(elapsed, last), book.mode == FLIPBOOK_ONCE);
    return vec2f(vec2(frame % book.cells.x, frame / book.cells.x));
}

fn sample_map(map: u32, fragment: Fragment) -> vec4f {
    let placement = material.maps[map];
    let source = select(fragment.uvs.xy, fragment.uvs.zw, placement.uv_set != 0u);
    var uv = placement.x_axis * source.x + placement.y_axis * source.y + placement.offset;
    if has_flipbook {
        // Half a texel in from the cell's edge, or the filter would reach the next frame.
        let cells = vec2f(material.flipbook.cells);
        let margin = min(0.5 * cells / vec2f(textureDimensions(texture_0)), vec2(0.5));
        uv = (fragment.flipbook_cell + clamp(uv, margin, 1.0 - margin)) / cells;
    }
    return sample_slot(slot_of(map), uv);
}

fn base_color(fragment: Fragment) -> vec4f {
    return material.factors.color * fragment.color * sample_map(COLOR_MAP, fragment);
}

fn is_cut_away(alpha: f32) -> bool {
    return is_cut_out && alpha < material.factors.alpha_cutoff;
}

fn mapped_normal(map: u32, strength: f32, fragment: Fragment, front: bool) -> vec3f {
    var normal = fragment.normal;
    if slot_of(map) != 15u {
        let bump = (sample_map(map, fragment).xyz * 2.0 - 1.0) * vec3(strength, strength, 1.0);
        normal = mat3x3f(fragment.tangent.xyz, cross(normal, fragment.tangent.xyz) * fragment.tangent.w, normal) * bump;
    }
    return unit(select(-normal, normal, front));
}

fn standard_surface(fragment: Fragment, front: bool, color: vec3f) -> Standard {
    let factors = material.factors;
    let packed = sample_map(METALLIC_ROUGHNESS_MAP, fragment);
    return Standard(
        color,
        mix(1.0, sample_map(OCCLUSION_MAP, fragment).r, factors.occlusion_strength),
        mapped_normal(NORMAL_MAP, factors.normal_scale, fragment, front),
        factors.roughness * packed.g,
        factors.emissive * sample_map(EMISSIVE_MAP, fragment).rgb,
        factors.metallic * packed.b,
    );
}
