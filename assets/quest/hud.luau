-- The health bar, the hint, the chat and the bag. Their boxes lay themselves out.
local PANEL, PAPER, GOLD = "#141c28d0", "#f4ecd8", "#ffd060"
local SPEAKERS = { Keeper = "#f0a868", You = "#90d0ff" }
local ITEMS = { "sword", "apple", "coin", "ember" }
local MOST_LINES = 100

local hud, nodes, lines = {}, {}, {}

local function build_chat(world: World)
  local chat = world:spawn{
    hud = { anchor = "bottom-left", offset = { 20, -20 }, flow = "column", padding = { 12, 8 }, gap = 4, image = "art/frame.png", slice = 16 },
    tint = "#ffffffe0",
  }
  -- The lines are anchored at the bottom, so the newest shows, and the wheel scrolls up to the older ones.
  nodes.window = world:spawn{ parent = chat, hud = { size = { 600, 82 }, clip = true } }
  nodes.log = world:spawn{ parent = nodes.window, hud = { anchor = "bottom-left", flow = "column", gap = 2 } }
  nodes.typed = world:spawn{ parent = chat, hud = { font_size = 16, color = GOLD, typing = true } }
end

local function build_bag(world: World)
  local bag = world:spawn{
    hud = { anchor = "bottom-right", offset = { -20, -20 }, size = { 160, 0 }, flow = "grid", padding = 12, gap = 8, image = "art/frame.png", slice = 16 },
    tint = "#ffffffe0",
  }
  for _, item in ITEMS do
    local hover = { outline = { color = GOLD, width = 2 } }
    local slot = world:spawn{ name = `{item} slot`, parent = bag, hud = { size = { 64, 64 }, background = "#ffffff18" }, hover = hover }
    nodes[item] = world:spawn{ parent = slot, hud = { size = { 64, 64 }, image = `art/{item}.png` }, pickable = false }
    nodes[`{item} count`] = world:spawn{ parent = nodes[item], hud = { anchor = "bottom-right", font_size = 17 } }
  end
end

function hud.build(world: World)
  nodes.health = world:spawn{ hud = { offset = { 20, 20 }, size = { 240, 28 }, padding = 3, bar = 1, color = "#d84838", background = PANEL } }
  nodes.points = world:spawn{ parent = nodes.health, hud = { anchor = "center", font_size = 17 } }
  nodes.hint = world:spawn{
    hud = { anchor = "top", offset = { 0, 20 }, padding = { 8, 3 }, font_size = 22, color = GOLD, background = PANEL },
    pickable = false, visible = false,
  }
  build_chat(world)
  build_bag(world)
  hud.show_typed("")
end

-- Adds a line to the chat. A speaker's name has a colour of its own.
function hud.tell(world: World, words, speaker)
  local text = { { text = if speaker then `{speaker}: ` else "", color = SPEAKERS[speaker] }, { text = words } }
  local keys = { text = text, size = { 600, 0 }, align = "left", font_size = 16, color = PAPER }
  table.insert(lines, world:spawn{ parent = nodes.log, hud = keys })
  nodes.window:set{ hud = { scroll = 0 } }
  if #lines > MOST_LINES then
    table.remove(lines, 1):despawn()
  end
end

function hud.show_typed(typed)
  nodes.typed:set{ hud = { text = if typed == "" then "> Type, then Enter, to speak" else `> {typed}_` } }
end

function hud.show_hint(hint)
  nodes.hint:set{ visible = hint ~= nil, hud = { text = hint } }
end

function hud.show(state, most_health)
  nodes.health:set{ hud = { bar = state.health / most_health } }
  nodes.points:set{ hud = { text = `{state.health} / {most_health}` } }
  for _, item in ITEMS do
    -- An item that the hero lacks shows as a shadow of itself.
    nodes[item]:set{ tint = if state.bag[item] > 0 then "#ffffff" else "#00000060" }
    nodes[`{item} count`]:set{ hud = { text = if state.bag[item] > 0 then state.bag[item] else "" } }
  end
end

return hud
