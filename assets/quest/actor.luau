-- How anything that walks and fights is shown. It says where things are at each tick, and nothing of the frames between.
local UP = vector.create(0, 1, 0)
-- The metres from the camera at which an actor can no longer be heard.
local EARSHOT = 45

local Actor = {}
Actor.__index = Actor

function Actor.new(world: World, root: Node, name, look)
  local self = setmetatable({ root = root, height = look.height }, Actor)
  self.body = world:spawn{
    name = `{name} body`, parent = root, model = `art/{look.model}.glb`, scale = look.scale or 1,
    tint = look.tint or false, animation = { clip = "idle", offset = math.random() * 3 },
  }
  self.chest = world:find(`{name} body/chest`)
  self.bar = world:spawn{
    parent = root, position = UP * look.height, visible = false,
    label = { size = { 56, 8 }, bar = 1, color = "#68d058", background = "#601818", occlude = true },
  }
  if look.has_boots then
    self.boots = world:spawn{ parent = root, sound = { file = "sounds/steps.wav", loop = true, volume = 0, range = EARSHOT } }
  end
  return self
end

function Actor:face(point)
  if point ~= self.root.position then
    self.body:set{ look_at = point - self.root.position }
  end
end

-- Takes up to `count` steps of a way. With `via`, a run of two tiles goes round its corner.
function Actor:walk(way, count)
  count = math.min(count, #way)
  self.body:set{ animation = if count > 0 then "walk" else "idle" }
  self.chest:set{ animation = false }
  -- The footsteps loop once a tick. Their volume blends, so they fade in and out as the legs do.
  if self.boots then
    self.boots:set{ sound = { volume = math.min(count, 1) } }
  end
  if count > 0 then
    self:face(way[count])
    self.root:set{ position = way[count], via = count > 1 and { table.unpack(way, 1, count - 1) } }
  end
end

-- Only the chest plays it, so the legs can still be walking.
function Actor:strike(other)
  self:face(other.root.position)
  self.chest:set{ animation = { clip = "strike", loop = false, restart = true, fade = 0.1 } }
end

function Actor:show_health(share)
  self.bar:set{ visible = share < 1, label = { bar = math.clamp(share, 0, 1) } }
end

function Actor:pop(world: World, text, color)
  world:spawn{
    position = self.root.position + UP * (self.height + 0.3), velocity = UP * 0.7, lifetime = 1.2,
    label = { text = text, color = color, font_size = 30 },
  }
end

function Actor:hurt(world: World, damage)
  self:pop(world, `-{damage}`, "#ffe060")
  self.body:set{
    flash = { color = "#ff4030", seconds = 0.35 },
    particles = { burst = 14, speed = 3, spread = 60, gravity = UP * -9, life = 0.5, size = { 0.16, 0 } },
    sound = { file = "sounds/hit.wav", range = EARSHOT, speed = 1.6 / self.height ^ 0.7 },
  }
end

return Actor
