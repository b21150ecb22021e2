@tool
class_name OrreryPlayer
extends Node
## Steers the local player from the [InputMap] and the mouse.
##
## An action that the project lacks is added with the keys and gamepad buttons of Orrery's web page. Each of the
## scenario's [code]buttons[/code] is the action of its name, and each of its [code]axes[/code] is the pair
## NAME_negative and NAME_positive.

const Bindings := preload("bindings.gd")

@export var connection: OrreryConnection:
	set(value):
		connection = value
		update_configuration_warnings()
## While off, or paused, or while a text box has the focus, the player holds nothing.
@export var enabled := true
## A click captures the mouse, and [code]ui_cancel[/code] frees it.
@export var capture_mouse := true
## Radians a pixel.
@export_range(0.0001, 0.02, 0.0001) var mouse_sensitivity := 0.003
## Radians a second, at a full stick.
@export_range(0.1, 10, 0.1) var turn_rate := 3.0
@export var invert_y := false
## Your own actions, by the names that they replace: "jump", "move_left", one of the scenario's buttons, and so on.
@export var actions: Dictionary[String, StringName] = {}

var _buttons: Array = []
var _axes: Array = []
var _is_listening := false


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = OrreryConnection.PROCESS_PRIORITY - 1


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY and OrreryConnection.serving(self, connection):
		connection = OrreryConnection.serving(self, connection)
		Bindings.add_standard(_action)
		connection.joined.connect(_bind_game.unbind(1))
		_bind_game()
		set_process(true)
	elif what == NOTIFICATION_PROCESS and not Engine.is_editor_hint() and connection and connection.room:
		_steer(get_process_delta_time())


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := OrreryConnection.warnings_for(self, connection)
	for action: StringName in actions.values():
		if not ProjectSettings.has_setting("input/" + action):
			warnings.append('The Input Map has no action "%s".' % action)
	return warnings


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	var click := event as InputEventMouseButton
	if not _is_listening:
		return
	if motion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		_look(motion.screen_relative * mouse_sensitivity)
	elif capture_mouse and click and click.pressed:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif capture_mouse and event.is_action_pressed(&"ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


## Turns the view, in radians, as the mouse does.
func turn(right: float, up: float) -> void:
	if connection and connection.core:
		connection.core.turn(right, up)


func _look(screenward: Vector2) -> void:
	turn(screenward.x, screenward.y if invert_y else -screenward.y)


func _action(control: String) -> StringName:
	return actions.get(control, control)


func _held(control: String) -> float:
	var action := _action(control)
	# A tap may have ended before this frame.
	return float(_is_listening and (Input.is_action_pressed(action) or Input.is_action_just_pressed(action)))


func _strength(control: String) -> float:
	return Input.get_action_strength(_action(control)) if _is_listening else 0.0


func _axis(negative: String, positive: String) -> float:
	return _strength(positive) - _strength(negative)


func _bind_game() -> void:
	if connection.room:
		_buttons = connection.room.scenario.get("buttons", [])
		_axes = connection.room.scenario.get("axes", [])
		Bindings.add_for_game(_action, _buttons, _axes)


func _steer(elapsed: float) -> void:
	var focus := get_viewport().gui_get_focus_owner()
	_is_listening = enabled and not get_tree().paused and focus is not LineEdit and focus is not TextEdit
	var core := connection.core
	var driving := float(core.get_value(OrreryCore.SESSION_MODE) == OrreryEntity.Mode.DRIVING)
	var forward := _axis("move_back", "move_forward") + driving * _axis("reverse", "throttle")
	core.control(OrreryCore.CONTROL_RIGHT, _axis("move_left", "move_right"))
	core.control(OrreryCore.CONTROL_FORWARD, clampf(forward, -1, 1))
	core.control(OrreryCore.CONTROL_INTERACT, _held("interact"))
	core.control(OrreryCore.CONTROL_JUMP, (1 - driving) * _held("jump"))
	core.control(OrreryCore.CONTROL_HANDBRAKE, driving * _held("handbrake"))
	core.control(OrreryCore.CONTROL_BRAKE, driving * _strength("brake"))
	for i in _buttons.size():
		core.control(OrreryCore.CONTROL_FIRST_BUTTON + i, _held(_buttons[i]))
	for i in _axes.size():
		core.control(OrreryCore.CONTROL_FIRST_AXIS + i, _axis(_axes[i] + "_negative", _axes[i] + "_positive"))
	_look(Vector2(_axis("look_left", "look_right"), _axis("look_up", "look_down")) * turn_rate * elapsed)
