// Evaluates a material and its textures at a fragment, to get the surface that lighting sees.
//
// There are more kinds of map than GL has texture slots. So each pipeline is told which slot holds each kind, and the
// compiler drops the other reads.

#import color
#import color_map
#import cover
#import geometry
#import hooks
#import material
#import math
#import mesh_maps
#import store
#import surface
#import tangents
#import view

// These three words have four bits for each kind of map, which hold its slot or NO_SLOT.
override slots_0: u32;
override slots_1: u32;
override slots_2: u32;
override transforms_uvs: bool;
override is_tiled: bool;
override has_explicit_gradients = transforms_uvs | is_tiled;
// The number of slots from the first up to the last that holds any map but the colour map.
override slot_count: u32;
// Whether the material is a figure's ground, whose colour map has a level of a map in each mipmap.
override is_ground: bool;
// Whether the mesh may lack the tangents that the normal map needs.
override derives_tangents: bool;
override is_cut_out: bool;
override is_premultiplied: bool;
// Whether the colour map's mipmaps hold a cut-out's coverage in their alpha.
override holds_coverage: bool;

var texture_0: texture_2d<f32>;
var sampler_0: sampler;
var texture_1: texture_2d<f32>;
var sampler_1: sampler;
var texture_2: texture_2d<f32>;
var sampler_2: sampler;
var texture_3: texture_2d<f32>;
var sampler_3: sampler;
var texture_4: texture_2d<f32>;
var sampler_4: sampler;
var texture_5: texture_2d<f32>;
var sampler_5: sampler;
var texture_6: texture_2d<f32>;
var sampler_6: sampler;
var texture_7: texture_2d<f32>;
var sampler_7: sampler;
var texture_8: texture_2d<f32>;
var sampler_8: sampler;
var texture_9: texture_2d<f32>;
var sampler_9: sampler;

// Returns the texture slot of a kind of map, or NO_SLOT.
fn slot_of(map: u32) -> u32 {
    return (select(select(slots_0, slots_1, map >= 8u), slots_2, map >= 16u) >> (map % 8u * 4u)) & 15u;
}

// The texture coordinates at which a map is read, and their derivatives across and down the screen.
struct MapPoint {
    uv: vec2f,
    gradients: mat2x2f,
}

fn sample_texture(map: texture_2d<f32>, map_sampler: sampler, at: MapPoint) -> vec4f {
    // With a UV transform or a tiling, the gradients are explicit. A helper invocation may read zeros from the buffer
    // that holds those, which would make implicit derivatives wrong.
    if has_explicit_gradients {
        return textureSampleGrad(map, map_sampler, at.uv, at.gradients[0] * exp2(view.mip_bias), at.gradients[1] * exp2(view.mip_bias));
    }
    return textureSampleBias(map, map_sampler, at.uv, view.mip_bias);
}

fn sample_slot(slot: u32, at: MapPoint) -> vec4f {
    switch slot {
        case 0u: { return sample_texture(texture_0, sampler_0, at); }
        case 1u: { return sample_texture(texture_1, sampler_1, at); }
        case 2u: { return sample_texture(texture_2, sampler_2, at); }
        default: { return sample_later_slots(slot, at); }
    }
}

// Few materials reach these slots, and a pipeline for any other is compiled without them.
fn sample_later_slots(slot: u32, at: MapPoint) -> vec4f {
    if slot_count <= 3u {
        return vec4(1.0);
    }
    switch slot {
        case 3u: { return sample_texture(texture_3, sampler_3, at); }
        case 4u: { return sample_texture(texture_4, sampler_4, at); }
        case 5u: { return sample_texture(texture_5, sampler_5, at); }
        case 6u: { return sample_texture(texture_6, sampler_6, at); }
        case 7u: { return sample_texture(texture_7, sampler_7, at); }
        case 8u: { return sample_texture(texture_8, sampler_8, at); }
        case 9u: { return sample_texture(texture_9, sampler_9, at); }
        default: { return sample_last_slots(slot, at); }
    }
}

