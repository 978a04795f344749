// Direct lighting of a surface, which the deferred, forward and water passes share.

#import brdf
#import filtering
#import lamps
#import lights
#import math
#import shadows
#import surface
#import tuning
#import view

// A specialised pipeline sets each `fixed_` constant. In the general one it is NONE, and a uniform is read instead.
override fixed_sun_count = NONE;
override fixed_cascade_count = NONE;
override fixed_has_lamps = NONE;
override fixed_has_lamp_shadows = NONE;
override fixed_soft_shadows = NONE;
override fixed_screen = NONE;
override sky_light = SKY_ESTIMATED;
override has_sampled_panorama = false;
override has_clearcoat = false;
override has_sheen = false;
override has_anisotropy = false;

const CLEARCOAT_F0 = 0.04;

// A point on a surface as the eye sees it, with every term that is the same for all lights.
struct Shading {
    pixel: vec2f,
    switches: LightSwitches,
    position: vec3f,
    depth: f32,
    normal: vec3f,
    toward_eye: vec3f,
    // The pixel's footprint on the surface. It is zero unless the pass filters shadows over it.
    footprint: mat2x3f,
    n_dot_v: f32,
    roughness: f32,
    // The share of each light's highlight that filtering over the pixel has taken away.
    highlight_loss: f32,
    // The diffuse albedo, which is what the specular lobe leaves.
    diffuse: vec3f,
    f0: vec3f,
    f90: f32,
    specular_albedo: vec3f,
    // The part of `specular_albedo` that leaves after one bounce, and so keeps the lobe's direction.
    single_albedo: vec3f,
    anisotropy: f32,
    // The direction along which an anisotropic surface is rougher.
    grain: vec3f,
    sheen: vec3f,
    sheen_roughness: f32,
    sheen_albedo: f32,
    clearcoat: f32,
    clearcoat_normal: vec3f,
    clearcoat_roughness: f32,
    clearcoat_albedo: f32,
}

// Returns the albedo of GGX with multiple scattering. That scales the single lobe (Turquin 2019, "Practical multiple
// scattering compensation for microfacet models"), and is tinted by the series of Kulla and Conty 2017.
fn ggx_albedo(f0: vec3f, f90: f32, lobe: vec2f) -> vec3f {
    let average = mix(f0, vec3(f90), 1.0 / 21.0);
    return (f0 * lobe.x + f90 * lobe.y) / (1.0 - average * (1.0 - lobe.x - lobe.y));
}

// The reflectances at normal incidence, and a dielectric's at a grazing angle. A metal's is always 1 there.
struct Fresnel {
    dielectric: vec3f,
    dielectric_f90: f32,
    metal: vec3f,
}

// Returns the counts and flags that lighting branches on. Each comes from its constant in a specialised pipeline, or
// else from the uniform.
fn switches_at(pixel: vec2f) -> LightSwitches {
    return LightSwitches(
        fixed_or(fixed_sun_count, lighting.switches.sun_count, pixel.x),
        fixed_or(fixed_cascade_count, lighting.switches.cascade_count, pixel.x),
        fixed_or(fixed_has_lamps, lighting.switches.has_lamps, pixel.x),
        fixed_or(fixed_has_lamp_shadows, lighting.switches.has_lamp_shadows, pixel.x),
        fixed_or(fixed_soft_shadows, lighting.switches.soft_shadows, pixel.x),
        fixed_or(fixed_screen, lighting.switches.screen, pixel.x),
        sky_light,
        u32(has_sampled_panorama),
    );
}

