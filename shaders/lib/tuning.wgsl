// The helpers by which a `Tuning` changes how a shader branches.

// Returns a uniform's value, for a branch or a loop to test. Mesa 22's software Vulkan compiles a shader again at every
// draw if it branches on a uniform alone. Adding a zero that might vary prevents that.
fn per_lane(value: u32, never_negative: f32) -> u32 {
    return value + u32(HIDES_UNIFORM_BRANCHES && never_negative < 0.0);
}

// Returns a switch's value: the constant `fixed` in a specialised pipeline, or the uniform `value` if `fixed` is NONE.
fn fixed_or(fixed: u32, value: u32, never_negative: f32) -> u32 {
    return select(fixed, per_lane(value, never_negative), fixed == NONE);
}
