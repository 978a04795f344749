// Draws a water's surface. A swell of Gerstner waves moves the vertices, and finer ripples only tilt the normal.

#import filtering
#import lights
#import math
#import shading
#import surface
#import tuning
#import view

override fixed_wave_groups = NONE;

const WATER_F0 = 0.02;
const WATER_IOR = 1.333;
// How far the crests lean together, from 0 for sines to 1 for true circles.
const CHOP = 0.8;
const LACE_CELLS_PER_METRE = 3.5;

var<uniform> water: WaterBlock;
var depths: texture_2d<u32>;
// The reflected scene, which is flipped left to right.
var reflection: texture_2d<f32>;

struct WaterPoint {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    // The XZ position that this point would have in still water.
    @location(1) rest: vec2f,
    @location(2) ray: vec3f,
    @location(3) depth: f32,
}

// Returns the phase of four waves at a point, from -π to π, where a GPU's sine is accurate.
fn angles(waves: Waves, at: vec2f) -> vec4f {
    let angle = waves.along_x * at.x + waves.along_z * at.y + waves.phase;
    return angle - TAU * round(angle / TAU);
}

// Returns a weight for each wave: one if samples this far apart can follow it, falling to zero if it would alias.
fn resolved(waves: Waves, spacing: f32) -> vec4f {
    return saturate(1.6 - 0.7 * waves.wavenumber * spacing);
}

// One invocation is one vertex of the grid, and one instance is one row of it as a triangle strip. Cells grow
// exponentially away from `water.focus`.
@vertex
fn surface_point(@builtin(vertex_index) index: u32, @builtin(instance_index) row: u32) -> WaterPoint {
    let across = (vec2f(vec2(index / 2u, row + index % 2u)) * 2.0 - water.grid_cells) / water.grid_cells;
    let growth = log(1.0 + (water.half_size - water.focus * sign(across)) / water.fineness);
    let grown = exp(abs(across) * growth) * water.fineness;
    let local = water.focus + sign(across) * (grown - water.fineness);
    let rest = water.center.xz + water.x_axis * local.x + water.z_axis * local.y;
    let spacing = grown * growth * 2.0 / water.grid_cells;

    let swell = water.waves[0];
    let angle = angles(swell, rest);
    let amplitude = swell.amplitude * resolved(swell, max(spacing.x, spacing.y));
    // The sideways shift is capped, since crests that leaned further would loop over. Vertices on the rim do not shift
    // sideways, so that the water keeps its rectangle.
    let lean = min(CHOP * amplitude, 0.2 / swell.wavenumber) * cos(angle) / swell.wavenumber * f32(all(abs(across) < vec2(0.999)));
    let position = vec3(rest.x + dot(lean, swell.along_x), water.center.y + dot(amplitude, sin(angle)), rest.y + dot(lean, swell.along_z));
    return WaterPoint(clip_position(position), position, rest, ray_to(position), depth_of(position));
}

// The sum of the waves so far, at one point.
struct Ripples {
    slope: vec2f,
    // The variance of the slopes that are too fine to draw, which shows as roughness.
    variance: f32,
    // An offset that drifts with the waves. It bends finer waves out of line, so that their sum never repeats.
    warp: vec2f,
}

// Adds four waves to a sum. `footprint` is the pixel's size in metres, and `gust` scales the waves' height.
fn with_waves(sum: Ripples, waves: Waves, at: vec2f, footprint: f32, gust: f32) -> Ripples {
    let angle = angles(waves, at + sum.warp);
    let kept = resolved(waves, footprint);
    let cosine = cos(angle) * kept;
    let directions = mat2x4f(waves.along_x, waves.along_z);
    let steepness = waves.amplitude * waves.wavenumber * gust;
    return Ripples(
        sum.slope + (cosine * waves.amplitude * gust) * directions,
        sum.variance + 0.5 * dot(steepness * steepness, 1.0 - kept * kept),
        sum.warp + (0.35 * cosine.wxyz / (waves.wavenumber * waves.wavenumber)) * directions,
    );
}

