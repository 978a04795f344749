// A metallic-roughness surface, and its packing into the G-buffer.

#import math

// The steps from 0 to 1 in each of a normal's two 12-bit coordinates. Zero is one of them, so an axis is stored exactly.
const NORMAL_STEPS = 2047.0;
// The emission of a pixel that the lighting pass leaves to the forward stage. No surface has a negative metalness.
const LIT_FORWARD = vec4(0.0, 0.0, 0.0, -1.0);

struct Surface {
    color: vec3f,
    occlusion: f32,
    normal: vec3f,
    roughness: f32,
    emissive: vec3f,
    metallic: f32,
}

// Packs all of a surface but what `pack_emission` holds.
fn pack_surface(surface: Surface) -> vec2u {
    // A square root spends the eight bits where the eye can tell, as sRGB does.
    let color = pack4x8unorm(vec4(sqrt(saturate(surface.color)), surface.occlusion));
    let normal = vec2u(round((octahedral_from_direction(surface.normal) + 1.0) * NORMAL_STEPS));
    return vec2(color, normal.x | (normal.y << 12u) | pack4x8unorm(vec4(vec3(0.0), surface.roughness)));
}

// Returns a surface that gives off no light and is not metallic.
fn unpack_surface(texel: vec2u) -> Surface {
    let tint = unpack4x8unorm(texel.x);
    let normal = vec2f((vec2(texel.y) >> vec2(0u, 12u)) & vec2(4095u)) / NORMAL_STEPS - 1.0;
    return Surface(tint.rgb * tint.rgb, tint.a, direction_from_octahedral(normal), unpack4x8unorm(texel.y).w, vec3(0.0), 0.0);
}

fn pack_emission(surface: Surface) -> vec4f {
    return vec4(min(surface.emissive, vec3(BRIGHTEST)), saturate(surface.metallic));
}

// Packs a depth in metres. Its lowest bit says whether the mesh is skinned, which no reader of the depth can notice.
fn pack_stored_depth(depth: f32, is_skinned: bool) -> u32 {
    return (bitcast<u32>(depth) & ~1u) | u32(is_skinned);
}

fn is_skinned(image: texture_2d<u32>, texel: vec2i) -> bool {
    return (textureLoad(image, texel, 0).r & 1u) != 0u;
}

// Returns the G-buffer's depth in metres ahead of the camera, or zero where nothing was drawn.
fn stored_depth(image: texture_2d<u32>, texel: vec2i) -> f32 {
    return bitcast<f32>(textureLoad(image, texel, 0).r);
}
