--!strict
-- Say where things are at each tick. The frames in between are drawn for you.
local SPEED, REACH, COINS = 6, 7, 6 -- metres a second; metres from the middle; coins at once

local coins: { Node } = {}
local goal: vector? = nil
local score = 0

local QUALITIES: { "low" | "medium" | "high" } = { "low", "medium", "high" }
-- The player's choices, which are saved as they change. Quality 0 leaves it to the renderer.
local options = { quality = 0, fullscreen = false, volume = 100 }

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
  if input.view and (across ~= 0 or along ~= 0) then
    -- The keys go by the picture, however the mouse has turned the camera.
    local right = vector.normalize(vector.cross(input.view.forward, input.view.up))
    local back = vector.create(-right.z, 0, right.x)
    goal = hero.position + vector.normalize(right * across + back * along) * SPEED * world.dt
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

local function apply_options(world: World)
  local quality = QUALITIES[options.quality]
  world:set{ render = { quality = quality }, volume = options.volume / 100 }
  world:find("Quality"):set{ hud = { text = `Quality: {quality or "automatic"}` } }
  world:find("Volume"):set{ hud = { text = `Volume: {options.volume}%` } }
end

function init(world: World)
  for index = 1, COINS do
    coins[index] = new_coin(world)
  end
  for _, name in { "Resume", "Quality", "Full screen", "Volume", "Quit" } do
    world:spawn{
      name = name, parent = "menu", hover = { glow = "#304060" },
      hud = { text = name, size = { 260, 44 }, font_size = 22, background = "#34507c" },
    }
  end
  local is_whole, saved = pcall(world.load, world, "options")
  if is_whole and saved then
    options.quality = saved.quality or options.quality
    options.fullscreen = saved.fullscreen or options.fullscreen
    options.volume = saved.volume or options.volume
    world:set{ fullscreen = options.fullscreen }
  end
  apply_options(world)
end

local function show_menu(world: World, is_open: boolean)
  world:find("shade").visible = is_open
  world:pause(is_open)
end

local function press(world: World, button: Node)
  button:set{ sound = "sounds/click.wav" }
  if button.name == "Resume" then
    show_menu(world, false)
  elseif button.name == "Quit" then
    world:quit()
  else
    if button.name == "Quality" then
      options.quality = options.quality % #QUALITIES + 1
    elseif button.name == "Full screen" then
      options.fullscreen = not options.fullscreen
      world:set{ fullscreen = options.fullscreen }
    else
      options.volume = (options.volume - 25) % 125
    end
    apply_options(world)
    -- A disk that is full must not end the game.
    pcall(world.save, world, "options", options)
  end
end

-- This runs as soon as there is input, between ticks and in a pause too. It may change the HUD, sounds and settings.
function respond(world: World)
  if world.input:pressed("Escape") then
    show_menu(world, not world:find("shade").visible)
  end
  for _, click in world.input.clicks do
    if click.node and click.node.parent == world:find("menu") then
      press(world, click.node)
    end
  end
end

function tick(world: World)
  local hero, board = world:find("hero"), world:find("score")
  walk(world, hero)
  for index, coin in coins do
    if vector.magnitude(coin.position - hero.position) < 1.1 then
      world:spawn{
        position = coin.position, particles = { burst = 30, speed = 3, color = "#ffe080" }, lifetime = 1,
        sound = { file = "sounds/coin.wav", range = 60 },
      }
      coin:despawn()
      coins[index] = new_coin(world)
      score += 1
      board:set{ hud = { text = { { text = "Coins: " }, { text = `{score}`, color = "#ffc838" } } } }
    end
  end
end