// Returns value noise from 0 to 1.
fn noise(at: vec2f) -> f32 {
    let cell = vec2i(floor(at));
    let t = smoothstep(vec2(0.0), vec2(1.0), fract(at));
    let rows = mix(vec2(hash(cell), hash(cell + vec2(0, 1))), vec2(hash(cell + vec2(1, 0)), hash(cell + 1)), t.x);
    return mix(rows.x, rows.y, t.y);
}

fn ripples(at: vec2f, footprint: f32, wave_groups: u32) -> Ripples {
    // Wind comes in patches that are several waves across.
    let patches = noise(at * water.waves[0].wavenumber.x * 0.045);
    let gust = 0.55 + 0.9 * patches;
    var sum = Ripples(vec2(0.0), 0.0, vec2(patches, -patches) * 5.0 / water.waves[0].wavenumber.x);
    sum = with_waves(sum, water.waves[0], at, footprint, 1.0);
    if wave_groups > 1u { sum = with_waves(sum, water.waves[1], at, footprint, gust); }
    if wave_groups > 2u { sum = with_waves(sum, water.waves[2], at, footprint, gust); }
    if wave_groups > 3u { sum = with_waves(sum, water.waves[3], at, footprint, gust); }
    if wave_groups > 4u { sum = with_waves(sum, water.waves[4], at, footprint, gust); }
    if wave_groups > 5u { sum = with_waves(sum, water.waves[5], at, footprint, gust); }
    return sum;
}

// Returns a pixel that shows what lies behind the water at this depth. In a multisampled picture, the water may have
// only some samples of a pixel whose centre is on something in front. The farthest neighbour then stands in.
fn texel_behind(own: vec2i, water_depth: f32) -> vec2i {
    if !is_multisampled {
        return own;
    }
    var texel = own;
    var farthest = bed_depth(own);
    if farthest < water_depth {
        for (var side = 0; side < 4; side++) {
            let step = select(vec2(1, 0), vec2(0, 1), side >= 2) * (side % 2 * 2 - 1);
            let other = clamp(own + step, vec2(0), vec2i(view.size) - 1);
            let depth = bed_depth(other);
            texel = select(texel, other, depth > farthest);
            farthest = max(farthest, depth);
        }
    }
    return texel;
}

fn bed_depth(texel: vec2i) -> f32 {
    let depth = stored_depth(depths, texel);
    return select(depth, 1e7, depth <= 0.0);
}

// Returns the world position of the opaque surface at a pixel, or a very distant point if there is none.
fn bed_at(texel: vec2i) -> vec3f {
    return position_at((vec2f(texel) + 0.5) / view.size, bed_depth(texel));
}

// Returns the share of the surface that foam covers. Foam gathers in shallow water, in patches that swell and ebb. Within
// a patch it is a lace, whose threads lie where two noises that drift past each other are equal.
fn foam_cover(depth_below: f32, at: vec2f, footprint: f32) -> f32 {
    let shore = 1.0 - saturate(depth_below / max(1.2 * water.foam, 1e-6));
    let surges = water.foam_surges;
    let surge = dot(sin(angles(surges, at) + shore * vec4(3.0, -2.0, 5.0, 0.0)), surges.amplitude * resolved(surges, footprint));
    let thickness = shore * saturate(0.2 + 0.5 * water.foam + surge);

    let cells = at * LACE_CELLS_PER_METRE + surge;
    let turned = mat2x2f(1.1, 0.8, -0.8, 1.1) * cells;
    let across = noise(cells + water.foam_drift.xy) - noise(turned + water.foam_drift.zw);
    // The threads are box filtered over the pixel. Once they are too fine to see, that leaves their mean.
    let blur = saturate(2.0 * footprint * LACE_CELLS_PER_METRE);
    let filter_width = mix(0.12, 0.8, blur);
    let offset = across * saturate(2.0 - 2.0 * blur);
    let half_width = 0.4 * thickness * sqrt(thickness);
    return saturate((half_width - offset) / filter_width + 0.5) - saturate((-half_width - offset) / filter_width + 0.5);
}