// Returns a map's coordinates from the UV set and the transform that its material names.
fn transformed_point(map: u32, fragment: Interpolants) -> MapPoint {
    let address = materials[material_of(fragment)].uv_transforms + map * UV_TRANSFORM_WORDS;
    let columns = stored4(address);
    let offset_and_set = stored3(address + 4u);
    let axes = mat2x2f(columns.xy, columns.zw);
    let across = dpdx(fragment.uvs);
    let down = dpdy(fragment.uvs);
    let reads_second = offset_and_set.z != 0.0;
    let uv = select(fragment.uvs.xy, fragment.uvs.zw, reads_second);
    let gradients = mat2x2f(select(across.xy, across.zw, reads_second), select(down.xy, down.zw, reads_second));
    return MapPoint(axes * uv + offset_and_set.xy, axes * gradients);
}

fn tiling_of(fragment: Interpolants) -> vec2f {
    return select(vec2(1.0), materials[material_of(fragment)].factors.tiling, is_tiled);
}

fn tiled(at: MapPoint, tiling: vec2f) -> MapPoint {
    return MapPoint(at.uv * tiling, mat2x2f(at.gradients[0] * tiling, at.gradients[1] * tiling));
}

fn point_of(map: u32, fragment: Interpolants) -> MapPoint {
    if transforms_uvs {
        return transformed_point(map, fragment);
    }
    let at = MapPoint(fragment.uvs.xy, uv_gradients(fragment));
    if is_tiled {
        let tiling = tiling_of(fragment);
        let repeated = tiled(at, tiling);
        // A sampler would repeat a flipbook's whole sheet, so its one cell is repeated here.
        let wraps = vec2(has_flipbook) & (tiling != vec2(1.0));
        return MapPoint(select(repeated.uv, fract(repeated.uv), wraps), repeated.gradients);
    }
    return at;
}

// Samples any kind of map but the colour map. A map that the material does not have is white.
fn sample_map(map: u32, fragment: Interpolants) -> vec4f {
    if slot_count == 0u {
        return vec4(1.0);
    }
    return sample_slot(slot_of(map), point_of(map, fragment));
}

// Returns the coordinates and the mip level at which the colour map is read. It is always in slot 0.
fn color_map_point(at: MapPoint, fragment: Interpolants) -> LevelPoint {
    let size = textureDimensions(texture_0);
    if has_flipbook {
        return within_cell(at.uv, at.gradients, fragment.cell_or_start, size);
    }
    return LevelPoint(at.uv, mip_level(at.gradients, vec2f(size)));
}

// Samples the picture of a patch of a map. Each of its mipmaps is another drawing, with its own lettering, so one shows
// alone for most of an octave and then fades into the next. Two reads share the pixel's longer side.
fn sample_patch(at: MapPoint) -> vec4f {
    let texels = at.gradients * f32(textureDimensions(texture_0).x);
    let lengths = vec2(length(texels[0]), length(texels[1]));
    let longer = max(lengths.x, lengths.y);
    let size = max(max(sqrt(abs(determinant(texels))), 0.5 * longer), 1e-6);
    let exact = max(log2(size), 0.0);
    let level = floor(exact) + smoothstep(0.5 - MAP_LEVEL_FADE, 0.5 + MAP_LEVEL_FADE, fract(exact));
    let spread = select(at.gradients[1], at.gradients[0], lengths.x > lengths.y) * 0.5 * saturate(1.0 - size / max(longer, size));
    let first = textureSampleLevel(texture_0, sampler_0, at.uv - spread, level);
    return 0.5 * (first + textureSampleLevel(texture_0, sampler_0, at.uv + spread, level));
}

// Samples the colour map, and returns its texel as it is stored.
fn filtered_color(at: MapPoint, fragment: Interpolants) -> vec4f {
    if is_ground {
        return sample_patch(at);
    }
    if has_flipbook {
        let read = color_map_point(at, fragment);
        return textureSampleLevel(texture_0, sampler_0, read.uv, read.level);
    }
    return sample_texture(texture_0, sampler_0, at);
}

// Samples the colour map, and returns straight alpha.
fn sample_color_map(fragment: Interpolants) -> vec4f {
    if slot_of(COLOR_MAP) == NO_SLOT {
        return vec4(1.0);
    }
    let at = point_of(COLOR_MAP, fragment);
    let texel = filtered_color(at, fragment);
    if holds_coverage {
        // Coverage is read from a slightly finer mip level than the colour. That keeps a cut-out's edge about one pixel
        // wide, wherever its shape is large enough to see.
        let read = color_map_point(at, fragment);
        let level = max(floor(read.level - 0.5), 0.0);
        let threshold = pixel_threshold(fragment.pixel.xy, view.dither);
        return cut_out(texel, textureSampleLevel(texture_0, sampler_0, read.uv, level), level, threshold);
    }
    return select(texel, straight(texel), is_premultiplied);
}

