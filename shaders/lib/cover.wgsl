// Blends the layers that cover a terrain. `render/plan/cover.rs` says which texture slot holds each picture.
//
// Level ground takes the layers' pictures from above. A cliff takes them from the side, as in triplanar mapping, but
// from the nearest of eight bearings, so that a cliff that runs diagonally is not stretched either.

#import geometry
#import hooks
#import maps
#import material
#import math
#import tangents
#import view

// These two words have a bit for each texture slot that holds a picture, and for each unlit layer among lit ones.
override filled_slots: u32;
override unlit_layers: u32;

const BEARINGS = 8.0;
// The share of the angle between two bearings over which their projections blend.
const BEARING_BLEND = 0.4;
// The projections from above and from the side blend between slopes of 52° and 37°, which have these cosines.
const SIDE_BLEND = vec2(0.62, 0.8);
// The most that the cosine which chooses a projection may differ from that of the triangle's own slope.
const CREASE = 0.2;

// Without a splat map, the layers change between these slopes' cosines, of 49° and 37°, and between these fractions of
// the terrain's height. The first two match the colours of a terrain with no layers.
const CLIFF_BLEND = vec2(0.66, 0.8);
const SHORE_BLEND = vec2(0.28, 0.32);
const PEAK_BLEND = vec2(0.75, 0.85);

// A fragment in the terrain's own axes. Lengths are in the world's metres, so a node's scale stretches no picture.
struct GroundPoint {
    // The position from the corner at −X and −Z, and its derivatives across and down the screen.
    position: vec3f,
    steps: mat2x3f,
    normal: vec3f,
    // The terrain's width and length.
    extent: vec2f,
    world_from_ground: mat3x3f,
}

// A planar projection: the directions of a picture's right and bottom, and its share of the fragment.
struct Projection {
    right: vec3f,
    down: vec3f,
    weight: f32,
}

// What one layer's pictures hold at a point.
struct LayerTexel {
    color: vec3f,
    // The normal in tangent space.
    bump: vec3f,
}

fn has_bit(word: u32, bit: u32) -> bool {
    return ((word >> bit) & 1u) != 0u;
}

fn ramp(edges: vec2f, value: f32) -> f32 {
    return smoothstep(edges.x, edges.y, value);
}

fn ground_point(fragment: Interpolants, size: vec3f) -> GroundPoint {
    let x_axis = fragment.tangent.xyz;
    let y_axis = fragment.cell_or_start.xyz;
    let z_axis = unit(cross(x_axis, y_axis)) * fragment.tangent.w;
    let axes = mat3x3f(unit(x_axis), unit(y_axis), unit(z_axis));
    let scale = vec3(length(x_axis), length(y_axis), length(z_axis));
    let local = fragment.local_and_scale.xyz;
    let extent = max(size.xz * scale.xz, vec2(1e-12));
    let position = local * scale + 0.5 * vec3(extent.x, 0.0, extent.y);
    let steps = mat2x3f(dpdx(local) * scale, dpdy(local) * scale);
    return GroundPoint(position, steps, unit(fragment.normal * axes), extent, axes);
}

// Returns the weights that the splat map gives. Its outer texels lie on the terrain's edges, as a heightmap's do.
fn splat_weights(uv: vec2f) -> vec4f {
    let texels = vec2f(textureDimensions(texture_8));
    let texel = textureSampleBias(texture_8, sampler_8, (uv * (texels - 1.0) + 0.5) / texels, view.mip_bias);
    let layers = vec4(0u, 1u, 2u, 3u);
    let given = select(vec4(0.0), vec4(texel.rgb, 0.0), layers < vec4(layer_count));
    let total = dot(given, vec4(1.0));
    let left = select(vec4(0.0), vec4(saturate(1.0 - total)), layers + 1u == vec4(layer_count));
    return given / max(total, 1.0) + left;
}

// Returns the weights at a fraction of the terrain's height, and on a slope with this cosine.
fn natural_weights(height: f32, cosine: f32) -> vec4f {
    let level = ramp(CLIFF_BLEND, cosine);
    let inland = ramp(SHORE_BLEND, height);
    let peak = select(0.0, ramp(PEAK_BLEND, height), layer_count == 4u);
    switch layer_count {
        case 1u: { return vec4(1.0, 0.0, 0.0, 0.0); }
        case 2u: { return vec4(level, 1.0 - level, 0.0, 0.0); }
        default: { return vec4(level * (1.0 - inland), level * (inland - peak), 1.0 - level, level * peak); }
    }
}

// Returns the projection onto a cliff that faces one of the bearings, which are counted from +Z towards +X.
fn from_side(bearing: f32, weight: f32) -> Projection {
    let angle = TAU * fract(bearing / BEARINGS);
    return Projection(vec3(cos(angle), 0.0, -sin(angle)), vec3(0.0, -1.0, 0.0), weight);
}

// Returns the projections from above, from the nearest bearing and from the next nearest. Their weights sum to one.
fn projections_onto(ground: GroundPoint) -> array<Projection, 3> {
    // At the lip and the foot of a cliff, the smooth normal is far from the triangle's. By itself it would choose a
    // projection that meets the triangle edge on, and draws streaks.
    let face = abs(unit(cross(ground.steps[0], ground.steps[1])).y);
    let above = ramp(SIDE_BLEND, clamp(ground.normal.y, face - CREASE, face + CREASE));
    // The small offset keeps the angle defined on level ground.
    let bearing = atan2(ground.normal.x + 1e-9, ground.normal.z + 1e-9) * BEARINGS / TAU;
    let nearest = round(bearing);
    let next = ramp(0.5 + BEARING_BLEND * vec2(-0.5, 0.5), abs(bearing - nearest));
    return array(
        Projection(vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0), above),
        from_side(nearest, (1.0 - above) * (1.0 - next)),
        from_side(nearest + sign(bearing - nearest), (1.0 - above) * next),
    );
}

