extends RefCounted
## Default keys and gamepad buttons, for the actions that a project has not defined.

const DEAD_ZONE := 0.15
const STANDARD: Dictionary[String, Dictionary] = {
	"move_left": {keys = [KEY_A, KEY_LEFT], axis = JOY_AXIS_LEFT_X, way = -1},
	"move_right": {keys = [KEY_D, KEY_RIGHT], axis = JOY_AXIS_LEFT_X},
	"move_forward": {keys = [KEY_W, KEY_UP], axis = JOY_AXIS_LEFT_Y, way = -1},
	"move_back": {keys = [KEY_S, KEY_DOWN], axis = JOY_AXIS_LEFT_Y},
	"look_left": {axis = JOY_AXIS_RIGHT_X, way = -1},
	"look_right": {axis = JOY_AXIS_RIGHT_X},
	"look_up": {axis = JOY_AXIS_RIGHT_Y, way = -1},
	"look_down": {axis = JOY_AXIS_RIGHT_Y},
	"throttle": {axis = JOY_AXIS_TRIGGER_RIGHT},
	"reverse": {axis = JOY_AXIS_TRIGGER_LEFT},
	"jump": {keys = [KEY_SPACE], pad = JOY_BUTTON_A},
	"handbrake": {keys = [KEY_SPACE], pad = JOY_BUTTON_B},
	"interact": {keys = [KEY_E], pad = JOY_BUTTON_X},
	# Shift is left for the games that sprint or boost.
	"brake": {keys = [KEY_CTRL], pad = JOY_BUTTON_LEFT_SHOULDER},
}
## Where players expect a button of one of these names.
const CUSTOMARY: Array[Dictionary] = [
	{names = ["fire", "shoot", "attack"], mouse = MOUSE_BUTTON_LEFT},
	{names = ["aim", "zoom", "block"], mouse = MOUSE_BUTTON_RIGHT},
	{names = ["sprint", "run", "boost"], keys = [KEY_SHIFT]},
	{names = ["crouch"], keys = [KEY_C]},
	{names = ["reload"], keys = [KEY_R]},
]
const SPARE_KEYS := "QFRCXZVTBYUIOPJKGHLMN"
const SPARE_PAD: Array[JoyButton] = [
	JOY_BUTTON_RIGHT_SHOULDER,
	JOY_BUTTON_Y,
	JOY_BUTTON_LEFT_STICK,
	JOY_BUTTON_RIGHT_STICK,
	JOY_BUTTON_DPAD_UP,
	JOY_BUTTON_DPAD_DOWN,
	JOY_BUTTON_DPAD_LEFT,
	JOY_BUTTON_DPAD_RIGHT,
]


## [param action_of] gives the action for the name of a control.
static func add_standard(action_of: Callable) -> void:
	for control in STANDARD:
		_add(action_of.call(control), STANDARD[control])


static func add_for_game(action_of: Callable, buttons: Array, axes: Array) -> void:
	var spare := Array(SPARE_KEYS.to_ascii_buffer())
	var chosen: Dictionary[String, Dictionary] = {}
	for custom in CUSTOMARY:
		var takers := buttons.filter(func(button: String) -> bool: return button in custom.names)
		if takers:
			chosen[takers[0]] = custom
			spare = spare.filter(func(key: int) -> bool: return key not in custom.get("keys", []))
	var controls := buttons.duplicate()
	for axis: String in axes:
		controls += [axis + "_negative", axis + "_positive"]
	for i in controls.size():
		var binding: Dictionary = chosen.get(controls[i], {})
		if not binding and spare:
			binding = {keys = [spare.pop_front()]}
		_add(action_of.call(controls[i]), binding.merged({pad = SPARE_PAD[i]} if i < SPARE_PAD.size() else {}))


static func _add(action: StringName, binding: Dictionary) -> void:
	if InputMap.has_action(action):
		return
	InputMap.add_action(action, DEAD_ZONE)
	for key: Key in binding.get("keys", []):
		_bind(action, InputEventKey.new(), {physical_keycode = key})
	if binding.has("mouse"):
		_bind(action, InputEventMouseButton.new(), {button_index = binding.mouse})
	if binding.has("pad"):
		_bind(action, InputEventJoypadButton.new(), {button_index = binding.pad})
	if binding.has("axis"):
		_bind(action, InputEventJoypadMotion.new(), {axis = binding.axis, axis_value = binding.get("way", 1)})


static func _bind(action: StringName, event: InputEvent, properties: Dictionary) -> void:
	event.device = -1  # any
	for property: StringName in properties:
		event.set(property, properties[property])
	InputMap.action_add_event(action, event)
