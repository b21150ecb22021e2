extends SceneTree
## What the test scripts share. Each runs the method named by its first argument, against the server at
## $ORRERY_ADDRESS. A line that starts with "< " asks tests/godot/harness.py to do something.

const PATIENCE_SECONDS := 60.0

var connection: OrreryConnection
var world: OrreryWorld
var player: OrreryPlayer
var planets: OrreryPlanets
var camera: OrreryCamera
var status: OrreryStatus
var events: Array[Dictionary] = []
var welcomes: Array[bool] = []
var me: OrreryEntity:
	get:
		return world.local_player


func _initialize() -> void:
	Engine.max_fps = 60
	await process_frame
	var arguments := OS.get_cmdline_user_args()
	await callv(arguments[0], arguments.slice(1))
	print("passed")
	quit()


## The add-on's nodes, as in the tutorial.
func add_nodes(settings := {}, own: OrreryConnection = null) -> void:
	own = own if own else OrreryConnection.new()
	own.address = OS.get_environment("ORRERY_ADDRESS")
	own.player_name = "ada"
	for setting: String in settings:
		own.set(setting, settings[setting])
	for node: Node in [OrreryWorld.new(), OrreryPlayer.new(), OrreryPlanets.new(), OrreryCamera.new()]:
		own.add_child(node)
	own.add_child(OrreryStatus.new())
	adopt(own)


func adopt(scene: OrreryConnection) -> void:
	connection = scene
	world = _only("OrreryWorld")
	player = _only("OrreryPlayer")
	planets = _only("OrreryPlanets")
	camera = _only("OrreryCamera")
	status = _only("OrreryStatus")
	connection.event_received.connect(events.append)
	connection.joined.connect(welcomes.append)
	root.add_child(connection)


func check(holds: bool, what: String) -> void:
	if not holds:
		push_error("untrue: " + what)


func same(found: Variant, wanted: Variant, what: String) -> void:
	check(typeof(found) == typeof(wanted) and found == wanted, "%s is %s, not %s" % [what, wanted, found])


func until(condition: Callable, what: String) -> void:
	var deadline := Time.get_ticks_msec() + 1000 * PATIENCE_SECONDS
	while not condition.call():
		check(Time.get_ticks_msec() < deadline, "in time: " + what)
		await process_frame


func until_predicting() -> void:
	await until(func() -> bool: return me and connection.prediction == OrreryConnection.Prediction.ON, "prediction")


## Waits for an event with these values, and returns it.
func until_event(wanted: Dictionary) -> Dictionary:
	var matches := func(event: Dictionary) -> bool: return event.merged(wanted, true) == event
	await until(events.any.bind(matches), "the event %s" % wanted)
	return events[events.find_custom(matches)]


func until_snapshots(more: int) -> void:
	var goal := count(OrreryCore.SESSION_SNAPSHOTS) + more
	await until(func() -> bool: return count(OrreryCore.SESSION_SNAPSHOTS) >= goal, "snapshots")


func count(of: int) -> float:
	return connection.core.get_value(of)


func key(code: Key, pressed := true) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = code
	event.pressed = pressed
	Input.parse_input_event(event)


## Down and up within one frame.
func tap(code: Key) -> void:
	key(code)
	key(code, false)


## Holds W until the player has gone that far.
func go(metres: float) -> void:
	var start := connection.picture.to_world(me.position)
	key(KEY_W)
	var picture := connection.picture
	await until(func() -> bool: return me and me.position.distance_to(picture.to_scene(start)) > metres, "moving")
	key(KEY_W, false)


func ask(verb: String, argument: Variant = null) -> void:
	print("< %s %s" % [verb, JSON.stringify(argument)])


## Has a referee give a command.
func command(name: String, fields: Dictionary) -> void:
	ask("command", fields.merged({command = name}))


func _only(type: String) -> Node:
	return connection.find_children("", type, true, false)[0]
