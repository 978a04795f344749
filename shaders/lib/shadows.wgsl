// Reads the shadow atlas, to find the share of a light that reaches a point.

#import filtering
#import lamps
#import lights
#import math

// Returns one bilinear depth comparison at a position in the atlas, which is given in texels.
fn compare(texel: vec2f, depth: f32) -> f32 {
    let uv = texel / vec2f(textureDimensions(shadow_atlas));
    return textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv, depth);
}

// Returns the weighted sum of three comparisons in one row.
fn compare_row(columns: vec3f, weights: vec3f, row: f32, depth: f32) -> f32 {
    let lit = vec3(
        compare(vec2(columns.x, row), depth),
        compare(vec2(columns.y, row), depth),
        compare(vec2(columns.z, row), depth),
    );
    return dot(lit, weights);
}

// A tent filter five texels wide, as three columns and three rows of bilinear comparisons, with the weights of each.
struct Tent {
    columns: vec3f,
    rows: vec3f,
    across: vec3f,
    down: vec3f,
}

// Returns the tent about a position in the atlas. Each comparison is placed between two texels by their weights, as in
// Castaño 2013, "Shadow Mapping Summary".
fn tent_at(texel: vec2f) -> Tent {
    let corner = floor(texel + 0.5);
    let f = texel + 0.5 - corner;
    let weights = mat3x2f(4.0 - 3.0 * f, vec2(7.0), 1.0 + 3.0 * f);
    let first = corner - 2.5 + (3.0 - 2.0 * f) / weights[0];
    let middle = corner - 0.5 + (3.0 + f) / weights[1];
    let last = corner + 1.5 + f / weights[2];
    let positions = transpose(mat3x2f(first, middle, last));
    let shares = transpose(weights) * (1.0 / 12.0);
    return Tent(positions[0], positions[1], shares[0], shares[1]);
}

// Returns the lit share at a position in the atlas. A soft shadow uses the tent filter.
fn filtered_shadow(texel: vec2f, depth: f32, is_soft: bool) -> f32 {
    if !is_soft {
        return compare(texel, depth);
    }
    let tent = tent_at(texel);
    let rows = vec3(
        compare_row(tent.columns, tent.across, tent.rows.x, depth),
        compare_row(tent.columns, tent.across, tent.rows.y, depth),
        compare_row(tent.columns, tent.across, tent.rows.z, depth),
    );
    return dot(rows, tent.down);
}

// Returns the lit share of a whole pixel. `point` is a position in the atlas and a depth, and `footprint` is the pixel's
// in the same terms. The nine comparisons are those of `filtered_shadow`, but each also goes to a part of the pixel. As
// the pixel outgrows the tent, the tent gives way to an even grid over the pixel.
fn shadow_over_pixel(point: vec3f, footprint: mat2x3f) -> f32 {
    let tent = tent_at(point.xy);
    let evenness = saturate((length(footprint[0].xy) + length(footprint[1].xy) - 2.0) / 8.0);
    let xs = mix(tent.columns, point.xxx, evenness);
    let ys = mix(tent.rows, point.yyy, evenness);
    let across = mix(tent.across, vec3(1.0 / 3.0), evenness);
    let down = mix(tent.down, vec3(1.0 / 3.0), evenness);
    // The grid is turned, so that no two comparisons share a row or a column of the pixel.
    let column_step = footprint * (vec2(3.0, 1.0) / 9.0);
    let row_step = footprint * (vec2(-1.0, 3.0) / 9.0);
    let columns = mat3x3f(
        vec3(xs.x, 0.0, 0.0) - column_step,
        vec3(xs.y, 0.0, 0.0),
        vec3(xs.z, 0.0, 0.0) + column_step,
    );
    let rows = vec3(
        compare_shifted(columns, across, vec3(0.0, ys.x, point.z) - row_step),
        compare_shifted(columns, across, vec3(0.0, ys.y, point.z)),
        compare_shifted(columns, across, vec3(0.0, ys.z, point.z) + row_step),
    );
    return dot(rows, down);
}

// Returns the weighted sum of the comparisons at three points, each moved by `shift`.
fn compare_shifted(points: mat3x3f, weights: vec3f, shift: vec3f) -> f32 {
    let lit = vec3(
        compare(points[0].xy + shift.xy, points[0].z + shift.z),
        compare(points[1].xy + shift.xy, points[1].z + shift.z),
        compare(points[2].xy + shift.xy, points[2].z + shift.z),
    );
    return dot(lit, weights);
}

// Returns the normal-offset bias, in texels. It moves a receiver off its surface by as much as the surface's slope
// rises across the filter. That removes shadow acne without the gap at contact that a bias along the light would open.
fn normal_offset(normal: vec3f, toward_light: vec3f, is_soft: bool) -> vec3f {
    let filter_radius = select(1.0, 2.5, is_soft);
    let sine = sqrt(saturate(1.0 - square(dot(normal, toward_light))));
    return normal * (sine * (filter_radius + 0.5)) + toward_light * 0.75;
}

