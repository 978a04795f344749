-- All that can be clicked, as plain data that a save can hold, and the nodes that show it.
local Actor = require("./actor")
local map = require("./map")

local KINDS = {
  keeper = { title = "Talk to the keeper", model = "keeper" },
  beacon = { title = "Light the beacon", model = "beacon" },
  chest = { title = "Open the chest", model = "chest" },
  rune = { title = "Read the stone", model = "rune" },
  gate = { title = "Try the gate", model = "gate" },
  apple = { title = "Take the apple", model = "apple", is_loot = true },
  coin = { title = "Take the coin", model = "coin", is_loot = true },
  ember = { title = "Take the ember", model = "ember", is_loot = true, glow = "#c05010" },
  slime = { title = "Fight the slime", model = "slime", tint = "#78d868", height = 0.9, health = 7, damage = 2, drops = "coin" },
  elder = { title = "Fight the elder slime", model = "slime", tint = "#c070e0", scale = 1.5, height = 1.3, health = 18, damage = 3, drops = "ember" },
  golem = { title = "Fight the golem", model = "golem", height = 2.1, has_boots = true, health = 36, damage = 5, drops = "ember" },
}
local SYMBOLS = {
  K = "keeper", B = "beacon", c = "chest", r = "rune", g = "gate", a = "apple", ["$"] = "coin",
  s = "slime", ["1"] = "elder", ["2"] = "elder", ["3"] = "golem",
}

local things = { KINDS = KINDS, actors = {} }

-- By name, which is also that of each one's node.
function things.at_the_start()
  local all, counts = {}, {}
  map.each(function(tile, symbol)
    local kind = SYMBOLS[symbol]
    if kind then
      counts[kind] = (counts[kind] or 0) + 1
      local name = if KINDS[kind].health or KINDS[kind].is_loot then `{kind} {counts[kind]}` else kind
      all[name] = { kind = kind, tile = tile, home = tile, health = KINDS[kind].health }
    end
  end)
  return all
end

function things.show(world: World, name, thing)
  local kind = KINDS[thing.kind]
  local outline = { color = if kind.health then "#ff5040" else "#fff0a0" }
  local root = world:spawn{ name = name, position = thing.tile, hover = { outline = outline } }
  if kind.health then
    things.actors[name] = Actor.new(world, root, name, kind)
  elseif kind.is_loot then
    world:spawn{
      parent = root, model = `art/{kind.model}.glb`, position = { 0, 0.35, 0 }, glow = kind.glow or false,
      spin = { degrees_per_second = 120 },
    }
  else
    world:spawn{ parent = root, model = `art/{kind.model}.glb` }
  end
end

-- It shrinks away, and no longer answers to the pointer.
function things.remove(world: World, state, name)
  state.things[name], things.actors[name] = nil, nil
  world:find(name):set{ scale = 0, pickable = false, lifetime = 0.6, over = 1.2 }
end

-- The pointer gives the part that it is on.
function things.name_of(state, node)
  while node and not (node.name and state.things[node.name]) do
    node = node.parent
  end
  return node and node.name
end

-- A test of whether a tile can be stepped on.
function things.openness(state)
  local taken = { [state.tile] = true }
  for _, thing in state.things do
    taken[thing.tile] = taken[thing.tile] or not KINDS[thing.kind].is_loot
  end
  return function(tile)
    return map.open[tile] and not taken[tile]
  end
end

return things
