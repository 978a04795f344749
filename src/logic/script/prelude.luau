-- Adjusts Luau's library before the sandbox freezes it.
local seed, write, caught, traced, find_module = ...
local plain_pcall, plain_xpcall, plain_resume = pcall, xpcall, coroutine.resume

math.randomseed(seed)

function print(...)
  local words = table.pack(...)
  for index = 1, words.n do
    words[index] = tostring(words[index])
  end
  write(table.concat(words, "\t"))
end

-- Whatever catches an error passes it through `caught`, which makes the world's errors strings
-- like Luau's own, and makes running out of memory final.
local function outcome(ok, ...)
  if ok then
    return ok, ...
  end
  return ok, caught((...))
end

function pcall(...)
  return outcome(plain_pcall(...))
end

function xpcall(action, handler, ...)
  return plain_xpcall(action, function(fault)
    return handler(caught(fault))
  end, ...)
end

function coroutine.resume(...)
  return outcome(plain_resume(...))
end

local results = {}

function require(name)
  local module = find_module(name)
  if not results[module] then
    results[module] = { (module()) }
  end
  return results[module][1]
end

return function(action, ...)
  return plain_xpcall(action, traced, ...)
end
