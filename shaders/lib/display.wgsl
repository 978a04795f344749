// From light to the numbers that a screen takes.

// Whether the target would encode what it is given a second time.
override target_is_srgb: bool;

fn srgb_from_linear(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3(0.0031308));
}

fn for_target(encoded: vec4f) -> vec4f {
    if !target_is_srgb {
        return encoded;
    }
    let value = saturate(encoded.rgb);
    return vec4(select(pow((value + 0.055) / 1.055, vec3(2.4)), value / 12.92, value <= vec3(0.04045)), encoded.a);
}
