-- What happens when the hero uses something, or speaks.
local hud = require("./hud")
local map = require("./map")
local things = require("./things")

local PASSWORD, EMBERS = "daybreak", 3

local story = {}

function story.light_beacon(world: World)
  world:spawn{
    parent = "beacon", position = { 0, 1.9, 0 }, light = { color = "#ffa040", intensity = 25, range = 9 },
    particles = {
      rate = 90, burst = 120, speed = 1.5, spread = 22, life = 1.1, size = { 0.7, 0.45, 0.05 },
      color = { "#ffe890", "#ff8020", "#c0281000" },
    },
    sound = { file = "sounds/fire.ogg", loop = true, range = 30 },
  }
  world:spawn{
    name = "beacon view", parent = "beacon", position = { -3, 3.2, 6 }, look_at = { 0, 1.6, 0 },
    camera = { controls = "orbit", distance = { 3, 12 }, pan = false, collide = true },
  }
end

local USES = {}

function USES.keeper(world: World, state)
  local lines = {
    "Three embers were stolen. Look north-west, south-east and north.",
    "One! Apples mend you: click one in your bag.",
    "Two! The stone by the gate knows how to open it.",
    "All three! Quick, to the beacon.",
  }
  hud.tell(world, if state.is_won then "The boats will find us now." else lines[state.bag.ember + 1], "Keeper")
  if state.bag.sword == 0 then
    hud.tell(world, "My old sword is in a chest across the west bridge.", "Keeper")
  end
end

function USES.chest(world: World, state)
  state.bag.sword = 1
  world:spawn{ sound = { file = "sounds/coin.wav", speed = 0.75 }, lifetime = 1 }
  things.remove(world, state, "chest")
  hud.tell(world, "You find a sword. It hits twice as hard as your fists.")
end

function USES.rune(world: World)
  hud.tell(world, `The stone reads: "Say {PASSWORD} at the gate."`)
end

function USES.gate(world: World)
  hud.tell(world, "It has no lock. It seems to be listening.")
end

function USES.beacon(world: World, state)
  if state.bag.ember == EMBERS then
    state.bag.ember, state.is_won = 0, true
    story.light_beacon(world)
    world:spawn{ sound = "sounds/fanfare.ogg", lifetime = 2 }
    hud.tell(world, `The beacon burns again! You found {state.bag.coin} coins on the way.`)
  elseif not state.is_won then
    hud.tell(world, `The beacon is cold. You have {state.bag.ember} of its {EMBERS} embers.`)
  end
end

function story.use(world: World, state, thing)
  USES[thing.kind](world, state)
end

function story.hear(world: World, state, words)
  local function is_near(name)
    return state.things[name] and map.distance(state.things[name].tile, state.tile) <= 3
  end
  if is_near("gate") and words:lower():find(PASSWORD, 1, true) then
    world:spawn{ position = state.things.gate.tile, sound = { file = "sounds/gate.ogg", range = 50, volume = 2 }, lifetime = 2 }
    things.remove(world, state, "gate")
    hud.tell(world, "The gate sinks away. Something heavy stirs.")
  elseif is_near("keeper") then
    USES.keeper(world, state)
  end
end

return story
