-- The health bar, the bag, the chat and the menu.
local PANEL, PAPER, GOLD = "#141c28d0", "#f4ecd8", "#ffd060"
local ITEMS = { "sword", "apple", "coin", "ember" }
local BUTTONS = { "Resume", "Save", "Load", "Quit" }

local hud, nodes, log = {}, {}, {}

local function box(world: World, parent, keys, name, hover)
  return world:spawn{ name = name, parent = parent, hud = keys, hover = hover, pickable = keys.background ~= nil }
end

function hud.build(world: World)
  nodes.health = box(world, nil, { offset = { 20, 20 }, size = { 240, 26 }, bar = 1, color = "#d84838", background = PANEL })
  nodes.points = box(world, nodes.health, { anchor = "center", font_size = 17 })
  nodes.hint = box(world, nil, { anchor = "top", offset = { 0, 20 }, font_size = 22, color = GOLD, background = PANEL })
  nodes.hint:set{ pickable = false }

  local chat = box(world, nil, { anchor = "bottom-left", offset = { 20, -20 }, size = { 620, 122 }, background = PANEL })
  nodes.log = box(world, chat, { offset = { 8, 4 }, size = { 604, 0 }, align = "left", font_size = 16, color = PAPER })
  nodes.line = box(world, chat, { anchor = "bottom-left", offset = { 8, -4 }, font_size = 16, color = GOLD })

  local bag = box(world, nil, { anchor = "bottom-right", offset = { -20, -20 }, size = { 296, 80 }, background = PANEL })
  for index, item in ITEMS do
    local keys = { anchor = "left", offset = { 72 * index - 64, 0 }, size = { 64, 64 }, background = "#ffffff18" }
    local slot = box(world, bag, keys, `{item} slot`, { outline = { color = GOLD, width = 2 } })
    nodes[item] = box(world, slot, { size = { 64, 64 }, image = `art/{item}.png` })
    nodes[`{item} count`] = box(world, nodes[item], { anchor = "bottom-right", font_size = 17 })
  end

  nodes.menu = box(world, nil, { anchor = "center", size = { 4000, 720 }, background = "#00000070" })
  local sheet = box(world, nodes.menu, { anchor = "center", size = { 420, 350 }, background = PANEL })
  nodes.heading = box(world, sheet, { anchor = "top", offset = { 0, 22 }, font_size = 32, color = GOLD })
  for index, label in BUTTONS do
    local keys = { anchor = "top", offset = { 0, 30 + 60 * index }, size = { 240, 48 }, text = label, font_size = 22, background = "#34507c" }
    box(world, sheet, keys, label, { glow = "#304060", outline = { color = GOLD, width = 2 } })
  end
end

function hud.tell(line)
  table.insert(log, line)
  if #log > 4 then
    table.remove(log, 1)
  end
end

-- `heading` is the menu's, while that is open.
function hud.show(state, most_health, typed, hint, heading)
  nodes.health:set{ hud = { bar = state.health / most_health } }
  nodes.points:set{ hud = { text = `{state.health} / {most_health}` } }
  nodes.hint:set{ visible = hint ~= nil, hud = { text = hint } }
  nodes.log:set{ hud = { text = table.concat(log, "\n") } }
  nodes.line:set{ hud = { text = if typed == "" then "> Type, then Enter, to speak" else `> {typed}_` } }
  for _, item in ITEMS do
    nodes[item].visible = state.bag[item] > 0
    nodes[`{item} count`]:set{ hud = { text = state.bag[item] } }
  end
  nodes.menu.visible = heading ~= nil
  nodes.heading:set{ hud = { text = heading } }
end

return hud
