// Writes sRGB values to the final target, whichever format that has.

#import color

// Whether the target has an sRGB format, and so would encode its input a second time.
override target_is_srgb: bool;

// Returns the output that makes the target store `encoded`.
fn for_target(encoded: vec4f) -> vec4f {
    if !target_is_srgb {
        return encoded;
    }
    return vec4(linear_from_srgb(saturate(encoded.rgb)), encoded.a);
}
