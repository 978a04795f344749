return function(value, due)
  assert(vector.magnitude(value - due) < 1e-3, `{value} is not {due}`)
end
