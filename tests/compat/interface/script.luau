function respond(world)
  if world.input:pressed("KeyM") then
    world:find("bell"):set{ sound = "tick.wav" }
    world:set{ render = { quality = "low", bloom = false }, fullscreen = false, volume = 0.5 }
    world:pause(false)
    print(`answered at {world.time}`)
  end
end

function tick(world)
  world:cut()
end
