// Small mathematical helpers: affine matrices, octahedral directions and a hash.

const PI = 3.14159265;
const TAU = 6.28318531;

// An affine matrix is held as its three rows, so that `vec4(point, 1.0) * rows` transforms a point.
alias Affine = mat3x4f;

// Returns the matrix that applies `inner` and then `outer`.
fn concatenate(outer: Affine, inner: Affine) -> Affine {
    let rows = mat4x4f(inner[0], inner[1], inner[2], vec4(0.0, 0.0, 0.0, 1.0));
    return Affine(rows * outer[0], rows * outer[1], rows * outer[2]);
}

fn axes_of(matrix: Affine) -> mat3x3f {
    return transpose(mat3x3f(matrix[0].xyz, matrix[1].xyz, matrix[2].xyz));
}

fn origin_of(matrix: Affine) -> vec3f {
    return vec3(matrix[0].w, matrix[1].w, matrix[2].w);
}

fn affine(axes: mat3x3f, origin: vec3f) -> Affine {
    return transpose(mat4x3f(axes[0], axes[1], axes[2], origin));
}

// Normalises a vector. Zero stays zero, so a node that is scaled to nothing makes no NaN.
fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-37));
}

// Returns `part / whole`, clamped to one. A GPU's division is not exact, so n / n may come out above that.
fn share_of(part: vec2f, whole: f32) -> vec2f {
    return saturate(part / whole);
}

fn max3(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn square(x: f32) -> f32 {
    return x * x;
}

fn pow5(x: f32) -> f32 {
    return square(square(x)) * x;
}

// Maps a direction to the square from -1 to 1, with +Y in the middle. Cigolle et al. 2014, "A Survey of Efficient
// Representations for Independent Unit Vectors".
fn octahedral_from_direction(direction: vec3f) -> vec2f {
    let on_face = direction / max(dot(abs(direction), vec3(1.0)), 1e-20);
    return select(on_face.xz, folded(on_face.xz), on_face.y < 0.0);
}

fn direction_from_octahedral(point: vec2f) -> vec3f {
    let y = 1.0 - abs(point.x) - abs(point.y);
    let across = select(point, folded(point), y < 0.0);
    return normalize(vec3(across.x, y, across.y));
}

// Mirrors a point across the edge of the octahedron's upper half.
fn folded(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2(-1.0), vec2(1.0), point >= vec2(0.0));
}

// Returns a pseudo-random number from zero to one for a pair of integers.
fn hash(cell: vec2i) -> f32 {
    var bits = u32(cell.x) * 0x9e3779b1u ^ u32(cell.y) * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    return f32(bits >> 8u) / 16777216.0;
}
