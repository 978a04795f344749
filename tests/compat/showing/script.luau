function init(world)
	assert(world:find("log/c") == nil)
	local b = world:find("log/b")
	assert(b.world_position == vector.create(6, 0, -1) and b.row.team == "away" and b.row.load == 3)
	assert(world:find("walk/w").world_position.y == 256)
end

function tick(world)
	if world.tick == 2 then
		assert(math.round(world:find("dots/0").rotation.y) == 90)
		print("all as it was shown")
	end
end