// Works out the terms of a surface that are the same for every light.
fn prepare(surface: Surface, pixel: vec2f, view_ray: ViewRay, fresnel: Fresnel) -> Shading {
    var s: Shading;
    s.pixel = pixel;
    s.switches = switches_at(pixel);
    s.position = view_ray.position;
    s.depth = view_ray.depth;
    s.normal = surface.normal;
    s.toward_eye = -unit(view_ray.ray);
    s.n_dot_v = clamp(dot(s.normal, s.toward_eye), 1e-3, 1.0);
    // In a view that draws bounced light, the roughness is at least 0.6. A glint would be one bright texel that few
    // directions find, and would show as a blotch.
    s.roughness = clamp(surface.roughness, select(0.0, 0.6, sky_light == SKY_FOR_BOUNCE), 1.0);
    s.f0 = mix(fresnel.dielectric, fresnel.metal, surface.metallic);
    s.f90 = mix(fresnel.dielectric_f90, 1.0, surface.metallic);

    let lobe = lobe_albedos(s.n_dot_v, s.roughness).xy;
    let dielectric = ggx_albedo(fresnel.dielectric, fresnel.dielectric_f90, lobe);
    let metal = ggx_albedo(fresnel.metal, 1.0, lobe);
    s.specular_albedo = mix(dielectric, metal, surface.metallic);
    s.single_albedo = s.f0 * lobe.x + s.f90 * lobe.y;
    // `entering` is the share of light that passes the specular interface of a dielectric.
    let entering = (1.0 - surface.metallic) * (1.0 - max3(dielectric));
    s.diffuse = surface.color * entering;
    return s;
}

// Returns the isotropic GGX lobe without its Fresnel term.
fn specular_lobe(normal: vec3f, half_vector: vec3f, n_dot_v: f32, n_dot_l: f32, roughness: f32) -> f32 {
    let alpha = square(max(roughness, SMOOTHEST));
    return ggx_distribution(saturate(dot(normal, half_vector)), alpha) * smith_visibility(n_dot_v, n_dot_l, alpha);
}

// Returns the share of the light from below that the sheen layer lets through.
fn through_sheen(s: Shading) -> f32 {
    return select(1.0, 1.0 - max3(s.sheen) * s.sheen_albedo, has_sheen);
}

// Returns the share of the light from below that the clearcoat lets through.
fn through_clearcoat(s: Shading) -> f32 {
    return select(1.0, 1.0 - s.clearcoat * s.clearcoat_albedo, has_clearcoat);
}

// Returns the radiance towards the eye for each lux from one direction, which is the BRDF times n·l.
fn reflectance(s: Shading, toward_light: vec3f) -> vec3f {
    let half_vector = unit(toward_light + s.toward_eye);
    let n_dot_l = saturate(dot(s.normal, toward_light));
    let v_dot_h = saturate(dot(s.toward_eye, half_vector));
    var base_lobe = specular_lobe(s.normal, half_vector, s.n_dot_v, n_dot_l, s.roughness);
    if has_anisotropy {
        let axes = mat3x3f(s.grain, cross(s.normal, s.grain), s.normal);
        let alpha = square(max(s.roughness, SMOOTHEST));
        let alphas = vec2(mix(alpha, 1.0, square(s.anisotropy)), alpha);
        base_lobe = anisotropic_lobe(half_vector * axes, s.toward_eye * axes, toward_light * axes, alphas);
    }
    if is_multisampled {
        base_lobe *= 1.0 - s.highlight_loss;
    }
    let specular = base_lobe * schlick(s.f0, s.f90, v_dot_h);
    var light = (s.diffuse / PI + specular * s.specular_albedo / max(s.single_albedo, vec3(1e-6))) * through_sheen(s);
    if has_sheen {
        light += s.sheen * sheen_lobe(saturate(dot(s.normal, half_vector)), s.n_dot_v, n_dot_l, s.sheen_roughness);
    }
    light *= n_dot_l * through_clearcoat(s);
    if has_clearcoat {
        let cosines = saturate(s.clearcoat_normal * mat2x3f(s.toward_eye, toward_light));
        let lobe = specular_lobe(s.clearcoat_normal, half_vector, cosines.x, cosines.y, s.clearcoat_roughness);
        light += s.clearcoat * lobe * schlick(vec3(CLEARCOAT_F0), 1.0, v_dot_h) * cosines.y;
    }
    return light;
}

