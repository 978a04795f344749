-- Runs once a second. The colours blend all the way from each tick to the next.
function tick(world)
  local is_odd = world.tick % 2 == 1
  world:find("changing"):set{ tint = if is_odd then "#30c0c0" else "#f0b030" }
  world:find("fading"):set{ tint = if is_odd then "#50c070ff" else "#50c07020" }
  world:find("hit"):set{ flash = { color = "#ffffff", seconds = 0.6 } }
end
