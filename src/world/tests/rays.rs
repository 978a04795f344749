//! Tests a script's rays and searches against arithmetic.

use crate::Result;
use crate::logic::tests::harness::{Harness, assert_says};

/// Runs one tick of a script with this body, which may call `hits` to check what a ray met.
fn check(scene: &str, body: &str) -> Result<()> {
    let script = format!(
        "local v = vector.create
        local function hits(hit, name, position, normal, slack)
            assert(hit and hit.node.name == name, `{{hit and hit.node}} is not {{name}}`)
            assert(vector.magnitude(hit.position - position) < (slack or 1e-4), `at {{hit.position}}`)
            assert(vector.magnitude(hit.normal - normal) < 20 * (slack or 1e-4), `normal {{hit.normal}}`)
        end
        function tick(world) {body} end"
    );
    Harness::of(scene, "", &script)?.show(1.0).map(drop)
}

#[test]
fn rays_meet_shapes_where_this_tick_has_put_them() -> Result<()> {
    let scene = "node = [{ name = 'box', mesh = 'cube', scale = [2, 4, 6], position = [10, 0, 0] },
        { name = 'ball', mesh = 'sphere', scale = 2, position = [0, 0, -5] },
        { name = 'ramp', mesh = 'plane', scale = 4, position = [0, -9, 0], rotation = [0, 0, 45] }]";
    check(
        scene,
        "
        local hit = world:raycast(v(0, 1, 2), v(7, 0, 0))
        hits(hit, 'box', v(9, 1, 2), v(-1, 0, 0))
        assert(math.abs(hit.distance - 9) < 1e-4 and not world:raycast(v(0, 1, 2), v(1, 0, 0), 8.9))
        hits(world:raycast(v(0.6, 0, 0), { 0, 0, -1 }), 'ball', v(0.6, 0, -4.2), v(0.6, 0, 0.8), 0.01)
        hits(world:raycast(v(1, 0, 0), v(0, -1, 0)), 'ramp', v(1, -8, 0), vector.normalize(v(-1, 1, 0)))
        local box = world:find('box')
        box.position = v(-10, 0, 0)
        hits(world:raycast(vector.zero, v(-1, 0, 0)), 'box', v(-9, 0, 0), v(1, 0, 0))
        for _, keys in { { pickable = false }, { tint = '#ffffff00' }, { visible = false } } do
            local parent = world:spawn(keys)
            world:spawn{ mesh = 'cube', parent = parent, position = v(-3, 0, 0) }
        end
        hits(world:raycast(vector.zero, v(-1, 0, 0)), 'box', v(-9, 0, 0), v(1, 0, 0))
        box:despawn()
        assert(not world:raycast(vector.zero, v(-1, 0, 0)))",
    )?;
    assert_says(check("", "world:raycast(v(0, 0, 0), v(0, 0, 0))"), &["direction: it cannot be zero"]);
    Ok(())
}

#[test]
fn a_ray_straight_down_finds_a_terrains_height() -> Result<()> {
    check(
        "node = [{ name = 'land', terrain = { size = [40, 8, 40], seed = 3 }, position = [5, 1, 0] }]",
        "
        for _ = 1, 50 do
            local x, z = math.random() * 30 - 10, math.random() * 30 - 15
            local hit = world:raycast(v(x, 30, z), v(0, -1, 0))
            assert(math.abs(hit.position.y - world:height(x, z)) < 1e-3 and hit.normal.y > 0, `at {x}, {z}`)
        end",
    )
}

#[test]
fn near_gives_what_a_look_at_every_node_would_nearest_first() -> Result<()> {
    check(
        "node = [{ name = 'group', position = [3, 0, 0] }]",
        "
        local group, all = world:find('group'), {}
        local function anywhere() return v(math.random(), math.random(), math.random()) * 20 end
        for index = 1, 300 do all[index] = world:spawn{ parent = group, position = anywhere() } end
        assert(#group.children == 300 and group.children[1].parent == group and #all[1].children == 0)
        table.insert(all, group)
        for round = 1, 40 do
            all[if round % 10 == 0 then #all else round].position = anywhere() / 4
            local point, due = anywhere(), {}
            local function distance(node) return vector.magnitude(node.world_position - point) end
            for _, node in all do if distance(node) <= 6 then table.insert(due, node) end end
            table.sort(due, function(a, b) return distance(a) < distance(b) end)
            local found = world:near(point, 6)
            assert(#found == #due, `{#found} for {#due}`)
            for index, node in due do assert(found[index] == node) end
        end",
    )
}
