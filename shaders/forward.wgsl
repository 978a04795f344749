// Forward shading, for the surfaces that the G-buffer cannot hold: unlit ones, transparent ones, and those with a layer
// such as clearcoat or sheen. It also shades every mesh in a water's reflection, and in the bounce views, which draw
// the surfaces that bounce the sky's light.

#import ambient
#import brdf
#import filtering
#import geometry
#import lights
#import maps
#import material
#import math
#import shading
#import surface
#import transparency
#import tuning
#import view

// A figure's ground is lit as if it had this albedo, which decides only how much light bounces in its creases.
const MAP_ALBEDO = 0.25;
// With no light at all it keeps this share of its colour, so that a map can be read in a shadow.
const GROUND_IN_THE_DARK = 0.15;

override is_unlit: bool;
// Whether the colour bypasses exposure, fog and tone mapping.
override is_as_typed: bool;
override is_blended: bool;
override is_added: bool;
// Whether the fragment belongs to a particle that fades as it nears a surface.
override is_soft = false;
override has_iridescence = false;
override has_transmission = false;
override has_dispersion = false;

// Returns the reflectance at normal incidence for which Schlick's approximation has this reflectance at this angle.
fn f0_giving(reflectance: vec3f, cosine: f32) -> vec3f {
    let grazing = min(pow5(1.0 - cosine), 0.99);
    return saturate((reflectance - grazing) / (1.0 - grazing));
}

fn view_ray_of(fragment: Interpolants) -> ViewRay {
    var position = fragment.position;
    // On a triangle that is seen edge on, the position at the pixel's centre can be far outside it. The ray ends inside.
    if is_multisampled && view.perspective > 0.0 {
        let astray = position - view.eye - fragment.ray;
        position -= astray * saturate(1.0 - 4.0 * pixel_size(fragment.depth) / max(length(astray), 1e-20));
    }
    return ViewRay(position, fragment.ray, fragment.depth);
}

// Prepares a fragment's shading, with the material's specular, iridescence, anisotropy, sheen and clearcoat.
fn layered(fragment: Interpolants, front: bool, surface: Surface) -> Shading {
    let factors = materials[material_of(fragment)].factors;
    let specular = factors.specular * sample_map(SPECULAR_MAP, fragment).a;
    let tint = factors.specular_color * sample_map(SPECULAR_COLOR_MAP, fragment).rgb;
    let f0 = min(square((factors.ior - 1.0) / (factors.ior + 1.0)) * tint, vec3(1.0));
    var dielectric = f0 * specular;
    var metal = surface.color;
    if has_iridescence {
        let thickness = mix(factors.thinnest_film, factors.thickest_film, sample_map(FILM_THICKNESS_MAP, fragment).g);
        let share = factors.iridescence * sample_map(IRIDESCENCE_MAP, fragment).r * f32(thickness > 0.0);
        let cosine = saturate(dot(surface.normal, -unit(fragment.ray)));
        let film_on_dielectric = thin_film(dielectric, factors.film_ior, thickness, cosine);
        let film_on_metal = thin_film(metal, factors.film_ior, thickness, cosine);
        dielectric = mix(dielectric, f0_giving(film_on_dielectric, cosine), share);
        metal = mix(metal, f0_giving(film_on_metal, cosine), share);
    }
    var s = prepare(surface, fragment.pixel.xy, view_ray_of(fragment), Fresnel(dielectric, specular, metal));
    s.footprint = pixel_footprint(unit(select(-fragment.normal, fragment.normal, front)), s.toward_eye, s.depth);
    if has_anisotropy {
        let texel = sample_map(ANISOTROPY_MAP, fragment);
        let mapped = select(texel.rg * 2.0 - 1.0, vec2(1.0, 0.0), slot_of(ANISOTROPY_MAP) == NO_SLOT);
        let turn = vec2(cos(factors.anisotropy_rotation), sin(factors.anisotropy_rotation));
        let bitangent = cross(unit(fragment.normal), fragment.tangent.xyz) * fragment.tangent.w;
        let along = mat2x3f(fragment.tangent.xyz, bitangent) * (mat2x2f(turn, vec2(-turn.y, turn.x)) * mapped);
        // A mesh with no texture coordinates has no tangents, and then the grain runs around the vertical axis.
        let grain = along + 1e-4 * cross(vec3(1e-3, 1.0, 0.0), s.normal);
        s.grain = unit(grain - s.normal * dot(grain, s.normal));
        s.anisotropy = factors.anisotropy * texel.b;
    }
    if has_sheen {
        s.sheen = factors.sheen_color * sample_map(SHEEN_COLOR_MAP, fragment).rgb;
        s.sheen_roughness = factors.sheen_roughness * sample_map(SHEEN_ROUGHNESS_MAP, fragment).a;
        s.sheen_albedo = lobe_albedos(s.n_dot_v, s.sheen_roughness).z;
    }
    if has_clearcoat {
        s.clearcoat = factors.clearcoat * sample_map(CLEARCOAT_MAP, fragment).r;
        let roughness = saturate(factors.clearcoat_roughness * sample_map(CLEARCOAT_ROUGHNESS_MAP, fragment).g);
        s.clearcoat_normal = mapped_normal(CLEARCOAT_NORMAL_MAP, factors.clearcoat_normal_scale, fragment, front);
        s.clearcoat_roughness = filtered_roughness(roughness, s.clearcoat_normal);
        let lobe = lobe_albedos(saturate(dot(s.clearcoat_normal, s.toward_eye)), s.clearcoat_roughness);
        s.clearcoat_albedo = CLEARCOAT_F0 * lobe.x + lobe.y;
    }
    return s;
}

