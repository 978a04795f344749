-- Adjusts Luau's library before the sandbox freezes it.
local seed, write, caught, traced = ...
local plain_pcall, plain_xpcall, plain_resume = pcall, xpcall, coroutine.resume

math.randomseed(seed)

function print(...)
  local words = table.pack(...)
  for index = 1, words.n do
    words[index] = tostring(words[index])
  end
  write(table.concat(words, "\t"))
end

-- Every function that catches an error passes it through `caught`. That turns the world's errors
-- into strings, as Luau's own are, and stops a script that has run out of memory.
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

-- A module may also be named by its file's relative path, as in `map` or `./map.luau`. Luau knows only `./map`.
local plain_require = require

function require(name)
  if type(name) == "string" then
    name = name:gsub("%.luau?$", ""):gsub("/init$", "")
    if not (name:match("^%.%.?/") or name:match("^[@/]")) then
      name = "./" .. name
    end
  end
  return plain_require(name)
end

-- The host calls the script through this function, which adds a place and a traceback to an error.
return function(action, ...)
  return plain_xpcall(action, traced, ...)
end
