// World time in two parts, so that differences stay exact for a century.
struct Instant {
    seconds: u32,
    fraction: f32,
}

fn seconds_between(earlier: Instant, later: Instant) -> f32 {
    return f32(i32(later.seconds - earlier.seconds)) + (later.fraction - earlier.fraction);
}