// Returns where a projection reads a picture that covers the terrain once.
fn projected(ground: GroundPoint, projection: Projection) -> MapPoint {
    let uv_from_ground = transpose(mat2x3f(projection.right / ground.extent.x, projection.down / ground.extent.y));
    return MapPoint(uv_from_ground * ground.position, uv_from_ground * ground.steps * exp2(view.mip_bias));
}

// Reads one layer's pictures, and multiplies them by its weight. A layer with no weight is not read.
fn read_layer(
    layer: u32,
    color_map: texture_2d<f32>,
    color_sampler: sampler,
    normal_map: texture_2d<f32>,
    normal_sampler: sampler,
    once: MapPoint,
    tiling: vec2f,
    weight: f32,
) -> LayerTexel {
    let at = tiled(once, tiling);
    var texel = LayerTexel(vec3(1.0), vec3(0.0, 0.0, 1.0));
    if has_bit(filled_slots, layer) && weight > 0.0 {
        texel.color = textureSampleGrad(color_map, color_sampler, at.uv, at.gradients[0], at.gradients[1]).rgb;
    }
    if has_bit(filled_slots, FIRST_LAYER_NORMAL_SLOT + layer) && weight > 0.0 {
        let encoded = textureSampleGrad(normal_map, normal_sampler, at.uv, at.gradients[0], at.gradients[1]).xyz;
        texel.bump = (encoded * 2.0 - 1.0) * vec3(sign(tiling), 1.0);
    }
    return LayerTexel(texel.color * weight, texel.bump * weight);
}

// Adds one layer's share to the paint. `color` is its colour map, already multiplied by its weight.
fn with_layer(sum: Paint, layer: u32, ids: vec4u, color: vec3f, weights: vec4f, tint: vec3f) -> Paint {
    if layer >= layer_count {
        return sum;
    }
    let factors = materials[ids[layer]].factors;
    let weight = weights[layer];
    var out = sum;
    out.emissive += factors.emissive * weight;
    if has_bit(unlit_layers, layer) {
        // Among lit layers, an unlit one is a rough, black metal that gives off its colour, and so reflects nothing.
        out.emissive += factors.color.rgb * color * tint;
        out.metallic += weight;
        out.roughness += weight;
    } else {
        out.color += vec4(factors.color.rgb * color, 0.0);
        out.metallic += factors.metallic * weight;
        out.roughness += factors.roughness * weight;
    }
    return out;
}

// Returns the paint of a fragment of a terrain that has layers.
fn cover_paint(fragment: Interpolants, front: bool) -> Paint {
    let cover = materials[material_of(fragment)].cover;
    let ids = cover.layers;
    let ground = ground_point(fragment, cover.size);
    var weights = natural_weights(fragment.local_and_scale.y / max(cover.size.y, 1e-12), ground.normal.y);
    if has_bit(filled_slots, SPLAT_SLOT) {
        weights = splat_weights(fragment.uvs.xy);
    }
    let tilings = mat4x2f(
        materials[ids.x].factors.tiling,
        materials[ids.y].factors.tiling,
        materials[ids.z].factors.tiling,
        materials[ids.w].factors.tiling,
    );

    // The loop visits only the projections that have a weight, which on most ground is one. A software rasteriser runs
    // both sides of a branch, and finishes the turn in which a loop breaks, so the test comes at the loop's end.
    var projections = projections_onto(ground);
    let last = u32(projections[1].weight > 0.0) + u32(projections[2].weight > 0.0);
    var colors = mat4x3f();
    var normal = vec3(0.0);
    var index = u32(projections[0].weight == 0.0);
    loop {
        let projection = projections[index];
        let at = projected(ground, projection);
        let shares = weights * projection.weight;
        let a = read_layer(0u, texture_0, sampler_0, texture_4, sampler_4, at, tilings[0], shares.x);
        let b = read_layer(1u, texture_1, sampler_1, texture_5, sampler_5, at, tilings[1], shares.y);
        let c = read_layer(2u, texture_2, sampler_2, texture_6, sampler_6, at, tilings[2], shares.z);
        let d = read_layer(3u, texture_3, sampler_3, texture_7, sampler_7, at, tilings[3], shares.w);
        colors += mat4x3f(a.color, b.color, c.color, d.color);
        let frame = tangent_frame(ground.normal, vec4(along_surface(projection.right, ground.normal), 1.0));
        normal += frame * (a.bump + b.bump + c.bump + d.bump);
        if index >= last {
            break;
        }
        index++;
    }

    let world_normal = ground.world_from_ground * select(-normal, normal, front);
    let tint = tint_of(fragment).rgb;
    var sum = Paint(vec4(0.0, 0.0, 0.0, 1.0), vec3(0.0), 0.0, 0.0, unit(world_normal));
    sum = with_layer(sum, 0u, ids, colors[0], weights, tint);
    sum = with_layer(sum, 1u, ids, colors[1], weights, tint);
    sum = with_layer(sum, 2u, ids, colors[2], weights, tint);
    return with_layer(sum, 3u, ids, colors[3], weights, tint);
}