// Returns the light from behind a transmissive surface. The backdrop, which is a copy of the picture so far, is read
// where the refracted ray leaves the volume, and is blurred by roughness.
fn refracted(s: Shading, ior: f32, thickness: f32) -> vec3f {
    let ray = unit(refract(-s.toward_eye, s.normal, 1.0 / max(ior, 1.0)));
    // The blur falls to zero as the index of refraction nears one, where no ray bends however rough the surface is.
    let blur = s.roughness * saturate(2.0 * ior - 2.0);
    var behind = vec4(0.0);
    // Glass in a reflection has no backdrop, so it shows only the environment.
    if s.switches.screen == SCREEN_BACKDROP {
        // Two levels are mixed here because the shared sampler does not mix them. If it did, a software rasteriser
        // would pay for that on every texture.
        let uv = uv_of(s.position + ray * thickness);
        let level = blur * log2(view.size.y);
        let sharper = textureSampleLevel(screen, smooth_sampler, uv, floor(level));
        behind = mix(sharper, textureSampleLevel(screen, smooth_sampler, uv, floor(level) + 1.0), fract(level));
    }
    let surroundings = blurred_radiance(select(-s.toward_eye, ray, thickness > 0.0), blur);
    let beyond = mix(surroundings, lighting.background.rgb, lighting.background.a);
    return behind.rgb + beyond * saturate(1.0 - behind.a);
}

// Returns the light that passes through the volume, after dispersion and absorption.
fn transmitted(s: Shading, fragment: Interpolants) -> vec3f {
    let factors = materials[material_of(fragment)].factors;
    let thickness = factors.thickness * sample_map(THICKNESS_MAP, fragment).g * fragment.local_and_scale.w;
    var light = refracted(s, factors.ior, thickness);
    if has_dispersion {
        // Blue's index of refraction exceeds red's by (n - 1) divided by the Abbe number, which is 20 / dispersion.
        let half_spread = (factors.ior - 1.0) * factors.dispersion / 40.0;
        light.r = refracted(s, factors.ior - half_spread, thickness).r;
        light.b = refracted(s, factors.ior + half_spread, thickness).b;
    }
    return light * exp(-factors.absorption * thickness);
}

