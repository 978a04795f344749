local function check(world, name, x, z)
  local position = world:find(name).world_position
  assert(math.abs(position.x - x) < 1e-3 and math.abs(position.z - z) < 1e-3, name)
end

function tick(world)
  if world.tick == 2 then
    check(world, "match/home 7", -20 * 0.9144, -0.9144)
    check(world, "wide/home 7 ball", 2, -4)
    print("all as it was read")
  end
end
