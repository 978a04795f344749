local RADIUS, FLIGHT = 5, 4 -- tiles from the middle to the edge; ticks that a throw takes
local goal, coins, balls, score = vector.zero, {}, {}, 0

function init(world)
  for x = -RADIUS, RADIUS do
    for z = -RADIUS, RADIUS do
      local material = if (x + z) % 2 == 0 then "light" else "dark"
      world:spawn{ mesh = "cube", material = material, position = { x, -0.5, z } }
    end
  end
  for _, place in { { 2, 0 }, { -3, 2 }, { 4, -4 }, { -1, -3 }, { 3, 3 } } do
    local tile = vector.create(place[1], 0, place[2])
    coins[tile] = world:spawn{
      mesh = "cylinder", material = "gold", position = tile + vector.create(0, 0.4, 0),
      rotation = { 90, 0, 0 }, scale = { 0.5, 0.08, 0.5 }, spin = { axis = { 0, 0, 1 }, degrees_per_second = 200 },
    }
  end
end

local function tile_at(point)
  local edge = vector.create(RADIUS, 0, RADIUS)
  return vector.clamp(vector.floor(point + 0.5 * vector.one), -edge, edge)
end

local function walk(world, hero)
  local step = vector.sign(goal - hero.position)
  if step ~= vector.zero then
    hero.position += step
    world:find("body"):set{ look_at = step }
  end
end

local function collect(tile)
  if coins[tile] then
    coins[tile]:despawn()
    coins[tile], score = nil, score + 1
    print(`coins: {score}`)
  end
end

local function throw(world, from, to)
  local ball = world:spawn{ mesh = "sphere", material = "red", scale = 0.3, position = from, motion = "curved" }
  balls[ball] = { from = from, to = to, thrown = world.tick }
end

local function fly(world)
  for ball, path in balls do
    local t = (world.tick - path.thrown) / FLIGHT
    ball.position = path.from + (path.to - path.from) * t + vector.create(0, 10 * t * (1 - t), 0)
    if t == 1 then
      ball:despawn()
      balls[ball] = nil
      collect(path.to)
    end
  end
end

function tick(world)
  local hero = world:find("hero")
  for _, click in world.input.clicks do
    if click.position and click.button == "left" then
      goal = tile_at(click.position)
    elseif click.position and click.button == "right" then
      goal = hero.position
      throw(world, hero.position + vector.create(0, 0.8, 0), tile_at(click.position))
    end
  end
  walk(world, hero)
  collect(hero.position)
  fly(world)
end
