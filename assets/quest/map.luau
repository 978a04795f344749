-- The islands: what is on each tile, and where one can walk. A tile is a vector of whole metres.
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
local GROUND = { [","] = { "#d8bc84", "#d0b278" }, ["="] = { "#a87848", "#9c6c44" } }
local GRASS = { "#84b458", "#7aac52" }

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

local function lay(world: World, tile, symbol)
  local depth = if symbol == "=" then 0.12 else 0.2
  world:spawn{
    mesh = "cube", position = tile - vector.create(0, depth / 2, 0), scale = { 1, depth, 1 },
    tint = (GROUND[symbol] or GRASS)[(tile.x + tile.z) % 2 + 1],
    hover = not SCENERY[symbol] and { glow = "#585838" },
  }
  local width = if symbol == "=" then 0.2 else 0.999
  world:spawn{
    mesh = "cube", position = tile - vector.create(0, 1.1, 0), scale = { width, 2, width },
    tint = "#94704c", pickable = false,
  }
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
