// Multiplies a texture's colours by its alpha, so that a transparent texel adds no colour when it is filtered. One
// invocation is one texel.

#import screen

// A cutoff above zero makes each texel transparent or opaque, so that mipmaps hold the coverage of a cut-out.
var<uniform> cutoff: f32;
var source: texture_2d<f32>;

@fragment
fn main(point: ScreenPoint) -> @location(0) vec4f {
    let texel = textureLoad(source, vec2i(point.pixel.xy), 0);
    return vec4(texel.rgb, 1.0) * select(texel.a, step(cutoff, texel.a), cutoff > 0.0);
}
