// The parts of `maps.wgsl` that only a mesh has. `decal.wgsl` provides its own.

#import geometry
#import maps

var texture_10: texture_2d<f32>;
var sampler_10: sampler;
var texture_11: texture_2d<f32>;
var sampler_11: sampler;

// Samples one of the last two texture slots. Any other slot is white.
fn sample_last_slots(slot: u32, at: MapPoint) -> vec4f {
    switch slot {
        case 10u: { return sample_texture(texture_10, sampler_10, at); }
        case 11u: { return sample_texture(texture_11, sampler_11, at); }
        default: { return vec4(1.0); }
    }
}

// Returns the derivatives of the first set of texture coordinates, across and down the screen.
fn uv_gradients(fragment: Interpolants) -> mat2x2f {
    return mat2x2f(dpdx(fragment.uvs.xy), dpdy(fragment.uvs.xy));
}
