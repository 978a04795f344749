// Screen-space ambient occlusion, from the horizons in the G-buffer's depths. It follows Jimenez et al. 2016,
// "Practical Realtime Strategies for Accurate Indirect Occlusion", with the sectors of Therrien et al. 2023, "Screen
// Space Indirect Lighting with Visibility Bitmask". Far taps read mipmaps of the depths, so that they stay in the texture
// cache, as in McGuire et al. 2012, "Scalable Ambient Obscurance".

#import math
#import occlusion_map
#import screen
#import surface
#import tuning
#import view

// Each pixel searches this many slices of its hemisphere, in this many steps to each side.
const SLICES = 2u;
const STEPS = 10u;
// A tap reads the mip level whose texels are about this many halvings smaller than its distance.
const MIP_OFFSET = 3u;
// Whether to search only nearby, because the sky's shadow maps cover the rest.
override is_near = false;
// The radius of the search, and the thickness that an occluder is taken to have. Both are fractions of the view's
// height at the pixel's depth, so that a scene of any scale looks alike.
override reach = select(0.25, 0.03, is_near);
override thickness = select(0.1, 0.02, is_near);

var surfaces: texture_2d<u32>;
var depths: texture_2d<u32>;
var depth_mips: texture_2d<u32>;
var noisy: texture_2d<f32>;

fn position_of(texel: vec2i, depth: f32) -> vec3f {
    return position_at((vec2f(texel) + 0.5) / view.size, depth);
}

fn normal_of(texel: vec2i) -> vec3f {
    return unpack_surface(textureLoad(surfaces, texel, 0).xy).normal;
}

// Returns the column of `depth_mips` at which a level starts.
fn mip_start(level: u32) -> u32 {
    let padded_width = (((u32(view.size.x) - 1u) >> LAST_DEPTH_MIP) + 1u) << LAST_DEPTH_MIP;
    return 2u * ((padded_width >> FIRST_DEPTH_MIP) - (padded_width >> level));
}

// Returns the pixel whose depth a texel of a mip level holds. A mean of depths would lie on no surface.
fn pixel_of(texel: vec2u, level: u32) -> vec2i {
    return min(vec2i((texel << vec2(level)) + (1u << level) / 2u), vec2i(view.size) - 1);
}

// One invocation is one texel of one mip level.
@fragment
fn mips(point: ScreenPoint) -> @location(0) u32 {
    let texel = vec2u(point.pixel.xy);
    var level = FIRST_DEPTH_MIP;
    for (var next = FIRST_DEPTH_MIP + 1u; next <= LAST_DEPTH_MIP; next++) {
        level += u32(texel.x >= mip_start(next));
    }
    return textureLoad(depths, pixel_of(texel - vec2(mip_start(level), 0u), level), 0).r;
}

// A pixel that a search reads, and its depth. The depth is zero if the pixel shows nothing or is off the screen.
struct Tap {
    pixel: vec2i,
    depth: f32,
}

fn is_on_screen(pixel: vec2i) -> bool {
    return all(pixel >= vec2(0)) && all(pixel < vec2i(view.size));
}

fn near_tap(pixel: vec2i) -> Tap {
    let depth = stored_depth(depths, clamp(pixel, vec2(0), vec2i(view.size) - 1));
    return Tap(pixel, select(0.0, depth, is_on_screen(pixel)));
}

// Returns the tap of the mip level that suits a distance in pixels.
fn far_tap(pixel: vec2i, pixels_away: f32) -> Tap {
    let level = clamp(firstLeadingBit(u32(pixels_away) >> MIP_OFFSET), FIRST_DEPTH_MIP, LAST_DEPTH_MIP);
    let texel = vec2u(clamp(pixel, vec2(0), vec2i(view.size) - 1)) >> vec2(level);
    let depth = stored_depth(depth_mips, vec2i(texel + vec2(mip_start(level), 0u)));
    return Tap(pixel_of(texel, level), select(0.0, depth, is_on_screen(pixel)));
}

// Returns the signed, cosine-weighted measure of a slice, from the view direction out to each of two angles.
fn arc(angle: vec2f, normal_angle: f32) -> vec2f {
    let clamped = clamp(angle, vec2(normal_angle - 0.5 * PI), vec2(normal_angle + 0.5 * PI));
    return sign(clamped) * 0.25 * (cos(normal_angle) - cos(2.0 * clamped - normal_angle) + 2.0 * clamped * sin(normal_angle));
}

// A slice's half circle is divided into 32 sectors, with a bit for each. Returns the bits of the sectors from `span.x` up
// to `span.y`, where 0 is one end of the half circle and 1 is the other.
fn sectors(span: vec2f) -> u32 {
    let ends = vec2u(round(saturate(span) * 32.0));
    let below = select((vec2(1u) << ends) - 1u, vec2(NONE), ends == vec2(32u));
    return below.x ^ below.y;
}

// A plane through the eye and a pixel's surface, in which horizons are searched.
struct Slice {
    center: vec3f,
    toward_eye: vec3f,
    // The vector along which a tap's position is moved into the plane, for each metre that it lies `across` the plane.
    slide: vec3f,
    across: vec3f,
    // The metres from the front of an occluder to its back.
    depth_of_occluders: f32,
    normal_angle: f32,
    // The `arc` out to each end of the slice.
    whole: vec2f,
}

