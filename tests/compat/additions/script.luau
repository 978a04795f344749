-- Every call and member that has been added since the first release. It also checks the other files' meaning.
local near = require("./near")
local v = vector.create

function init(world)
  local stored = world:load("stored")
  assert(stored.level == 3 and stored.bag[2] == "rope" and stored.is_won == false and world:load("missing") == nil)
  near(stored.place, v(1, 2, 3))
  world:save("again", stored)
  assert(#world:find("dust").children == 2)
  local hit = world:raycast({ 0.3, 0.3, 5 }, { 0, 0, -1 }, 10)
  assert(hit.node.name == "crate" and math.abs(hit.distance - 4.5) < 1e-3)
  near(hit.position + hit.normal, v(0.3, 0.3, 1.5))
  assert(world:near({ 4, 0, 0 }, 0.1)[1].name == "spark")
  world:find("dust"):arrays{ position = { v(0, 2, 0), v(1, 2, 0) }, visible = buffer.fromstring("\1\1") }
end

function tick(world)
  local input = world.input
  if world.tick == 1 then
    assert(input:down("MouseLeft") and input.wheel == 2 and input.text == "hi\n" and input.pointer.node == nil)
    near(input.pointer.screen + input.clicks[1].screen, v(650, 380, 0))
  elseif world.tick == 2 then
    assert(input.drags[1].button == "left" and input.drags[1].nodes[1].name == "crate" and input.view.fov == 40)
    near(input.drags[1].to - input.drags[1].from, v(50, 50, 0))
    near(input.view.eye + input.view.forward + input.view.up + input.view.size, v(1280, 721, 19))
    near(world:find("new").position, v(1, 0, -5))
  elseif world.tick == 5 then
    assert(input.view.ortho_height == 10 and not world:find("spark") and world:find("dust/2"))
    near(world:find("crate").position, v(1, 1, 0))
    near(world:find("new").position, v(4, 0, -5))
    near(world:find("dust/1").position, v(2, 1, 0))
    near(world:find("plane/one").position, v(0.5, 2, 0))
    near(world:find("globe/one").position, v(0, 15 * 0.3048, 0))
    print("all as it was added")
    world:quit()
  end
end
