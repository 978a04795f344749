fn displace(at: Vertex) -> vec3f {
    return at.normal * at.params[0].x * sin(at.time + at.local.y + at.position.x + at.uv.x);
}

fn paint(at: Fragment, paint: Paint) -> Paint {
    var out = paint;
    out.color = paint.color * at.params[0].y;
    out.emissive = at.local * at.position * at.uv.x * at.time * 0.0;
    out.metallic = paint.metallic;
    out.roughness = paint.roughness;
    out.normal = at.normal;
    return out;
}
