// From light to the numbers that a screen takes.

#import color

// Whether the target would encode what it is given a second time.
override target_is_srgb: bool;

fn for_target(encoded: vec4f) -> vec4f {
    if !target_is_srgb {
        return encoded;
    }
    return vec4(linear_from_srgb(saturate(encoded.rgb)), encoded.a);
}
