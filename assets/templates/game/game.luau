--!strict
-- Say where things are at each tick. The frames in between are drawn for you.
local SPEED, REACH, COINS = 6, 7, 6 -- metres a second; metres from the middle; coins at once

local coins: { Node } = {}
local goal: vector? = nil
local score = 0

local function new_coin(world: World): Node
  return world:spawn{
    mesh = "cylinder", material = "gold", rotation = { 90, 0, 0 }, scale = { 0.7, 0.1, 0.7 },
    position = { math.random(-REACH, REACH), 0.6, math.random(-REACH, REACH) },
    spin = { axis = { 0, 0, 1 }, degrees_per_second = 200 },
  }
end

local function held(input: Input, key: KeyCode, other: KeyCode): number
  return if input:down(key) or input:down(other) then 1 else 0
end

local function walk(world: World, hero: Node)
  local input = world.input
  local across = held(input, "KeyD", "ArrowRight") - held(input, "KeyA", "ArrowLeft")
  local along = held(input, "KeyS", "ArrowDown") - held(input, "KeyW", "ArrowUp")
  if across ~= 0 or along ~= 0 then
    goal = hero.position + vector.normalize(vector.create(across, 0, along)) * SPEED * world.dt
  end
  for _, click in input.clicks do
    goal = click.position or goal
  end
  if goal then
    local edge = vector.create(REACH, 0, REACH)
    local way = vector.clamp(goal, -edge, edge) - hero.position
    hero.position += way * math.min(1, SPEED * world.dt / vector.magnitude(way))
  end
end

function init(world: World)
  for index = 1, COINS do
    coins[index] = new_coin(world)
  end
end

function tick(world: World)
  local hero, board = world:find("hero"), world:find("score")
  walk(world, hero)
  for index, coin in coins do
    if vector.magnitude(coin.position - hero.position) < 1.1 then
      world:spawn{ position = coin.position, particles = { burst = 30, speed = 3, color = "#ffe080" }, lifetime = 1 }
      coin:despawn()
      coins[index] = new_coin(world)
      score += 1
      board:set{ hud = { text = `Coins: {score}` } }
    end
  end
end
