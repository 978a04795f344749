-- The shortest way round obstacles.
local STEPS = {}
for _, step in { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 }, { 1, 1 }, { 1, -1 }, { -1, 1 }, { -1, -1 } } do
  table.insert(STEPS, vector.create(step[1], 0, step[2]))
end

-- The tiles after `from` on the way to `goal`, or to the nearest tile to it that can be reached.
return function(from, goal, is_open)
  local came_from, queue, best = { [from] = from }, { from }, from
  for _, tile in queue do
    if vector.magnitude(tile - goal) < vector.magnitude(best - goal) then
      best = tile
    end
    for _, step in STEPS do
      local to = tile + step
      local cuts_a_corner = step.x * step.z ~= 0
        and not (is_open(tile + vector.create(step.x, 0, 0)) and is_open(tile + vector.create(0, 0, step.z)))
      if not came_from[to] and is_open(to) and not cuts_a_corner then
        came_from[to] = tile
        table.insert(queue, to)
      end
    end
  end
  local way = {}
  while best ~= from do
    table.insert(way, 1, best)
    best = came_from[best]
  end
  return way
end