// Returns the reflected light of one directional light, with its shadow.
fn sunlight(s: Shading, sun: Sun) -> vec3f {
    var light = sun.lux * reflectance(s, sun.toward);
    if s.switches.cascade_count > 0u && max3(light) > 0.0 {
        light *= sun_shadow(sun, s.position, s.normal, s.footprint, s.switches.cascade_count, s.switches.soft_shadows != 0u);
    }
    return light;
}

// Returns the reflected light of one point or spot light, with its shadow.
fn lamplight(s: Shading, lamp: PlacedLamp) -> vec3f {
    let to_lamp = lamp.position - s.position;
    // The distance is at least a millimetre, so that a lamp on a surface is bright and not infinite.
    let squared = max(dot(to_lamp, to_lamp), 1e-6);
    let toward = to_lamp * inverseSqrt(squared);
    let cone = square(saturate(dot(-toward, lamp.direction) * lamp.cone_scale + lamp.cone_offset));
    let falloff = saturate(1.0 - square(squared / square(lamp.range))) / squared;
    var light = lamp.intensity * (cone * falloff) * reflectance(s, toward);
    if s.switches.has_lamp_shadows != 0u && lamp.first_tile != NONE && max3(light) > 0.0 {
        light *= lamp_shadow(lamp, s.position, s.normal, s.switches.soft_shadows != 0u);
    }
    return light;
}

// A position in a cluster's bit mask: the index of a word, and the lamps in it that are still to be shaded.
struct LampCursor {
    word: u32,
    bits: u32,
}

// Advances to the next word that has lamps left, if there is one.
fn next_lamp(first_word: u32, words: u32, start: LampCursor) -> LampCursor {
    var cursor = start;
    while cursor.bits == 0u && cursor.word + 1u < words {
        cursor.word++;
        cursor.bits = clusters[first_word + cursor.word];
    }
    return cursor;
}

// Returns the reflected light of every sun, and of every lamp in the pixel's cluster.
fn direct_light(s: Shading) -> vec3f {
    var light = vec3(0.0);
    // In a specialised pipeline the first sun stands outside the loop, so that its values are read at fixed addresses.
    let outside = u32(fixed_sun_count != NONE && fixed_sun_count > 0u);
    if outside > 0u {
        light += sunlight(s, lighting.suns[0]);
    }
    if s.switches.sun_count > outside {
        for (var i = outside; i < s.switches.sun_count; i++) {
            light += sunlight(s, lighting.suns[i]);
        }
    }
    if s.switches.has_lamps != 0u {
        let slice = ceil(log2(max(s.depth / view.first_slice, 1.0)) * SLICES_PER_OCTAVE);
        // The pixel is wrapped by the view's size, because a view may be one tile of its target.
        let cell = min(vec3u(vec3(fract(s.pixel / view.size) * vec2f(CLUSTERS.xy), slice)), CLUSTERS - 1u);
        let words = per_lane(lighting.cluster_words, s.pixel.x);
        let first_word = (view.first_cluster + cluster_index(cell)) * words;
        // The loop's test is at the bottom. With one at the top, a rasteriser that masks lanes runs the body once more.
        var cursor = next_lamp(first_word, words, LampCursor(NONE, 0u));
        loop {
            if cursor.bits != 0u {
                light += lamplight(s, lamp_at(cursor.word * 32u + firstTrailingBit(cursor.bits)));
            }
            cursor = next_lamp(first_word, words, LampCursor(cursor.word, cursor.bits & (cursor.bits - 1u)));
            if cursor.bits == 0u {
                break;
            }
        }
    }
    return light;
}

fn fogged(light: vec3f, view_ray: ViewRay) -> vec3f {
    return mix(lighting.fog_color, min(light, vec3(BRIGHTEST)), fog_passes(length(view_ray.ray)));
}