// The two finest cascades that hold a point. One that is missing has a radius of zero.
struct CascadeChoice {
    finest: Cascade,
    next: Cascade,
    // The weight of `finest`, which falls to zero at the edge of its sphere.
    share: f32,
}

// Makes `cascade` the finest choice if it holds the point. Call it for each cascade from the coarsest to the finest.
fn prefer(choice: CascadeChoice, cascade: Cascade, point: vec3f) -> CascadeChoice {
    let inside = cascade.radius - distance(point, cascade.center);
    if inside <= 0.0 {
        return choice;
    }
    return CascadeChoice(cascade, choice.finest, min(inside / (CASCADE_BLEND * cascade.radius), 1.0));
}

// Converts a footprint from a sun's axes to texels and depth. A very long one is shortened, so that it stays in the
// cascade's tile: the next tile may hold what a lamp drew long ago. `local` is the position from the cascade's centre.
fn in_atlas(footprint: mat2x3f, local: vec2f, cascade: Cascade) -> mat2x3f {
    let size = length(footprint[0]) + length(footprint[1]);
    let per_metre = vec3(cascade.atlas_per_metre, cascade.depth_per_metre);
    // No comparison lies farther from the position than half of `size`.
    let to_edge = cascade.radius - max(abs(local.x), abs(local.y));
    let longest = clamp(2.0 * to_edge, 0.0, CASCADE_BLEND * cascade.radius);
    let scale = per_metre * min(longest / max(size, 1e-9), 1.0);
    return mat2x3f(footprint[0] * scale, footprint[1] * scale);
}

// Returns the share of a sun's light that reaches a point, or in a multisampled picture a pixel's `footprint` about it.
fn sun_shadow(sun: Sun, position: vec3f, normal: vec3f, footprint: mat2x3f, cascade_count: u32, is_soft: bool) -> f32 {
    let axes = mat3x3f(sun.right, sun.up, sun.toward);
    let point = position * axes;
    let offset = normal_offset(normal, sun.toward, is_soft) * axes;
    var choice: CascadeChoice;
    if cascade_count > 3u { choice = prefer(choice, sun.cascades[3], point); }
    if cascade_count > 2u { choice = prefer(choice, sun.cascades[2], point); }
    if cascade_count > 1u { choice = prefer(choice, sun.cascades[1], point); }
    choice = prefer(choice, sun.cascades[0], point);

    var lit = 1.0;
    var cascade = choice.finest;
    var share = choice.share;
    // The loop runs a second time only where the finest cascade blends into the next.
    for (var remaining = 1.0; cascade.radius > 0.0; ) {
        let local = point - cascade.center + offset * cascade.texel;
        let depth = (local.z + cascade.radius) * cascade.depth_per_metre;
        let texel = cascade.atlas_center + local.xy * cascade.atlas_per_metre;
        if is_multisampled && is_soft {
            let in_texels = in_atlas(transpose(axes) * footprint * sun.footprint_share, local.xy, cascade);
            lit -= share * (1.0 - shadow_over_pixel(vec3(texel, depth), in_texels));
        } else {
            lit -= share * (1.0 - filtered_shadow(texel, depth, is_soft));
        }
        remaining -= share;
        if cascade_count == 1u || remaining <= 0.0 || choice.next.radius == 0.0 {
            break;
        }
        cascade = choice.next;
        share = remaining;
    }
    return lit;
}

// Returns the share of a lamp's light that reaches a point. The lamp must have tiles in the shadow atlas.
fn lamp_shadow(lamp: PlacedLamp, position: vec3f, normal: vec3f, is_soft: bool) -> f32 {
    let away = position - lamp.position;
    let offset = normal_offset(normal, -unit(away), is_soft) * length(away);
    var lit = 1.0;
    var first_tile = lamp.first_tile;
    var weight = lamp.weight;
    // The loop runs a second time only for a lamp that is changing the size of its tiles.
    loop {
        let biased = away + offset * lighting.shadow_tiles[first_tile].texel;
        // The faces of a cube are in the order +X, -X, +Y, -Y, +Z, -Z.
        let size = abs(biased);
        let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
        let face = select(0u, 2u * axis + u32(biased[axis] < 0.0), lamp.face_count > 1u);
        let tile = lighting.shadow_tiles[first_tile + face];
        let projected = tile.atlas_from_lamp * vec4(biased, 1.0);
        // At the edge of a wide cone the bias can pass the tile's border, and the next tile may hold anything.
        let texel = clamp(projected.xy / projected.w, tile.center - tile.limit, tile.center + tile.limit);
        lit -= weight * (1.0 - filtered_shadow(texel, projected.z / projected.w, is_soft));
        if first_tile != lamp.first_tile || lamp.coarse_weight == 0.0 {
            break;
        }
        first_tile += lamp.face_count;
        weight = lamp.coarse_weight;
    }
    return max(lit, 0.0);
}
