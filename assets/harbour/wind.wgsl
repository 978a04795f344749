// Sways a mesh, and by more the further a vertex is from the height at which it is held.
// params: that height, metres of sway at one metre from it, and sways a second.

const TAU = 6.2831853;
const DOWNWIND = vec3(0.8, 0.0, 0.6);

fn displace(at: Vertex) -> vec3f {
    let freedom = abs(at.local.y - at.params[0].x);
    // Gusts travel over the island, so neighbours move alike but not together.
    let gust = 0.6 + 0.4 * sin(TAU * at.time / 7.2 - dot(at.position, DOWNWIND) * 0.15);
    let sway = sin(TAU * at.time * at.params[0].z - at.position.x * 0.9 * at.params[0].z);
    return DOWNWIND * (freedom * at.params[0].y * gust * sway);
}
