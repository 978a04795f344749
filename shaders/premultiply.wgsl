// Multiplies a texture's colours by its alpha, so that a clear texel adds no colour to a filtered one.

#import screen

// Above zero, it makes each texel clear or opaque, so that mipmaps hold the share that a cut-out covers.
var<uniform> cutoff: f32;
var source: texture_2d<f32>;

@fragment
fn main(point: ScreenPoint) -> @location(0) vec4f {
    let texel = textureLoad(source, vec2i(point.pixel.xy), 0);
    return vec4(texel.rgb, 1.0) * select(texel.a, step(cutoff, texel.a), cutoff > 0.0);
}
