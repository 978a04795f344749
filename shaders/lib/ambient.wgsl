// Ambient light: that of the sky or panorama, less what occluders block, plus what they bounce back.

#import lights
#import math
#import occlusion_map
#import shading
#import sky_light
#import surface

// Whether the surface is transparent, so that the ambient occlusion at its pixel belongs to something else.
override is_sorted = false;

// Returns the dominant direction of the specular lobe. A rough lobe leans from the mirror direction towards the normal.
// Lagarde and de Rousiers 2014, "Moving Frostbite to Physically Based Rendering".
fn lobe_direction(normal: vec3f, toward_eye: vec3f, roughness: f32) -> vec3f {
    let alpha = min(roughness * roughness, 1.0);
    return unit(mix(normal, reflect(-toward_eye, normal), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)));
}

// Returns the normal for an anisotropic reflection. Grooves reflect from all along their cross-section, so the normal
// leans to face the eye in that plane. McAuley 2015, "Rendering the World of Far Cry 4", with the weight of
// KHR_materials_anisotropy.
fn bent_normal(s: Shading) -> vec3f {
    if !has_anisotropy {
        return s.normal;
    }
    let groove = cross(s.normal, s.grain);
    let facing = unit(s.toward_eye - groove * dot(groove, s.toward_eye));
    return unit(mix(facing, s.normal, square(square(1.0 - s.anisotropy * (1.0 - s.roughness)))));
}

// Returns a visibility that is raised by the light that occluders reflect. They are taken to have the surface's own
// albedo, so the bounces are a geometric series, and a white surface loses nothing.
fn with_bounces(visible: vec3f, albedo: vec3f) -> vec3f {
    return saturate(visible / max(1.0 - albedo * (1.0 - visible), vec3(1e-4)));
}

// Returns the specular occlusion for an ambient visibility. A narrow lobe that faces the eye escapes where a wide one
// would not (Lagarde and de Rousiers).
fn lobe_visibility(s: Shading, visible: f32) -> f32 {
    return saturate(pow(s.n_dot_v + visible, exp2(-16.0 * square(s.roughness) - 1.0)) - 1.0 + visible);
}

// Returns the mean of the blocked directions in xyz, and their share of the hemisphere in w. It blends the four nearest
// cells of the occlusion map that lie on the fragment's own surface, so two surfaces in one pixel each get their own.
fn blocked_at(s: Shading) -> vec4f {
    let plane = plane_at(s.position, s.normal, s.depth);
    // A cell's smoothed value is centred half a cell past the cell itself.
    let at = (floor(s.pixel) - 1.0) / 2.0;
    let first = vec2i(floor(at));
    // No cell's weight is quite zero, in case it is the only one on this surface.
    let far = clamp(fract(at), vec2(0.02), vec2(0.98));
    let near = 1.0 - far;
    var sum = weighed_cell(plane, first, near.x * near.y);
    sum += weighed_cell(plane, first + vec2(1, 0), far.x * near.y);
    sum += weighed_cell(plane, first + vec2(0, 1), near.x * far.y);
    sum += weighed_cell(plane, first + vec2(1, 1), far.x * far.y);
    // A thing that is too thin to lie in any cell is taken to be open.
    return sum[0] / (sum[1].x + 1e-5);
}

// Returns a cell's weighted value in the first column, and its weight in the second.
fn weighed_cell(plane: Plane, unclamped: vec2i, share: f32) -> mat2x4f {
    let cell = clamp(unclamped, vec2(0), cell_count() - 1);
    let depth = unpack_depth(textureLoad(screen, cell + vec2(cell_count().x, 0), 0));
    let weight = share * nearness(plane, cell, depth);
    return mat2x4f(textureLoad(screen, cell, 0) * weight, vec4(weight));
}

// The mean radiance that each lobe takes in.
struct Incoming {
    diffuse: vec3f,
    specular: vec3f,
    // Only a clearcoat reads these two: the share of the sky that is open, and the bounced light that replaces the
    // rest.
    open: f32,
    bounced: vec3f,
}

