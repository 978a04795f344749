// Light from the sky or panorama, less what nearby things block.

#import lights
#import math
#import shading
#import surface

// Whether the surface is see-through, so that the occlusion at its pixel is of something else.
override is_sorted = false;

// A rough lobe leans from the mirror direction towards the normal.
// Lagarde and de Rousiers 2014, "Moving Frostbite to Physically Based Rendering".
fn lobe_direction(normal: vec3f, toward_eye: vec3f, roughness: f32) -> vec3f {
    let alpha = min(roughness * roughness, 1.0);
    return unit(mix(normal, reflect(-toward_eye, normal), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)));
}

// Grooves reflect from all along their cross-section, so the normal leans to face the eye in that plane.
// McAuley 2015, "Rendering the World of Far Cry 4", with the weight that KHR_materials_anisotropy gives.
fn bent_normal(s: Shading) -> vec3f {
    if !has_anisotropy {
        return s.normal;
    }
    let groove = cross(s.normal, s.grain);
    let facing = unit(s.toward_eye - groove * dot(groove, s.toward_eye));
    return unit(mix(facing, s.normal, square(square(1.0 - s.anisotropy * (1.0 - s.roughness)))));
}

// What blocks light also reflects it. Taking the blocker to be like the surface itself, the bounces
// are a geometric series, and a white surface loses nothing.
fn with_bounces(visible: vec3f, albedo: vec3f) -> vec3f {
    return saturate(visible / max(1.0 - albedo * (1.0 - visible), vec3(1e-4)));
}

// A narrow lobe that faces the eye escapes where a wide one would not (Lagarde and de Rousiers).
fn lobe_visibility(s: Shading, visible: f32) -> f32 {
    return saturate(pow(s.n_dot_v + visible, exp2(-16.0 * square(s.roughness) - 1.0)) - 1.0 + visible);
}

fn ambient_light(s: Shading, baked_occlusion: f32) -> vec3f {
    let lobe = lobe_direction(bent_normal(s), s.toward_eye, s.roughness);
    var diffuse_light = irradiance(s.normal);
    var visible = vec3(baked_occlusion);
    var lobe_visible = lobe_visibility(s, baked_occlusion);
    if !is_sorted && s.switches.screen == SCREEN_OCCLUSION {
        // The mean of the blocked directions, and their share of the hemisphere.
        let blocked = textureLoad(screen, vec2i(s.pixel), 0);
        let toward_blocker = unit(blocked.xyz);
        let focus = saturate(length(blocked.xyz) / max(blocked.w, 1e-4));
        // A blocker takes away the light that is behind it, so it shadows most against a bright side.
        let behind = mix(vec3(1.0), blurred_radiance(toward_blocker, 0.8) / max(diffuse_light, vec3(1e-9)), focus * focus);
        visible = min(visible, exp(log(max(1.0 - blocked.w, 1e-3)) * behind));

        // For the lobe the blocker is a cone, whose edge is as soft as the lobe is wide.
        let cone = 1.0 - 0.5 * blocked.w / max(dot(toward_blocker, s.normal), 0.3);
        let inside = saturate(0.5 + (dot(lobe, toward_blocker) - cone) / (0.5 + 2.0 * square(s.roughness)));
        let by_cone = mix(1.0 - inside * saturate(5.0 * blocked.w), visible.g, square(s.roughness));
        lobe_visible = min(lobe_visible, mix(lobe_visibility(s, 1.0 - blocked.w), by_cone, focus));
    }
    let albedo = s.diffuse + s.specular_albedo;
    diffuse_light *= with_bounces(visible, albedo);
    let specular_light = blurred_radiance(lobe, s.roughness) * with_bounces(vec3(lobe_visible), albedo);
    // Light that has bounced between facets has forgotten where it came from.
    var light = ((albedo - s.single_albedo) * diffuse_light + s.single_albedo * specular_light) * through_sheen(s);
    if has_sheen {
        light += s.sheen * s.sheen_albedo * diffuse_light;
    }
    light *= through_clearcoat(s);
    if has_clearcoat {
        let coat_lobe = lobe_direction(s.clearcoat_normal, s.toward_eye, s.clearcoat_roughness);
        light += s.clearcoat * s.clearcoat_albedo * blurred_radiance(coat_lobe, s.clearcoat_roughness) * lobe_visible;
    }
    return light;
}

// All the light that leaves a surface.
fn shade(s: Shading, surface: Surface) -> vec3f {
    let emitted = surface.emissive * lighting.sky.exposure * through_clearcoat(s);
    return emitted + direct_light(s) + ambient_light(s, surface.occlusion);
}
