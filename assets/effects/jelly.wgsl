// params: the height of a ripple in metres, and how many bands there are.

const TAU = 6.2831853;

fn wave(local: vec3f, time: f32, bands: f32) -> f32 {
    return sin(TAU * (local.y * bands * 0.5 + time * 0.5));
}

fn displace(at: Vertex) -> vec3f {
    return at.normal * at.params[0].x * wave(at.local, at.time, at.params[0].y);
}

fn paint(at: Fragment, paint: Paint) -> Paint {
    var out = paint;
    let crest = smoothstep(-0.2, 0.2, wave(at.local, at.time, at.params[0].y));
    out.color = vec4(mix(vec3(0.5, 0.02, 0.2), vec3(1.0, 0.5, 0.1), crest), 1.0);
    return out;
}
