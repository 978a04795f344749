// The ambient light of one sample of a film frame. It tests a few directions against shadow maps, and takes the sky's
// light where a direction is open and the blocker's light where it is not.
//
// The sky's light with no shadows is known, and serves as a control variate: the directions only estimate the
// difference from it. An open surface is then exact, and so is one among things as bright as the sky.

#import lights
#import math
#import sampling
#import shading

const LOBE_RAYS = 4u;
// The normal-offset bias in texels, which is a little over half a diagonal. A bias towards the sky would let light in
// at every corner.
const NORMAL_OFFSET = 0.9;

// A point in one of the sky's cascades.
struct SkyPoint {
    // The cascade's index, or NONE for a point beyond them all, where nothing is shadowed.
    cascade: u32,
    // The offset from the cascade's centre, in radii.
    local: vec3f,
}

// Sums over the sample's directions, each weighted by one lobe.
struct Gathered {
    weight: f32,
    sky: vec3f,
    open_sky: vec3f,
    bounced: vec3f,
    // The total weight of the open directions, and that of the blocked ones whose blocker a bounce view has drawn.
    open: f32,
    known: f32,
}

// Finds the finest cascade that holds a position, and applies the normal-offset bias.
fn sky_point(position: vec3f, normal: vec3f) -> SkyPoint {
    // Each sample moves the boundary between cascades a little, so that the mean of the samples blends them.
    let edge = 1.0 - CASCADE_BLEND * fract(0.618034 * f32(lighting.sky_sample.index));
    var point = SkyPoint(NONE, vec3(0.0));
    for (var after = SKY_CASCADES; after > 0u; after--) {
        let cascade = lighting.sky_sample.cascades[after - 1u];
        let local = (position - cascade.xyz) / max(cascade.w, 1e-20);
        if cascade.w > 0.0 && length(local) < select(edge, SKY_MARGIN, point.cascade == NONE) {
            point = SkyPoint(after - 1u, local + normal * 2.0 * NORMAL_OFFSET / lighting.sky_sample.tile_side);
        }
    }
    return point;
}

// Returns 1 if the sky is open in a direction, and 0 if not. `local` is the point in that direction's axes.
fn is_open(point: SkyPoint, direction: u32, local: vec3f) -> f32 {
    let side = lighting.sky_sample.tile_side;
    let tile = min(point.cascade, SKY_CASCADES) * SKY_DIRECTIONS + direction;
    let per_row = lighting.sky_sample.tiles_per_row;
    let corner = vec2f(vec2(tile % per_row, tile / per_row)) * side + vec2(0.0, lighting.sky_sample.atlas_top);
    // Only one texel is read, because the many samples do the filtering.
    let texel = clamp(floor((local.xy * vec2(0.5, -0.5) / SKY_MARGIN + 0.5) * side), vec2(0.0), vec2(side - 1.0)) + 0.5;
    let depth = (local.z + SKY_MARGIN + 0.1 / side) * lighting.sky_sample.depth_per_radius;
    let open = textureSampleCompareLevel(shadow_atlas, shadow_sampler, (corner + texel) / vec2f(textureDimensions(shadow_atlas)), depth);
    return select(open, 1.0, point.cascade == NONE);
}

// Returns the light of whatever blocks a direction, premultiplied by the share of the texel that was drawn.
fn blocker_light(point: SkyPoint, direction: u32, local: vec3f) -> vec4f {
    let size = vec2f(textureDimensions(bounce));
    let side = size.x / f32(SKY_DIRECTIONS);
    let texel = clamp((0.5 - 0.5 * local.xy / SKY_MARGIN) * side, vec2(0.5), vec2(side - 0.5));
    let seen = textureSampleLevel(bounce, smooth_sampler, (vec2f(vec2(direction, point.cascade % SKY_CASCADES)) * side + texel) / size, 0.0);
    return clamp(seen, vec4(0.0), vec4(BRIGHTEST)) / max(seen.a, 1.0);
}

// Adds one direction to the sums.
fn with_direction(sums: Gathered, weight: f32, sky: vec3f, open: f32, blocker: vec4f) -> Gathered {
    let known = weight * (1.0 - open) * f32(blocker.a > 0.0);
    return Gathered(
        sums.weight + weight,
        sums.sky + weight * sky,
        sums.open_sky + weight * open * sky,
        sums.bounced + known * blocker.rgb / max(blocker.a, 1e-4),
        sums.open + weight * open,
        sums.known + known,
    );
}

