// Minifies a colour map so that a flipbook's cells stay apart and a cut-out keeps its coverage.

#import color

// The texture coordinates and the mip level of one read.
struct LevelPoint {
    uv: vec2f,
    level: f32,
}

// Returns the mip level that the hardware would choose for these gradients, in a texture of this many texels.
fn mip_level(gradients: mat2x2f, texels: vec2f) -> f32 {
    return log2(max(max(length(gradients[0] * texels), length(gradients[1] * texels)), 1e-6));
}

// Returns a read that stays inside one cell of a flipbook. `cell` has the cell's column and row in xy, and the numbers
// of columns and rows in zw. `size` is that of the whole sheet in texels.
fn within_cell(uv: vec2f, gradients: mat2x2f, cell: vec4f, size: vec2u) -> LevelPoint {
    let cells = max(vec2u(cell.zw), vec2(1u));
    let texels = vec2f(size) / cell.zw;
    // Up to the mip level `aligned`, no texel lies in two cells, so a margin of half a texel is enough. Beyond it the
    // margin is two texels, which covers this read's filter and the one that made the mipmaps.
    let halvings = firstTrailingBit(size / cells);
    let aligned = select(-1.0, f32(min(halvings.x, halvings.y)), all(size % cells == vec2(0u)));
    let coarsest = max(max(aligned, f32(firstLeadingBit(max(min(size.x / cells.x, size.y / cells.y), 1u))) - 3.0), 0.0);
    let level = clamp(mip_level(gradients, texels), 0.0, coarsest);
    let margin = min(select(2.0, 0.5, level <= aligned) * exp2(ceil(level)) / texels, vec2(0.5));
    return LevelPoint((cell.xy + clamp(uv, margin, 1.0 - margin)) / cell.zw, level);
}

// Returns a pixel's threshold for `cut_out`, from Roberts's R2 sequence.
fn pixel_threshold(pixel: vec2f, phase: f32) -> f32 {
    return fract(dot(floor(pixel), vec2(0.7548777, 0.5698403)) + phase);
}

// Returns a cut-out's colour and alpha. Beyond level 0, the alpha of `sharp` is the share of texels that pass the
// cutoff. Thresholds are spread evenly from 0 to 1, so that share of fragments is kept. Wyman and McGuire 2017, "Hashed
// Alpha Testing".
fn cut_out(filtered: vec4f, sharp: vec4f, level: f32, threshold: f32) -> vec4f {
    // A little of `sharp` is added, so that there is a colour even where the anisotropic filter read only transparent
    // texels.
    let color = straight(filtered + sharp / 64.0).rgb;
    return vec4(color, select(sharp.a, f32(sharp.a > 0.002 + 0.996 * threshold), level > 0.0));
}