// Returns the ambient light for a frame of one sample, in which screen-space occlusion estimates what blocks the sky.
fn estimated_light(s: Shading, lobe: vec3f, baked_occlusion: f32) -> Incoming {
    let diffuse_light = irradiance(s.normal);
    var visible = vec3(baked_occlusion);
    var lobe_visible = lobe_visibility(s, baked_occlusion);
    if !is_sorted && s.switches.screen == SCREEN_OCCLUSION {
        let blocked = blocked_at(s);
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
    let specular_light = blurred_radiance(lobe, s.roughness) * with_bounces(vec3(lobe_visible), albedo);
    return Incoming(diffuse_light * with_bounces(visible, albedo), specular_light, lobe_visible, vec3(0.0));
}

// Returns the ambient light for one of many samples, in which shadow maps from the sky's directions show what blocks
// it.
fn sampled_light(s: Shading, lobe: vec3f, baked_occlusion: f32) -> Incoming {
    let albedo = s.diffuse + s.specular_albedo;
    let whole = irradiance(s.normal);
    let blurred = blurred_radiance(lobe, s.roughness);
    var reflected = blurred;
    if sky_light != SKY_FOR_BOUNCE {
        reflected = reflected_by_rays(s, blurred);
    }
    let sums = gather(s, reflected);
    let open = open_share(sums[0]);
    if sky_light == SKY_FOR_BOUNCE {
        // A few directions cannot tell a deep corner outdoors from a closed room, so the camera's own view of the sky
        // decides. If the camera sees none, the albedo is capped at that of a common wall. Otherwise the bounces off
        // white walls would light the whole room from a leak in one shadow texel.
        let outdoors = open_at_camera();
        // Whatever blocks this surface's sky is taken to be grey, with the mean of this surface's albedo.
        let lightness = min(dot(albedo, vec3(1.0 / 3.0)), select(0.6, 1.0, outdoors > 0.0));
        let share = with_bounces(vec3(max(open, 0.01 * outdoors)), vec3(lightness));
        return Incoming(whole * share, blurred * share, open, vec3(0.0));
    }
    let bounces = f32(sky_light == SKY_BOUNCED);
    let unseen = whole * albedo * with_bounces(vec3(open), albedo) * bounces;
    let trusted = saturate(4.0 * sums[0].open / max(sums[0].weight, 1e-6));
    let diffuse_light = arriving(sums[0], whole, unseen, trusted);
    // A wide lobe takes its unshadowed light from the sample's sky directions, and a narrow one from its own rays. The
    // sky directions are denser where the sky is bright, so they give a wide lobe less noise.
    let is_wide = saturate(4.0 * (s.roughness / lighting.sky_sample.smoothest - 1.0));
    let unshadowed = mix(reflected, sums[1].sky + blurred * (1.0 - sums[1].weight), is_wide);
    let specular_light = arriving(sums[1], unshadowed, unseen, mix(1.0, trusted, is_wide));

    // Screen-space and baked occlusion catch blockers that are too near for the shadow maps. All three may have found
    // the same blockers, so only what exceeds the shadow maps' share is applied.
    var near = baked_occlusion;
    if !is_sorted && s.switches.screen == SCREEN_OCCLUSION {
        near = min(near, 1.0 - blocked_at(s).w);
    }
    let left = with_bounces(vec3(saturate(near / select(open, 1.0, open == 0.0))), albedo * bounces);
    return Incoming(diffuse_light * left, specular_light * left, min(open, near), sums[0].bounced);
}

// Returns the ambient light that a surface reflects towards the eye, over all its layers.
fn ambient_light(s: Shading, baked_occlusion: f32) -> vec3f {
    let lobe = lobe_direction(bent_normal(s), s.toward_eye, s.roughness);
    var incoming: Incoming;
    if sky_light == SKY_ESTIMATED {
        incoming = estimated_light(s, lobe, baked_occlusion);
    } else {
        incoming = sampled_light(s, lobe, baked_occlusion);
    }
    let albedo = s.diffuse + s.specular_albedo;
    // Light that has bounced between microfacets leaves in a wider spread than the lobe, so a frame of one sample
    // lights that part with the diffuse light. One of many samples keeps it in the lobe, so that their mean agrees with
    // `reflectance`.
    let in_lobe = select(s.specular_albedo, s.single_albedo, sky_light == SKY_ESTIMATED);
    var light = ((albedo - in_lobe) * incoming.diffuse + in_lobe * incoming.specular) * through_sheen(s);
    if has_sheen {
        light += s.sheen * s.sheen_albedo * incoming.diffuse;
    }
    light *= through_clearcoat(s);
    if has_clearcoat {
        let coat_lobe = lobe_direction(s.clearcoat_normal, s.toward_eye, s.clearcoat_roughness);
        light += s.clearcoat * s.clearcoat_albedo * (blurred_radiance(coat_lobe, s.clearcoat_roughness) * incoming.open + incoming.bounced);
    }
    return light;
}

// Returns all the light that leaves a surface towards the eye: emitted, direct and ambient.
fn shade(s: Shading, surface: Surface) -> vec3f {
    let emitted = surface.emissive * lighting.sky.exposure * through_clearcoat(s);
    return emitted + direct_light(s) + ambient_light(s, surface.occlusion);
}
