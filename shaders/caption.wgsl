// The word over each half of a comparison, and the line between them.

#import screen

// Letters three dots wide and five high, a bit a dot from the top left.
const LETTER_O = 0x7b6fu;
const LETTER_F = 0x79a4u;
const LETTER_N = 0x6b6du;

struct Caption {
    seam: f32,
    // Pixels along a dot's side.
    dot_size: f32,
}

var<uniform> caption: Caption;

@fragment
fn main(point: ScreenPoint) -> @location(0) vec4f {
    let from_seam = point.pixel.x - caption.seam;
    let is_off = from_seam < 0.0;
    let letters = select(2, 3, is_off);
    let dot = vec2i(floor(vec2(from_seam, point.pixel.y) / caption.dot_size)) - vec2(select(4, -15, is_off), 3);
    if any(dot < vec2(-1)) || any(dot > vec2(4 * letters - 1, 5)) {
        return vec4(vec3(0.0), select(0.0, 0.7, abs(from_seam) < 1.0));
    }
    let letter = select(select(LETTER_N, LETTER_F, is_off), LETTER_O, dot.x < 4);
    let in_letter = all(dot >= vec2(0)) && dot.x % 4 < 3 && dot.y < 5;
    let inked = in_letter && ((letter >> u32(14 - 3 * dot.y - dot.x % 4)) & 1u) != 0u;
    return select(vec4(0.0, 0.0, 0.0, 0.7), vec4(1.0), inked);
}