// Returns whether a fragment fails a cut-out's alpha test.
fn is_cut_away(alpha: f32, fragment: Interpolants) -> bool {
    return is_cut_out && alpha < materials[material_of(fragment)].factors.alpha_cutoff;
}

fn sample_cell(sheet: texture_2d<f32>, sheet_sampler: sampler, at: MapPoint, cell: vec4f) -> vec4f {
    let read = within_cell(at.uv, at.gradients, cell, textureDimensions(sheet));
    return textureSampleLevel(sheet, sheet_sampler, read.uv, read.level);
}

// Samples a kind of normal map. A flipbook's is a sheet of cells, in slot 0 or else after the colour map.
fn sample_normal_map(map: u32, fragment: Interpolants) -> vec4f {
    if !has_flipbook {
        return sample_map(map, fragment);
    }
    let at = point_of(map, fragment);
    if slot_of(map) == 0u {
        return sample_cell(texture_0, sampler_0, at, fragment.cell_or_start);
    }
    return sample_cell(texture_1, sampler_1, at, fragment.cell_or_start);
}

// Returns the world normal with a normal map applied, and reversed on a back face.
fn mapped_normal(map: u32, strength: f32, fragment: Interpolants, front: bool) -> vec3f {
    var normal = fragment.normal;
    if slot_of(map) != NO_SLOT {
        var tangent = fragment.tangent;
        if derives_tangents {
            let derived = derived_tangent(fragment.position, fragment.uvs.xy, unit(normal));
            tangent = select(tangent, derived, tangent.w == 0.0);
        }
        // A negative tiling mirrors the picture, and its slopes with it.
        let bump = (sample_normal_map(map, fragment).xyz * 2.0 - 1.0) * vec3(strength * sign(tiling_of(fragment)), 1.0);
        normal = tangent_frame(normal, tangent) * bump;
    }
    return unit(select(-normal, normal, front));
}

struct Painted {
    surface: Surface,
    // The material's alpha, without that of the node's tint.
    alpha: f32,
}

fn painted(fragment: Interpolants, front: bool) -> Painted {
    return painted_with(sample_color_map(fragment), fragment, front);
}

// Returns a fragment's surface, given its texel of the colour map. The material's factors and maps come first, then its
// own shader, and then the node's style.
fn painted_with(color_texel: vec4f, fragment: Interpolants, front: bool) -> Painted {
    let factors = materials[material_of(fragment)].factors;
    let packed = sample_map(METALLIC_ROUGHNESS_MAP, fragment);
    let glossiness = (1.0 - factors.roughness) * sample_map(GLOSSINESS_MAP, fragment).a;
    var result = Paint(
        factors.color * fragment.color * color_texel,
        factors.emissive * sample_map(EMISSIVE_MAP, fragment).rgb,
        factors.metallic * packed.b,
        select(1.0 - glossiness, factors.roughness * packed.g, slot_of(GLOSSINESS_MAP) == NO_SLOT),
        mapped_normal(NORMAL_MAP, factors.normal_scale, fragment, front),
    );
    if layer_count > 0u {
        result = cover_paint(fragment, front);
    }
    let occlusion = mix(1.0, sample_map(OCCLUSION_MAP, fragment).r, factors.occlusion_strength);
    if has_shader {
        let normal = unit(select(-fragment.normal, fragment.normal, front));
        let local = fragment.local_and_scale.xyz;
        result = paint(Fragment(fragment.position, normal, local, fragment.uvs.xy, view.time, factors.params), result);
        // A user's shader may return anything, so its values are brought into range.
        let light = clamp(result.emissive, vec3(0.0), vec3(BRIGHTEST));
        let color = clamp(result.color, vec4(0.0), vec4(BRIGHTEST));
        result = Paint(color, light, saturate(result.metallic), result.roughness, unit(result.normal));
    }
    result.color *= vec4(tint_of(fragment).rgb, 1.0);
    result.emissive += glow_of(fragment);
    let surface = Surface(result.color.rgb, occlusion, result.normal, result.roughness, result.emissive, result.metallic);
    return Painted(surface, result.color.a);
}
