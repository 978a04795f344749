// A metallic-roughness surface, and its packing into the G-buffer's 128-bit texel.

#import math

struct Surface {
    color: vec3f,
    occlusion: f32,
    normal: vec3f,
    roughness: f32,
    emissive: vec3f,
    metallic: f32,
}

fn pack_surface(surface: Surface) -> vec4u {
    let emissive = min(surface.emissive, vec3(BRIGHTEST));
    return vec4(
        // A square root spends the eight bits where the eye can tell, as sRGB does.
        pack4x8unorm(vec4(sqrt(saturate(surface.color)), surface.occlusion)),
        pack2x16snorm(octahedral_from_direction(surface.normal)),
        pack2x16float(emissive.rg),
        pack2x16float(vec2(emissive.b, 0.0)) | pack4x8unorm(vec4(0.0, 0.0, surface.roughness, surface.metallic)),
    );
}

fn unpack_surface(texel: vec4u) -> Surface {
    let tint = unpack4x8unorm(texel.x);
    let finish = unpack4x8unorm(texel.w);
    let normal = direction_from_octahedral(unpack2x16snorm(texel.y));
    let emissive = vec3(unpack2x16float(texel.z), unpack2x16float(texel.w).x);
    return Surface(tint.rgb * tint.rgb, tint.a, normal, finish.z, emissive, finish.w);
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
