-- The islands: what is on each tile, and where one can walk. A tile is a vector of whole metres.
-- After a change to the rows, run source/build.py to make the ground again.
local ROWS = {
  "~~~T.T~~~~~~~~~~~###T#~~~~~",
  "~~T...aT~~~~~~~~#..$..#~~~~",
  "~T..s.1.T~~~~~~#...3...#~~~",
  "~T.......~~~~~~#.$...$.#~~~",
  "~~T.#..T.~~~~~~#...,...#~~~",
  "~~.a.,,.O~~~~~~~###g###T~~~",
  "~~~T.,.~~~~T.O.~~T.,.rT~~~~",
  "~~~~~=~~~~O..B..~~.,..~~~~~",
  "~~~O.,.T~~...,...T.,.s.T~~~",
  "~~T..,,,,==,,,,,,,,,...a~~~",
  "~~.c...O~~~.K,..#..#..O~~~~",
  "~~~T.s..~~.h.H.$.T......T~~",
  "~~~~.$.~~~~..,..a.T.#..2.~~",
  "~~~~~~~~~~~~.,..~~T..s..$T~",
  "~~~~~~~~~~~~~=~~~~~~..a.~~~",
  "~~~~~~~~~~~~~=~~~~~~~~~~~~~",
}
local SCENERY = { T = "pine", O = "oak", ["#"] = "rock", h = "hut" }
local HOVER = { glow = "#585838" }

local map = { open = {} }

-- Calls `visit(tile, symbol)` for all that is not sea.
function map.each(visit)
  for z, row in ROWS do
    for x = 1, #row do
      if row:sub(x, x) ~= "~" then
        visit(vector.create(x, 0, z), row:sub(x, x))
      end
    end
  end
end

-- A deck on a post. Its planks lie across the way that the bridge runs.
local function lay_bridge(world: World, tile)
  local runs_east = ROWS[tile.z]:sub(tile.x - 1, tile.x - 1) ~= "~"
  world:spawn{
    mesh = "cube", material = "planks", position = tile - vector.create(0, 0.04, 0), scale = { 1, 0.12, 1 },
    rotation = { 0, if runs_east then 90 else 0, 0 }, hover = HOVER,
  }
  world:spawn{
    mesh = "cube", position = tile - vector.create(0, 1.1, 0), scale = { 0.2, 2, 0.2 }, tint = "#94704c", pickable = false,
  }
end

-- The terrain shows the land. Each tile of it has a clear square, which takes clicks and glows under the pointer.
local function lay(world: World, tile, symbol)
  if symbol == "=" then
    lay_bridge(world, tile)
  else
    local position = tile + vector.create(0, 0.01, 0)
    world:spawn{ mesh = "plane", material = "tile", position = position, hover = not SCENERY[symbol] and HOVER }
  end
end

function map.build(world: World)
  map.each(function(tile, symbol)
    lay(world, tile, symbol)
    map.open[tile] = not SCENERY[symbol]
    local model = SCENERY[symbol] or (symbol == "." and math.random() < 0.3 and "flowers")
    if model then
      world:spawn{
        model = `art/{model}.glb`, position = tile, scale = 0.9 + math.random() / 4,
        rotation = { 0, if model == "hut" then 40 else math.random(360), 0 }, pickable = model == "rock",
      }
    end
  end)
end

function map.tile_at(point)
  return vector.create(math.round(point.x), 0, math.round(point.z))
end

-- In steps, of which a diagonal is one.
function map.distance(a, b)
  return math.max(math.abs(a.x - b.x), math.abs(a.z - b.z))
end

return map