// Returns the sums for the diffuse lobe and for the specular lobe. `reflected` is the specular light with no shadows.
fn gather(s: Shading, reflected: vec3f) -> array<Gathered, 2> {
    // The specular lobe is widened for its shadow, if it is so narrow that it could fall between the sample's
    // directions.
    let roughness = min(max(s.roughness, lighting.sky_sample.smoothest), 1.0);
    let widened = saturate(8.0 * (1.0 - s.roughness / roughness));
    let albedo = dot(lobe_albedos(s.n_dot_v, roughness).xy, vec2(1.0));
    let point = sky_point(s.position, s.normal);
    var diffuse: Gathered;
    var glossy: Gathered;
    for (var i = 0u; i < SKY_DIRECTIONS; i++) {
        let direction = lighting.sky_sample.directions[i];
        let local = point.local * mat3x3f(direction.right, direction.up, direction.toward);
        let open = is_open(point, i, local);
        var sky = direction.radiance;
        if !has_sampled_panorama {
            sky = environment_tile(0u, octahedral_from_direction(direction.toward));
        }
        var blocker = vec4(0.0);
        if sky_light == SKY_BOUNCED {
            blocker = blocker_light(point, i, local);
        }
        let n_dot_l = saturate(dot(s.normal, direction.toward));
        diffuse = with_direction(diffuse, n_dot_l * direction.solid_angle / PI, sky, open, blocker);
        let lobe = specular_lobe(s.normal, unit(direction.toward + s.toward_eye), s.n_dot_v, n_dot_l, roughness);
        glossy = with_direction(glossy, lobe * n_dot_l * direction.solid_angle / albedo, mix(sky, reflected, widened), open, blocker);
    }
    return array(diffuse, glossy);
}

// Returns the share of the sky's light that arrives.
fn open_share(sums: Gathered) -> f32 {
    // Where the sky is nearly black, `least` makes this the weighted share of the directions that are open, and so
    // avoids 0 / 0.
    let least = 1e-12;
    return (dot(sums.open_sky, vec3(1.0)) + least * (sums.open + 1e-6)) / (dot(sums.sky, vec3(1.0)) + least * (sums.weight + 1e-6));
}

// Returns the share of the directions in which the sky is open from the camera itself.
fn open_at_camera() -> f32 {
    let point = sky_point(lighting.sky_sample.camera, vec3(0.0));
    var open = 0.0;
    for (var i = 0u; i < SKY_DIRECTIONS; i++) {
        let direction = lighting.sky_sample.directions[i];
        open += is_open(point, i, point.local * mat3x3f(direction.right, direction.up, direction.toward));
    }
    return open / f32(SKY_DIRECTIONS);
}

// Returns the light that arrives in a lobe. `whole` is the lobe's light with no shadows, and `unseen` is the light of a
// blocker that no bounce view has drawn.
//
// `trusted` is the weight of the control variate's correction, from 0 to 1. It should be low where nearly every
// direction is blocked, since the correction would leak light in there.
fn arriving(sums: Gathered, whole: vec3f, unseen: vec3f, trusted: f32) -> vec3f {
    let blocked = sums.weight - sums.open;
    let bounced = sums.bounced + unseen * (blocked - sums.known);
    let error = mix(bounced * (1.0 - sums.weight) / max(blocked, 1e-6), whole - sums.sky, trusted);
    return sums.open_sky + bounced + error;
}

// Returns the sky's reflection in the lobe's true shape. A few rays correct `blurred`, which was prefiltered with a
// round lobe.
fn reflected_by_rays(s: Shading, blurred: vec3f) -> vec3f {
    let tangent = select(unit(s.toward_eye - s.normal * dot(s.normal, s.toward_eye) + 1e-5 * s.normal.yzx * vec3(1.0, -1.0, 1.0)), s.grain, has_anisotropy);
    let axes = mat3x3f(tangent, cross(s.normal, tangent), s.normal);
    let toward_eye = vec3((s.toward_eye * axes).xy, s.n_dot_v);
    let alpha = square(s.roughness);
    let alphas = max(vec2(mix(alpha, 1.0, square(s.anisotropy)), alpha), vec2(1e-4));
    var sum = vec3(0.0);
    for (var i = 0u; i < LOBE_RAYS; i++) {
        let half_vector = sample_visible_normal(toward_eye, alphas, lattice(lighting.sky_sample.index * LOBE_RAYS + i));
        let toward_light = reflect(-toward_eye, half_vector);
        let weight = unshadowed_share(toward_eye, toward_light, alphas);
        // Each ray reads a sky that is blurred over about a tenth of the lobe's width, which lowers the noise.
        sum += (blurred_radiance(axes * toward_light, 0.3 * s.roughness) - blurred) * weight;
    }
    return blurred + sum / (f32(LOBE_RAYS) * dot(lobe_albedos(s.n_dot_v, s.roughness).xy, vec2(1.0)));
}
