-- The turning cube as a script, with no scene file: inbetween --script assets/cube.luau

function init(world)
  world:set{ materials = { orange = { color = "#e8702a", roughness = 0.5 } } }
  world:spawn{ name = "cube", mesh = "cube", material = "orange" }
end

function tick(world)
  world:find("cube"):turn({ 0, 1, 0 }, 180 * world.dt)
end
