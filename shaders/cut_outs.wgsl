// Forward shading for surfaces with holes, in a multisampled target. The rasteriser knows nothing of a hole's edge, so a
// fragment shader has to find it at each sample.
//
// This is a module of its own, because an adapter that cannot shade at each sample would refuse all of `forward.wgsl`.

#import color
#import color_map
#import forward
#import geometry
#import maps
#import math

// Coverage is read from this mip level on, and from this many levels finer than the colour is.
const NEAREST_COVERAGE = 0.75;
const SHARPER = 0.5;

// `Interpolants` at the position of one sample. A fragment shader that takes them runs once for each sample.
struct SampleInterpolants {
    @builtin(position) @invariant pixel: vec4f,
    @location(0) @interpolate(perspective, sample) position: vec3f,
    @location(1) @interpolate(perspective, sample) normal: vec3f,
    @location(2) @interpolate(perspective, sample) tangent: vec4f,
    @location(3) @interpolate(perspective, sample) uvs: vec4f,
    @location(4) @interpolate(perspective, sample) color: vec4f,
    @location(5) @interpolate(flat) cell_or_start: vec4f,
    @location(6) @interpolate(perspective, sample) local_and_scale: vec4f,
    @location(7) @interpolate(perspective, sample) depth: f32,
    @location(8) @interpolate(perspective, sample) ray: vec3f,
    @location(9) @interpolate(flat) instance: vec4u,
    // A number from 0 to 1 that belongs to the triangle, and stays the same as the triangle moves.
    @location(10) @interpolate(flat) seed: f32,
    @location(11) uvs_at_center: vec4f,
}

fn for_samples(v: Interpolants, instance_seed: u32) -> SampleInterpolants {
    let bits = bitcast<vec3i>(v.local_and_scale.xyz);
    let seed = hash(vec2(bits.x ^ (bits.y >> 3u), bits.z ^ i32(instance_seed)));
    return SampleInterpolants(
        v.pixel, v.position, v.normal, v.tangent, v.uvs, v.color, v.cell_or_start, v.local_and_scale, v.depth, v.ray, v.instance,
        seed, v.uvs,
    );
}

fn fragment_of(s: SampleInterpolants) -> Interpolants {
    return Interpolants(
        s.pixel, s.position, s.normal, s.tangent, s.uvs, s.color, s.cell_or_start, s.local_and_scale, s.depth, s.ray, s.instance,
    );
}

// These three entry points do what their namesakes in `lib/geometry.wgsl` do.
@vertex
fn rigid_for_samples(vertex: MeshVertex) -> SampleInterpolants {
    return for_samples(transform_node_vertex(vertex, transforms[vertex.slot].matrix), vertex.slot);
}

@vertex
fn deformed_for_samples(rest: MeshVertex, deformation: Deformation) -> SampleInterpolants {
    return for_samples(deform_vertex(rest, deformation), rest.slot);
}

@vertex
fn particle_for_samples(corner: ParticleCorner) -> SampleInterpolants {
    return for_samples(transform_corner(corner), 0u);
}

// Returns the colour map at one sample, with straight alpha.
//
// Up close, the sample reads its own alpha. Further off, all of a pixel's samples read its coverage from the mipmaps, and
// that share of them is kept, which is steadier than four point samples. Each triangle keeps them in an order of its
// own, so that layers of leaves add up as they would by chance.
fn color_at_sample(sample: SampleInterpolants, index: u32) -> vec4f {
    if slot_of(COLOR_MAP) == NO_SLOT {
        return vec4(1.0);
    }
    var fragment = fragment_of(sample);
    let at_sample = filtered_color(point_of(COLOR_MAP, fragment), fragment);
    if !holds_coverage {
        return select(at_sample, straight(at_sample), is_premultiplied);
    }
    let own = color_map_point(point_of(COLOR_MAP, fragment), fragment);
    fragment.uvs = sample.uvs_at_center;
    let pixel = color_map_point(point_of(COLOR_MAP, fragment), fragment);
    let is_near = pixel.level < NEAREST_COVERAGE;
    let level = select(max(pixel.level - SHARPER, 1.0), 0.0, is_near);
    let sharp = textureSampleLevel(texture_0, sampler_0, select(pixel.uv, own.uv, is_near), level);
    let threshold = pixel_threshold(sample.pixel.xy, sample.seed + f32(index) / f32(MULTISAMPLES));
    return cut_out(at_sample, sharp, level, threshold);
}

fn painted_sample(sample: SampleInterpolants, index: u32, front: bool) -> Painted {
    return painted_with(color_at_sample(sample, index), fragment_of(sample), front);
}

// One invocation shades one sample.
@fragment
fn shade_sample(
    sample: SampleInterpolants,
    @builtin(sample_index) index: u32,
    @builtin(front_facing) front: bool,
) -> @location(0) vec4f {
    return shaded_or_discarded(painted_sample(sample, index, front), fragment_of(sample), front);
}

// One invocation is one sample of a depth prepass, which leaves the colour unchanged.
@fragment
fn test_sample(
    sample: SampleInterpolants,
    @builtin(sample_index) index: u32,
    @builtin(front_facing) front: bool,
) -> @location(0) vec4f {
    if !keeps_depth(painted_sample(sample, index, front).alpha, fragment_of(sample)) {
        discard;
    }
    return vec4(0.0);
}

// Returns the colour map over a whole pixel, as it is stored. The pixel's centre may lie in a hole although some of its
// samples do not, so a little of each corner is added.
fn color_around(fragment: Interpolants) -> vec4f {
    let at = point_of(COLOR_MAP, fragment);
    var corners = vec4(0.0);
    for (var i = 0u; i < 4u; i++) {
        let offset = vec2f(vec2(i & 1u, i >> 1u)) - 0.5;
        corners += filtered_color(MapPoint(at.uv + at.gradients * offset, at.gradients), fragment);
    }
    return mix(filtered_color(at, fragment), corners / 4.0, 1.0 / 64.0);
}

// One invocation shades one pixel of a cut-out, for the samples at which the prepass left its depth.
@fragment
fn shade_tested(fragment: Interpolants, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    var texel = vec4(1.0);
    if slot_of(COLOR_MAP) != NO_SLOT {
        texel = color_around(fragment);
    }
    let textured = painted_with(select(texel, straight(texel), is_premultiplied), fragment, front);
    let color = shaded(textured, fragment, front);
    // Another surface in the same plane leaves the same depth, and must still show through the holes.
    if is_premultiplied && texel.a <= 0.0 {
        discard;
    }
    return color;
}
