-- One tick of walking and fighting.
local find_way = require("./path")
local hud = require("./hud")
local map = require("./map")
local story = require("./story")
local things = require("./things")

local SIGHT, LEASH, EYES = 3.2, 5, vector.create(0, 0.5, 0)

local play = { MOST_HEALTH = 30, START = vector.create(14, 0, 12) }

local function attack(world: World, state, hero, name, foe)
  local damage, actor = math.random(2, 3) * (1 + state.bag.sword), things.actors[name]
  hero:strike(actor)
  actor:hurt(world, damage)
  foe.health, state.rests_until = foe.health - damage, state.tick + 2
  actor:show_health(foe.health / things.KINDS[foe.kind].health)
  if foe.health <= 0 then
    local loot = `loot of {name}`
    state.things[loot], state.target = { kind = things.KINDS[foe.kind].drops, tile = foe.tile }, nil
    things.remove(world, state, name)
    things.show(world, loot, state.things[loot])
  end
end

local function take_loot(world: World, state, hero, tile)
  for name, thing in state.things do
    if thing.tile == tile and things.KINDS[thing.kind].is_loot then
      state.bag[thing.kind] += 1
      hero:pop(world, `+ {thing.kind}`, "#ffffff")
      world:spawn{ sound = "sounds/coin.wav", lifetime = 1 }
      things.remove(world, state, name)
    end
  end
end

local function move_hero(world: World, state, hero)
  local target = state.target and state.things[state.target]
  local way = find_way(state.tile, if target then target.tile else state.goal, things.openness(state))
  hero:walk(way, 2)
  state.tile = hero.root.position
  for step = 1, math.min(2, #way) do
    take_loot(world, state, hero, way[step])
  end
  if not target then
    return
  end
  state.goal = state.tile
  if map.distance(state.tile, target.tile) > 1 or things.KINDS[target.kind].is_loot then
    return
  elseif not target.health then
    hero:face(target.tile)
    state.target = nil
    story.use(world, state, target)
  elseif state.tick >= state.rests_until then
    attack(world, state, hero, state.target, target)
  end
end

-- Rocks and the gate hide the hero, whom rays pass through.
local function sees(world: World, foe, tile)
  local offset = tile - foe.tile
  local start = foe.tile + EYES + vector.normalize(offset) * 0.8
  return not world:raycast(start, offset, math.max(0, vector.magnitude(offset) - 0.8))
end

local function move_foe(world: World, state, hero, name, foe, is_near)
  local actor, kind = things.actors[name], things.KINDS[foe.kind]
  local is_next_to = map.distance(foe.tile, state.tile) == 1
  local chases = is_near and map.distance(foe.home, state.tile) <= LEASH and sees(world, foe, state.tile)
  local way = if is_next_to then {} else find_way(foe.tile, if chases then state.tile else foe.home, things.openness(state))
  actor:walk(way, 1)
  actor:show_health(foe.health / kind.health)
  foe.tile = actor.root.position
  if is_next_to and state.tick >= (foe.rests_until or 0) then
    local damage = math.random(1, kind.damage)
    actor:strike(hero)
    hero:hurt(world, damage)
    state.health, state.hurt_at, foe.rests_until = math.max(0, state.health - damage), state.tick, state.tick + 3
    if not state.things[state.target or ""] and state.goal == state.tile then
      state.target = name
    end
  end
end

function play.eat(world: World, state, hero)
  if state.bag.apple > 0 and state.health < play.MOST_HEALTH then
    state.bag.apple -= 1
    state.health = math.min(play.MOST_HEALTH, state.health + 10)
    hero:pop(world, "+10", "#80f070")
  end
end

function play.tick(world: World, state, hero)
  state.tick += 1
  if state.health == 0 then
    hud.tell(world, "You faint, and wake by the keeper's hut.")
    state.tile, state.goal, state.target, state.health = play.START, play.START, nil, play.MOST_HEALTH
    hero.root:teleport{ position = state.tile }
    return
  end
  move_hero(world, state, hero)
  local near = world:near(state.tile, SIGHT)
  for name, actor in things.actors do
    move_foe(world, state, hero, name, state.things[name], table.find(near, actor.root) ~= nil)
  end
  if state.tick > state.hurt_at + 8 and state.tick % 2 == 0 then
    state.health = math.min(play.MOST_HEALTH, state.health + 1)
  end
  hero:show_health(state.health / play.MOST_HEALTH)
  world:find("hero body/sword").visible = state.bag.sword > 0
end

return play
