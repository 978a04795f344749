-- Every member of version 1, and checks of what the scene and the feed mean.

local function expect(found, x, y, z)
  assert(vector.magnitude(found - vector.create(x, y, z)) < 1e-3, `{found} is not {x}, {y}, {z}`)
end

function init(world)
  assert(world.tick == 0 and world.time == 0 and world.dt == 0.1 and math.random() < 1)
  assert(world:height(-10, 0) == 2 and world:height(0, 0) == nil)
  expect(world:find("cube").world_position, 2, 1, 0)
  expect(world:find("cone").rotation, 0, 90, 0)
  expect(world:find("held").world_position, 0, 0.5, 0)
  world:set{ materials = { own = { color = "#0000ff" } }, environment = { ambient = 0.5, hdr = false }, camera = "front" }
  world:spawn{ name = "own", mesh = "cube", material = "own", parent = world:find("hub") }
end

function tick(world)
  assert(not world.input:down("KeyW") and not world.input:pressed("Space") and #world.input.clicks == 0)
  if world.tick ~= 5 then
    return
  end
  expect(world:find("drifter").position, 0.5, 0, 0)
  expect(world:find("spinner").rotation, 0, 50, 0)
  expect(world:find("cube").rotation, 0, 135, 0)
  expect(world:find("cube").position, 2, 1, 0)
  expect(world:find("arrow").position, -1, 2, 3)
  expect(world:find("floor").scale, 2, 2, 2)
  assert(world:find("sprite") == nil)

  local own = world:find("own")
  own.position, own.rotation, own.scale, own.visible = { 0, 1, 0 }, vector.create(0, 10, 0), 3, false
  own:set{ material = false, light = { intensity = 1 } }
  own:turn({ 0, 1, 0 }, 20)
  own:teleport{ position = { 1, 0, 0 } }
  own:reparent(nil)
  expect(own.position, 3, 0, 0)
  expect(own.rotation, 0, 30, 0)
  assert(own.name == "own" and own.visible == false)
  own:despawn()
  print("all as in version 1")
end
