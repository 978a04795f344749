// Clips every sample of a multisampled target to white. The pipeline's blending takes the lesser of this and the sample.

#import screen

@fragment
fn main() -> @location(0) vec4f {
    return vec4(1.0);
}