// Returns whether a depth prepass keeps a fragment whose material has this alpha. A blended mesh keeps its depth only
// where it is nearly opaque, and any other wherever it is drawn.
fn keeps_depth(alpha: f32, fragment: Interpolants) -> bool {
    let is_nearly_opaque = alpha * tint_of(fragment).a >= NEARLY_OPAQUE;
    let is_solid = select(is_nearly_opaque, !is_cut_away(alpha, fragment), blends_fades || is_cut_out);
    return is_solid && !is_on_other_side(fragment);
}

// One invocation is one fragment of a depth prepass, which leaves the colour unchanged.
@fragment
fn depth_prepass(fragment: Interpolants, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    if !keeps_depth(painted(fragment, front).alpha, fragment) {
        discard;
    }
    return vec4(0.0);
}

// One invocation shades one fragment.
@fragment
fn main(fragment: Interpolants, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return shaded_or_discarded(painted(fragment, front), fragment, front);
}

fn shaded_or_discarded(textured: Painted, fragment: Interpolants, front: bool) -> vec4f {
    let color = shaded(textured, fragment, front);
    if is_cut_away(textured.alpha, fragment) || is_left_out(fragment) || is_on_other_side(fragment) {
        discard;
    }
    return color;
}

// Returns the colour of a figure's ground. Its light is measured against that on open, level ground, which therefore shows
// its own colour exactly.
fn ground_color(own: Surface, fragment: Interpolants) -> vec3f {
    let matte = Surface(vec3(MAP_ALBEDO), 1.0, own.normal, 1.0, vec3(0.0), 0.0);
    var s = prepare(matte, fragment.pixel.xy, view_ray_of(fragment), Fresnel(vec3(0.0), 0.0, vec3(0.0)));
    s.footprint = pixel_footprint(own.normal, s.toward_eye, s.depth);
    var on_level = irradiance(vec3(0.0, 1.0, 0.0));
    for (var i = 0u; i < s.switches.sun_count; i++) {
        on_level += lighting.suns[i].lux * saturate(lighting.suns[i].toward.y) / PI;
    }
    let share = (dot(shade(s, matte), vec3(1.0 / MAP_ALBEDO)) + 1e-6) / (dot(on_level, vec3(1.0)) + 1e-6);
    return saturate(fogged(own.color * mix(GROUND_IN_THE_DARK, 1.0, share), view_ray_of(fragment)));
}

// Returns a fragment's colour, with premultiplied alpha.
fn shaded(textured: Painted, fragment: Interpolants, front: bool) -> vec4f {
    if is_ground {
        return vec4(ground_color(textured.surface, fragment), AS_TYPED_ALPHA);
    }
    var surface = textured.surface;
    surface.roughness = filtered_roughness(surface.roughness, surface.normal);
    // The material of a fading solid is opaque, whatever its own alpha is.
    var alpha = select(textured.alpha, 1.0, blends_fades) * tint_of(fragment).a;
    if is_soft {
        alpha *= soft_fade(fragment);
    }
    var light = (surface.color + surface.emissive) * lighting.sky.exposure;
    if !is_unlit {
        var s = layered(fragment, front, surface);
        s.highlight_loss = 1.0 - highlight_share(textured.surface.roughness, s.roughness, max3(s.f0));
        var transmission = vec3(0.0);
        if has_transmission {
            let factor = materials[material_of(fragment)].factors.transmission;
            let share = factor * sample_map(TRANSMISSION_MAP, fragment).r;
            transmission = s.diffuse * share * transmitted(s, fragment) * through_sheen(s) * through_clearcoat(s);
            s.diffuse *= 1.0 - share;
        }
        light = transmission + shade(s, surface);
    }
    if is_as_typed {
        let color = saturate(surface.color + surface.emissive);
        let transparent = vec4(color, f32(is_blended)) * saturate(alpha);
        return select(vec4(color, AS_TYPED_ALPHA), transparent, is_blended || is_added);
    }
    if is_added {
        // The fog's own light is already in the picture, so only its attenuation applies.
        return vec4((fogged(light, view_ray_of(fragment)) - fogged(vec3(0.0), view_ray_of(fragment))) * alpha, 0.0);
    }
    return vec4(fogged(light, view_ray_of(fragment)), 1.0) * select(1.0, saturate(alpha), is_blended);
}
