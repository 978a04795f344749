-- The harbour's logic. It says where things are ten times a second, and knows nothing of frames.

local vec = vector.create

local function rgb(code)
  return vec(code // 65536, code // 256 % 256, code % 256) / 255
end

-- A day, which starts in the late afternoon. `night` brings the lamps up.
local DAY = {
  { at = 0, sun = vec(-15, -62, 0), light = rgb(0xffd4a0), haze = rgb(0xe0d8d0), night = 0 },
  { at = 14, sun = vec(-10, -100, 0), light = rgb(0xffb878), haze = rgb(0xe0c0a8), night = 0.05 },
  { at = 24, sun = vec(-4, -147, 0), light = rgb(0xe07840), haze = rgb(0xc89080), night = 0.5 },
  { at = 32, sun = vec(1, -154, 0), light = rgb(0x000000), haze = rgb(0x786078), night = 0.85 },
  { at = 40, sun = vec(16, -185, 0), light = rgb(0x000000), haze = rgb(0x182440), night = 1 },
  { at = 58, sun = vec(16, -225, 0), light = rgb(0x000000), haze = rgb(0x182440), night = 1 },
  { at = 66, sun = vec(1, -255, 0), light = rgb(0x000000), haze = rgb(0x887088), night = 0.7 },
  { at = 73, sun = vec(-9, -280, 0), light = rgb(0xffb890), haze = rgb(0xe0c0b8), night = 0.05 },
  { at = 92, sun = vec(-34, -335, 0), light = rgb(0xdcd4c4), haze = rgb(0xc8dcec), night = 0 },
  { at = 108, sun = vec(-28, -390, 0), light = rgb(0xecd8b8), haze = rgb(0xd0dce4), night = 0 },
  { at = 120, sun = vec(-15, -422, 0), light = rgb(0xffd4a0), haze = rgb(0xe0d8d0), night = 0 },
}

-- Each boat goes round an ellipse, `lap` seconds a time; the trawler only tugs at its mooring.
local BOATS = {
  { name = "sloop", centre = vec(-7, 0, 23), radii = vec(10.5, 0, 4.5), lap = 52, start = -0.07, heel = -5 },
  { name = "rowing boat", centre = vec(12.5, 0, 21), radii = vec(3, 0, 4), lap = -36, start = 0.1, heel = 0 },
  { name = "trawler", centre = vec(9.8, 0, 7), radii = vec(0.15, 0, 0.2), lap = 9, start = 0, heel = 0, moored = 62 },
}

-- Candela at night, by node or name.
local LAMPS = { ["west lamp"] = 22, ["east lamp"] = 22, beam = 5000 }

-- Each boat's name, and where its stern is.
local NAMES = { sloop = "Petrel", trawler = "Morning Star", ["rowing boat"] = "Minnow" }
local STERNS = { sloop = -3.2, ["rowing boat"] = -1.6 }

local SMOKE = {
  rate = 5, life = 4.5, speed = 0.9, spread = 10, gravity = { 0.2, -0.04, 0.15 },
  size = { 1.2, 3, 4.5 }, color = { "#ffffff", "#ffffffb0", "#ffffff00" }, material = "smoke",
}
local SPARKS = {
  rate = 9, life = 1.5, speed = 1.5, spread = 22, gravity = { 0.5, -0.2, 0.4 },
  size = { 0.16, 0.08 }, color = { "#ffe090", "#ff7828", "#ff401000" },
}

local gulls, wakes = {}, {}

local function between(low, high)
  return low + (high - low) * math.random()
end

local function around(turns)
  return vec(math.sin(2 * math.pi * turns), 0, math.cos(2 * math.pi * turns))
end

local function time_of_day(time)
  time %= DAY[#DAY].at
  local next = 2
  while DAY[next].at < time do
    next += 1
  end
  local from, to, now = DAY[next - 1], DAY[next], {}
  for key, value in from do
    now[key] = value + (to[key] - value) * ((time - from.at) / (to.at - from.at))
  end
  return now
end

local function light(world)
  local now = time_of_day(world.time)
  local night = now.night
  -- The sky takes its brightness from the sun's intensity, so sunset is in the light's colour.
  world:find("sun"):set{ rotation = now.sun, light = { color = now.light, shadows = now.sun.x < 2 } }
  -- Before that it adds nothing to see, and a second sun costs every pixel.
  world:find("moon"):set{ visible = night > 0.05, light = { intensity = 0.7 * night * night } }
  for name, candela in LAMPS do
    world:find(name):set{ visible = night > 0, light = { intensity = candela * night } }
  end
  world:find("firelight"):set{ light = { intensity = between(9, 14) * (0.2 + night) } }
  world:set{
    environment = { ambient = 1 + 2.5 * night ^ 6, fog = { color = now.haze } },
    materials = {
      window = { emissive_strength = 1.3 * night },
      lens = { emissive_strength = 0.5 + 12 * night },
      beam = { color = { 1, 0.91, 0.72, 0.3 * night } },
      halo = { color = { 1, 0.85, 0.56, night } },
      cloud = { emissive = now.haze, emissive_strength = 0.3 },
      smoke = { color = now.haze * 0.7 + vec(0.25, 0.25, 0.25) },
    },
  }
  -- A trail is as bright as it is told to be, whatever the light.
  for _, wake in wakes do
    wake:set{ trail = { color = { 1, 1, 1, 0.3 - 0.27 * night } } }
  end
end

local function sail(world, boat)
  local turns = boat.start + world.time / boat.lap
  local ahead = around(turns + 0.25 * math.sign(boat.lap)) * boat.radii
  local swell = world.time * 1.7 + boat.lap
  world:find(boat.name):set{
    position = boat.centre + around(turns) * boat.radii + vec(0, 0.06 * math.sin(swell), 0),
    rotation = {
      2 * math.cos(swell),
      boat.moored or math.deg(math.atan2(ahead.x, ahead.z)),
      boat.heel + 3 * math.sin(0.7 * swell),
    },
  }
end

-- A gull hangs from a spinning pivot, so it flies an arc between ticks. It flaps to climb.
local function fly(world, gull)
  local rise = world.time * 0.8 + gull.phase
  gull.node:set{
    position = { -gull.radius, 1.2 * math.sin(rise), 0 },
    animation = { clip = if math.cos(rise) > 0 then "flap" else "glide", fade = 0.4, offset = gull.phase },
  }
end

function init(world)
  for _, boat in BOATS do
    world:find(boat.name .. "/windows"):set{ material = "window" }
    local glow = { color = "#ffb060", range = 6 }
    LAMPS[world:spawn{ parent = boat.name .. "/lantern", position = { 0, 0.6, 0 }, light = glow }] = 4
    world:find(boat.name):set{
      label = { text = NAMES[boat.name], font_size = 14, offset = { 0, 30 }, color = "#ffffffd8", declutter = true },
    }
    for _, side in if STERNS[boat.name] then { -0.6, 0.6 } else {} do
      local position = { side, 0.2, STERNS[boat.name] }
      table.insert(wakes, world:spawn{ parent = boat.name, position = position, trail = { seconds = 5, width = 2.5 } })
    end
  end
  for number = 1, 7 do
    local pivot = world:spawn{
      position = { between(-8, 20), between(13, 19), between(6, 22) },
      rotation = { 0, between(0, 360), 0 },
      spin = { degrees_per_second = between(28, 40) },
    }
    local node = world:spawn{ parent = pivot, model = "harbour/gull.glb", rotation = { 0, 0, -22 }, scale = 0.85 }
    gulls[number] = { node = node, radius = between(5, 9), phase = between(0, 6) }
  end
  for _, chimney in { 1, 4, 6 } do
    world:find("island/chimney" .. chimney):set{ particles = SMOKE }
  end
  for _, side in { "west", "east" } do
    world:find(`island/{side} brazier`):set{ particles = SPARKS }
  end
  for number = 0, 55 do
    world:find("island/tree" .. number):set{ material = "tree" }
  end
  for number = 1, 16 do
    world:spawn{
      parent = "weather",
      model = "harbour/cloud.glb",
      material = "cloud",
      position = around(number / 16 + between(0, 0.03)) * between(280, 420) + vec(0, 30 + 12 * (number * 3 % 4), 0),
      rotation = { 0, 360 * number / 16 + between(-30, 30), 0 },
      scale = between(9, 15),
      cast_shadows = false,
    }
  end
  for _, turns in { 0.07, 0.27, 0.43, 0.445, 0.585, 0.6, 0.78 } do
    local size = between(25, 55)
    world:spawn{
      model = "harbour/skerry.glb",
      position = around(turns) * between(380, 560),
      rotation = { 0, between(0, 360), 0 },
      scale = { size, size * 0.33, size },
      cast_shadows = false,
    }
  end
  tick(world)
end

function tick(world)
  light(world)
  world:find("view").rotation = { 0, -8 + 16 * math.sin(2 * math.pi * world.time / DAY[#DAY].at), 0 }
  for _, boat in BOATS do
    sail(world, boat)
  end
  for _, gull in gulls do
    fly(world, gull)
  end
end