// Returns the bits of the sectors that a tap blocks. `side` is 1 or -1.
fn blocked_by(tap: Tap, side: f32, slice: Slice) -> u32 {
    let offset = position_of(tap.pixel, tap.depth) - slice.center;
    let front = offset - slice.slide * dot(offset, slice.across);
    let back = front - slice.toward_eye * slice.depth_of_occluders;
    let angles = side * acos(clamp(slice.toward_eye * mat2x3f(unit(front), unit(back)), vec2(-1.0), vec2(1.0)));
    let span = (arc(angles, slice.normal_angle) - slice.whole.x) / (slice.whole.y - slice.whole.x);
    return select(0u, sectors(span), tap.depth > 0.0);
}

// Returns the distance in pixels of the tap with this index. Taps alternate between the two sides of a slice.
fn tap_distance(index: u32, stagger: f32) -> f32 {
    return 2.0 + square((f32(index / 2u) + stagger) / f32(STEPS)) * reach * view.size.y;
}

// One invocation is one pixel at half size. It returns the mean of the blocked directions in xyz, and their share of
// the hemisphere in w. Each pixel of a 4 by 4 block turns its slices differently, and `smoothed` averages them.
@fragment
fn horizons(point: ScreenPoint) -> @location(0) vec4f {
    let cell = vec2u(point.pixel.xy);
    let texel = min(vec2i(cell * 2u), vec2i(view.size) - 1);
    let depth = stored_depth(depths, texel);
    if depth <= 0.0 {
        return vec4(0.0);
    }
    let order = (cell.x % 4u) * 4u + (cell.x + cell.y) % 4u;
    let turn = (f32(order) + fract(0.5 + view.dither)) / 16.0;
    let stagger = fract(f32(reverseBits(order) >> 28u) / 16.0 + view.dither);
    let view_height = 2.0 * view.half_extent.y * spread(depth);
    let normal = normal_of(texel);
    // The search starts about a pixel off the surface, or the surface's own rounded depths would count as a horizon.
    let center = position_of(texel, depth) + normal * (1.5 * view_height / view.size.y);
    let toward_eye = -unit(ray_to(center));
    // The near taps are those of the steps that start closer than the first mip level serves.
    let near_steps = f32(STEPS) * sqrt(f32(1u << (FIRST_DEPTH_MIP + MIP_OFFSET)) / (reach * view.size.y));
    let near_taps = per_lane(2u * min(u32(ceil(near_steps)), STEPS), depth);

    var sum = vec4(0.0);
    var total = 1e-6;
    for (var slice = 0u; slice < SLICES; slice++) {
        let angle = (f32(slice) + turn) * PI / f32(SLICES);
        let heading = vec2(cos(angle), sin(angle));
        let along = view.right * heading.x - view.up * heading.y;
        let sideways = unit(along - toward_eye * dot(along, toward_eye));
        let projected = normal * mat2x3f(sideways, toward_eye);
        let normal_angle = atan2(projected.x, max(projected.y, 1e-3));
        let whole = arc(vec2(-PI, PI), normal_angle);

        let across = cross(sideways, toward_eye);
        // A tap lies a little off the slice. It slides back along the surface, so that a flat one never blocks itself.
        let tangent = across - normal * dot(across, normal);
        let slide = tangent / max(dot(tangent, tangent), 0.01);
        let plane = Slice(center, toward_eye, slide, across, thickness * view_height, normal_angle, whole);

        var blocked = 0u;
        var i = 0u;
        for (; i < near_taps; i++) {
            let side = f32(i % 2u) * 2.0 - 1.0;
            let pixel = texel + vec2i(round(heading * (side * tap_distance(i, stagger))));
            blocked |= blocked_by(near_tap(pixel), side, plane);
        }
        for (; i < 2u * STEPS; i++) {
            let side = f32(i % 2u) * 2.0 - 1.0;
            let pixels = tap_distance(i, stagger);
            blocked |= blocked_by(far_tap(texel + vec2i(round(heading * (side * pixels))), pixels), side, plane);
        }
        // Each quarter of the sectors stands at the angle from the normal that halves its measure.
        let quarters = vec4f(countOneBits(vec4(blocked) & vec4(0xffu, 0xff00u, 0xff0000u, 0xff000000u))) / 32.0;
        let angles = normal_angle + vec4(-0.85, -0.25, 0.25, 0.85);
        let weight = length(projected) * (whole.y - whole.x);
        let direction = sideways * dot(quarters, sin(angles)) + toward_eye * dot(quarters, cos(angles));
        sum += vec4(direction, dot(quarters, vec4(1.0))) * weight;
        total += weight;
    }
    return sum / total;
}

// One invocation is one cell in the map's left half. It averages the 4 by 4 results of `horizons` from one before the
// cell to two after it, weighted by how close each lies to the cell's own plane.
@fragment
fn smoothed(point: ScreenPoint) -> @location(0) vec4f {
    let own = vec2i(point.pixel.xy);
    let depth = stored_depth(depths, 2 * own);
    if depth <= 0.0 {
        return vec4(0.0);
    }
    let plane = plane_at(position_of(2 * own, depth), normal_of(2 * own), depth);
    var sum = vec4(0.0);
    var total = 1e-9;
    for (var i = 0; i < 16; i++) {
        let cell = clamp(own - 1 + vec2(i % 4, i / 4), vec2(0), cell_count() - 1);
        let weight = nearness(plane, cell, stored_depth(depths, 2 * cell));
        sum += textureLoad(noisy, cell, 0) * weight;
        total += weight;
    }
    return sum / total;
}

// One invocation is one cell in the map's right half.
@fragment
fn cell_depths(point: ScreenPoint) -> @location(0) vec4f {
    let cell = vec2i(point.pixel.xy) - vec2(cell_count().x, 0);
    return pack_depth(stored_depth(depths, 2 * cell));
}
