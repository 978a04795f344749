-- Input and saves. `respond` runs the interface at once, and `tick` the game. All that a game in progress is lies in
-- `state`, so saving is one call.
local Actor = require("./actor")
local hud = require("./hud")
local map = require("./map")
local menu = require("./menu")
local play = require("./play")
local story = require("./story")
local things = require("./things")

local LONGEST_LINE, TICKS_TO_ADMIRE = 60, 8
local state, hero, ending
local typed = ""
-- What `respond` leaves for the next tick: the lines that the hero has said, and a save to go on from.
local said, loaded = {}, nil

local function start(world: World, new)
  for _, names in { new.things, if state then state.things else {} } do
    for name in names do
      local node = world:find(name)
      if node then
        node:despawn()
      end
    end
  end
  state = new
  table.clear(things.actors)
  for name, thing in state.things do
    things.show(world, name, thing)
  end
  if state.is_won then
    story.light_beacon(world)
  end
  hero.root:teleport{ position = state.tile }
  world:find("hero body/sword").visible = state.bag.sword > 0
  world:cut()
end

local function save(world: World)
  local ok, fault = pcall(world.save, world, "quest", state)
  hud.tell(world, if ok then "Saved." else `Not saved: {fault}`)
end

local BUTTONS = {
  Resume = function() end,
  Save = save,
  Load = function(world: World)
    local ok, saved = pcall(world.load, world, "quest")
    loaded = ok and saved
    hud.tell(world, if not ok then "The save is damaged." elseif saved then "Loaded." else "There is no save yet.")
  end,
  Quit = function(world: World)
    world:quit()
  end,
}

local function type_text(world: World, text)
  for letter in text:gmatch(utf8.charpattern) do
    if letter == "\b" then
      typed = typed:sub(1, (utf8.offset(typed, -1) or 1) - 1)
    elseif letter ~= "\n" then
      typed ..= if utf8.len(typed) < LONGEST_LINE then letter else ""
    elseif typed ~= "" then
      hud.tell(world, typed, "You")
      table.insert(said, typed)
      typed = ""
    end
  end
  hud.show_typed(typed)
end

local function show_hint(world: World)
  local pointed = things.name_of(state, world.input.pointer and world.input.pointer.node)
  hud.show_hint(pointed and things.KINDS[state.things[pointed].kind].title)
end

function respond(world: World)
  local input = world.input
  if input:pressed("Escape") then
    if menu.is_open() then menu.close(world) else menu.open(world, "Paused") end
  end
  for _, clicked in input.clicks do
    local name = clicked.node and clicked.node.name
    world:find("clicks"):set{ sound = "sounds/click.wav" }
    menu.choose(world, name)
    if BUTTONS[name] then
      menu.close(world)
      BUTTONS[name](world)
    end
  end
  if not menu.is_open() and input.text ~= "" then
    type_text(world, input.text)
  end
  show_hint(world)
end

local function click(world: World, clicked: Click)
  local node = clicked.node and world:find(clicked.node)
  local target = things.name_of(state, node)
  if node and node.name == "apple slot" then
    play.eat(world, state, hero)
  elseif target then
    state.target = target
  elseif clicked.position then
    state.goal, state.target = map.tile_at(clicked.position), nil
    world:spawn{ position = state.goal, decal = { material = "marker", size = { 0.9, 0.2, 0.9 } }, lifetime = 1.2 }
  end
end

local function speak(world: World)
  for _, words in said do
    local label = { text = words, padding = 4, color = "#202830", background = "#fffaf0e8", offset = { 0, -34 } }
    world:spawn{ parent = hero.root, position = { 0, hero.height, 0 }, label = label, lifetime = 2.4 }
    story.hear(world, state, words)
  end
  table.clear(said)
end

function init(world: World)
  map.build(world)
  hud.build(world)
  menu.build(world)
  hero = Actor.new(world, world:find("hero"), "hero", { model = "knight", height = 1.55, has_boots = true })
  -- A faint outline keeps the knight in view behind trees and walls.
  hero.body:set{ outline = { color = "#e8f4ff70", width = 1.5, through = true } }
  start(world, {
    tick = 0, rests_until = 0, hurt_at = 0, health = play.MOST_HEALTH, tile = play.START, goal = play.START,
    bag = { sword = 0, apple = 0, coin = 0, ember = 0 }, things = things.at_the_start(),
  })
  hud.tell(world, "The beacon has gone out. The keeper may know why.")
  hud.tell(world, "Click to walk, talk and fight. Drag to look round. Escape pauses.")
  hud.show(state, play.MOST_HEALTH)
end

function tick(world: World)
  if loaded then
    start(world, loaded)
    loaded = nil
  else
    local was_won = state.is_won
    for _, clicked in world.input.clicks do
      click(world, clicked)
    end
    speak(world)
    play.tick(world, state, hero)
    if state.is_won and not was_won then
      ending = state.tick + TICKS_TO_ADMIRE
      world:set{ camera = "beacon view" }
      save(world)
    elseif state.tick == ending then
      world:set{ camera = "chase" }
      menu.open(world, "The beacon burns!")
    end
  end
  show_hint(world)
  hud.show(state, play.MOST_HEALTH)
end