// One invocation is one pixel of the surface, seen from above or from below.
@fragment
fn main(point: WaterPoint) -> @location(0) vec4f {
    let position = point.position;
    let footprint = max(length(dpdx(point.rest)), length(dpdy(point.rest)));
    let waves = ripples(point.rest, footprint, fixed_or(fixed_wave_groups, water.wave_groups, point.pixel.x));
    let view_ray = ViewRay(position, point.ray, point.depth);
    let from_above = position.y - point.ray.y >= water.center.y;
    let side = select(-1.0, 1.0, from_above);
    let tilt = vec3(-waves.slope.x, 0.0, -waves.slope.y);
    let normal = normalize(tilt + vec3(0.0, 1.0, 0.0)) * side;

    // Refraction shifts the pixel that is read, by more the deeper the bed lies, but never onto something dry.
    let straight = texel_behind(vec2i(point.pixel.xy), point.depth);
    let straight_bed = bed_at(straight);
    let shift = tilt * min(distance(straight_bed, position), 2.0) * 0.6;
    let pixels_per_metre = 0.5 * view.size.y / (view.half_extent.y * spread(point.depth));
    let bent = vec2i(clamp(point.pixel.xy + shift * mat2x3f(-view.right, view.up) * pixels_per_metre, vec2(0.0), view.size - 1.0));
    let bent_bed = bed_at(bent);
    let is_wet = (position.y - bent_bed.y) * side > 0.0 && depth_of(bent_bed) > point.depth;
    let bed = select(straight_bed, bent_bed, is_wet);
    let behind = textureLoad(screen, select(straight, bent, is_wet), 0);

    // Light is absorbed on its way down to the bed and back to the eye. The channels that are weakest in the water's
    // colour fade fastest.
    let path = select(0.0, 0.5 * (distance(bed, position) + abs(position.y - bed.y)), from_above) / water.clarity;
    let clear = exp(-path * (2.2 - 1.2 * sqrt(water.color / max(max3(water.color), 1e-4))));
    let foam = foam_cover(abs(position.y - straight_bed.y), point.rest, footprint) * f32(from_above);
    let body = mix(water.color * (1.0 - exp(-path)), vec3(0.85), foam);
    let roughness = mix(sqrt(sqrt(0.0001 + 2.0 * waves.variance)), 0.8, foam);
    // Foam's normal leans towards the first sun, because foam is heaped and some of it always faces the light.
    let lit_normal = normalize(normal + 0.7 * foam * lighting.suns[0].toward);
    let surface = Surface(body, 1.0, lit_normal, roughness, vec3(0.0), 0.0);
    let s = prepare(surface, point.pixel.xy, view_ray, Fresnel(vec3(WATER_F0), 1.0, body));

    var mirrored = reflect(-s.toward_eye, normal);
    mirrored.y = abs(mirrored.y);
    let sky = fogged_sky(environment_tile(0u, octahedral_from_direction(mirrored)), mirrored);
    let sway = vec2(dot(tilt, view.right) * 0.12, dot(tilt, view.forward + view.up) * 0.25);
    let uv = point.pixel.xy / view.size + sway;
    let scene = textureSampleLevel(reflection, smooth_sampler, vec2(1.0 - uv.x, uv.y), 0.0);
    var reflected = scene.rgb + sky * saturate(1.0 - scene.a);
    var fresnel = s.specular_albedo.g;
    if !from_above {
        // Outside Snell's window the surface reflects only the murk below.
        let leaving = sqrt(saturate(1.0 - square(WATER_IOR) * (1.0 - square(s.n_dot_v))));
        fresnel = mix(WATER_F0, 1.0, pow5(1.0 - leaving));
        reflected = lighting.fog_color * 1.5;
    }
    let surface_light = direct_light(s) + s.diffuse * irradiance(vec3(0.0, 1.0, 0.0)) + reflected * fresnel;

    // The backdrop has been fogged already, so the fog's own light is taken out of it.
    let through = clear * (1.0 - fresnel) * (1.0 - foam);
    let seen = behind.rgb + lighting.background.rgb * lighting.background.a * saturate(1.0 - behind.a);
    return vec4(fogged(surface_light, view_ray) + (seen - fogged(vec3(0.0), view_ray)) * through, 1.0);
}
