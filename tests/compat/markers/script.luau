function tick(world)
	local dot = world:find("dots/1")
	assert(dot.world_position == vector.create(500040, 1, 0))
	assert(dot.scale == vector.create(2, 2, 2))
	print("the markers fit")
end
