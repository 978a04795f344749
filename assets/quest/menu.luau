-- The pause menu. It works from `respond`, since no tick runs while it is open.
local GOLD = "#ffd060"
local QUALITIES = { "low", "medium", "high" }
local VOLUME_STEPS = 4

local menu, nodes = {}, {}
-- The player's choices, which are saved as they change. A choice that has not been made is nil.
local options = {}

local function apply_options(world: World)
  local volume = options.volume or VOLUME_STEPS
  world:set{ render = { quality = options.quality }, fullscreen = options.fullscreen, volume = (volume / VOLUME_STEPS) ^ 2 }
  nodes.Quality:set{ hud = { text = `Quality: {options.quality or "automatic"}` } }
  nodes.Screen:set{ hud = { text = `Full screen: {if options.fullscreen then "on" else "off"}` } }
  nodes.Volume:set{ hud = { text = `Volume: {100 * volume / VOLUME_STEPS}%` } }
end

local CHOICES = {
  Quality = function()
    options.quality = QUALITIES[(table.find(QUALITIES, options.quality or "") or 0) % #QUALITIES + 1]
  end,
  Screen = function()
    options.fullscreen = not options.fullscreen
  end,
  Volume = function()
    options.volume = ((options.volume or VOLUME_STEPS) - 1) % (VOLUME_STEPS + 1)
  end,
}

function menu.build(world: World)
  nodes.shade = world:spawn{ hud = { anchor = "center", size = { 10000, 720 }, background = "#00000070" }, visible = false }
  local sheet = world:spawn{
    parent = nodes.shade,
    hud = { anchor = "center", flow = "column", padding = { 48, 24 }, gap = 10, image = "art/frame.png", slice = 16 },
  }
  nodes.heading = world:spawn{ parent = sheet, hud = { anchor = "top", padding = 6, font_size = 32, color = GOLD } }
  for _, name in { "Resume", "Save", "Load", "Quality", "Screen", "Volume", "Quit" } do
    nodes[name] = world:spawn{
      name = name, parent = sheet, hover = { glow = "#304060", outline = { color = GOLD, width = 2 } },
      hud = { anchor = "top", size = { 280, 44 }, text = name, font_size = 22, background = "#34507c" },
    }
  end
  local is_whole, saved = pcall(world.load, world, "options")
  options = is_whole and saved or {}
  if not pcall(apply_options, world) then
    options = {}
    apply_options(world)
  end
end

function menu.is_open()
  return nodes.shade.visible
end

function menu.open(world: World, heading)
  nodes.heading:set{ hud = { text = heading } }
  nodes.shade.visible = true
  world:pause(true)
end

function menu.close(world: World)
  nodes.shade.visible = false
  world:pause(false)
end

-- Acts on a click of the button with this name, if that is one of the choices.
function menu.choose(world: World, name)
  if CHOICES[name] then
    CHOICES[name]()
    apply_options(world)
    pcall(world.save, world, "options", options)
  end
end

return menu
