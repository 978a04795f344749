-- The types of inbetween's script API. Write `function tick(world: World)` to have them checked.

export type Vector = vector | { number }
export type Button = "left" | "right" | "middle"

--- A node of the world. It compares with `==`, and serves as a table's key.
export type Node = {
  name: string?,
  parent: Node?,
  --- Its children, in no set order.
  children: { Node },
  world_position: vector,
  --- The current row of a table's object, by column name. Any other node has none.
  row: { [string]: any }?,
  --- Its position in its parent's space.
  position: vector,
  --- Degrees about X, Y and Z, applied Z, then X, then Y.
  rotation: vector,
  scale: vector,
  visible: boolean,
  --- Changes any keys, on the way to this tick. `false` removes one.
  set: (self: Node, keys: NodeKeys) -> (),
  --- Sets all of its `copies` at once.
  arrays: (self: Node, arrays: ArraysKeys) -> (),
  --- Turns about an axis in its own space, drawn the whole way round however large.
  turn: (self: Node, axis: Vector, degrees: number) -> (),
  --- Jumps to a `position`, `rotation` and `scale` at this tick's time.
  teleport: (self: Node, pose: NodeKeys) -> (),
  --- Moves under another node, or to the top with nil, and keeps its pose in the world.
  reparent: (self: Node, parent: (Node | string | false)?) -> (),
  --- Removes it and its children at this tick's time.
  despawn: (self: Node) -> (),
}

--- Positions on the screen are points from the top left, 720 to the picture's height.
export type Pointer = { screen: vector, node: Node?, position: vector? }
export type Click = { button: Button, screen: vector?, node: Node?, position: vector? }
export type Drag = { button: Button, from: vector, to: vector, nodes: { Node } }
export type View = { eye: vector, forward: vector, up: vector, size: vector, fov: number?, ortho_height: number? }
export type Hit = { node: Node, position: vector, normal: vector, distance: number }

--- What the user has done since the last tick, or in `respond` since its last call.
export type Input = {
  --- The clicks, oldest first.
  clicks: { Click },
  --- The pointer as last displayed, or nil outside the window.
  pointer: Pointer?,
  --- The drags that ended, and that the camera did not use.
  drags: { Drag },
  --- The notches that the wheel was turned away from the user.
  wheel: number,
  --- What was typed, with "\b" for Backspace and "\n" for Enter.
  text: string,
  --- The camera as last displayed.
  view: View?,
  --- Whether the key is held, or was tapped.
  down: (self: Input, key: KeyCode) -> boolean,
  --- Whether the key went down.
  pressed: (self: Input, key: KeyCode) -> boolean,
}

export type WorldKeys = {
  --- Materials to add or change, by name.
  materials: { [string]: MaterialKeys | false }?,
  environment: EnvironmentKeys?,
  --- The camera to cut to.
  camera: (Node | string)?,
  --- How the picture is made. `quality` is a preset.
  render: RenderKeys?,
  --- Whether the window fills the screen.
  fullscreen: boolean?,
  --- A factor on every sound. It starts as 1.
  volume: number?,
}

--- What `init`, `tick` and `respond` are given.
export type World = {
  --- This tick's number.
  tick: number,
  --- This tick's time in seconds, or in `respond` the time that is displayed.
  time: number,
  --- A tick's length in seconds.
  dt: number,
  input: Input,
  --- Returns the node, or nil if there is none. The type leaves nil out, so that a name that you know needs no cast.
  find: (self: World, name: Node | string) -> Node,
  --- Adds a node, which appears at this tick's time.
  spawn: (self: World, keys: NodeKeys) -> Node,
  set: (self: World, keys: WorldKeys) -> (),
  --- Returns the height of the highest terrain at a point, or nil.
  height: (self: World, x: number, z: number) -> number?,
  --- Returns the first thing that a ray meets, or nil.
  raycast: (self: World, from: Vector, direction: Vector, distance: number?) -> Hit?,
  --- Returns the nodes whose origins are within the radius, nearest first.
  near: (self: World, point: Vector, radius: number) -> { Node },
  --- Writes a table as `NAME.json` in the folder of saves.
  save: (self: World, name: string, state: any) -> (),
  --- Returns the saved table, or nil.
  load: (self: World, name: string) -> any,
  --- Makes all of this tick happen at its time, with nothing blending.
  cut: (self: World) -> (),
  --- Holds world time, or lets it go on. `respond` still runs meanwhile.
  pause: (self: World, paused: boolean) -> (),
  --- Ends the program once this tick is shown.
  quit: (self: World) -> (),
}
