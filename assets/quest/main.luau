-- Input, the menu and saves. All that a game in progress is lies in `state`, so saving is one call.
local Actor = require("./actor")
local hud = require("./hud")
local map = require("./map")
local play = require("./play")
local story = require("./story")
local things = require("./things")

local LONGEST_LINE, TICKS_TO_ADMIRE = 60, 8
local state, hero, menu, ending
local typed = ""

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
end

local function save(world: World)
  local ok, fault = pcall(world.save, world, "quest", state)
  hud.tell(if ok then "Saved." else `Not saved: {fault}`)
end

local BUTTONS = {
  Resume = function() end,
  Save = save,
  Load = function(world: World)
    local ok, saved = pcall(world.load, world, "quest")
    if ok and saved then
      start(world, saved)
    end
    hud.tell(if not ok then "The save is damaged." elseif saved then "Loaded." else "There is no save yet.")
  end,
  Quit = function(world: World)
    world:quit()
  end,
}

local function click(world: World, clicked: Click)
  local node = clicked.node and world:find(clicked.node)
  local name, target = node and node.name, things.name_of(state, node)
  if BUTTONS[name] then
    menu = nil
    BUTTONS[name](world)
  elseif name == "apple slot" then
    play.eat(world, state, hero)
  elseif target then
    state.target = target
  elseif clicked.position then
    state.goal, state.target = map.tile_at(clicked.position), nil
    world:spawn{ position = state.goal, decal = { material = "marker", size = { 0.9, 0.2, 0.9 } }, lifetime = 1.2 }
  end
end

local function type_text(world: World, text)
  for letter in text:gmatch(utf8.charpattern) do
    if letter == "\b" then
      typed = typed:sub(1, (utf8.offset(typed, -1) or 1) - 1)
    elseif letter ~= "\n" then
      typed ..= if utf8.len(typed) < LONGEST_LINE then letter else ""
    elseif typed ~= "" then
      local label = { text = typed, color = "#202830", background = "#fffaf0e8", offset = { 0, -34 } }
      world:spawn{ parent = hero.root, position = { 0, hero.height, 0 }, label = label, lifetime = 2.4 }
      story.hear(world, state, typed)
      typed = ""
    end
  end
end

function init(world: World)
  map.build(world)
  hud.build(world)
  hero = Actor.new(world, world:find("hero"), "hero", { model = "knight", height = 1.55 })
  -- A faint outline keeps the knight in view behind trees and walls.
  hero.body:set{ outline = { color = "#e8f4ff70", width = 1.5, through = true } }
  start(world, {
    tick = 0, rests_until = 0, hurt_at = 0, health = play.MOST_HEALTH, tile = play.START, goal = play.START,
    bag = { sword = 0, apple = 0, coin = 0, ember = 0 }, things = things.at_the_start(),
  })
  hud.tell("The beacon has gone out. The keeper may know why.")
  hud.tell("Click to walk, talk and fight. Drag to look round. Escape pauses.")
  hud.show(state, play.MOST_HEALTH, typed)
end

function tick(world: World)
  local input, was_won = world.input, state.is_won
  if input:pressed("Escape") then
    menu = if menu then nil else "Paused"
  end
  local was_paused = menu ~= nil
  for _, clicked in input.clicks do
    click(world, clicked)
  end
  if was_paused then
    hero:walk({}, 0)
  else
    type_text(world, input.text)
    play.tick(world, state, hero)
    if state.is_won and not was_won then
      ending = state.tick + TICKS_TO_ADMIRE
      save(world)
    elseif state.tick == ending then
      menu = "The beacon burns!"
    end
  end
  local under = input.pointer and input.pointer.node
  local pointed = things.name_of(state, under and world:find(under))
  hud.show(state, play.MOST_HEALTH, typed, pointed and things.KINDS[state.things[pointed].kind].title, menu)
end
