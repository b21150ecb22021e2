extends "harness.gd"
## The driver for the cases that every client must pass: see tests/clients/README.md.

var _start := Vector3.INF
var _has_walked := false
var _told := OrreryConnection.Prediction.LOADING


func drive() -> void:
	var case: Dictionary = JSON.parse_string(OS.get_environment("ORRERY_CASE"))
	add_nodes({address = case.address, rejoin = case.rejoin, token = case.get("token", "")})
	if "next_token" in case:
		connection.renew_token = _give_token.bind(case.next_token)
	connection.joined.connect(_on_joined)
	connection.event_received.connect(_on_event)
	connection.prediction_changed.connect(func(now: OrreryConnection.Prediction) -> void: _told = now)
	connection.drawn.connect(_on_drawn)
	print("< closed ", (await connection.closed)[0])


func _give_token(token: String) -> String:
	print("< token")
	await process_frame
	return token


func _on_joined(resumed: bool) -> void:
	print("< welcome ", "resumed" if resumed else "new")
	_start = Vector3.INF
	_has_walked = false
	Input.action_press("move_forward")


func _on_event(event: Dictionary) -> void:
	if event.kind == "join" and event.name != "ada":
		print("< joined ", event.name)


func _on_drawn() -> void:
	if not me or _has_walked or count(OrreryCore.SESSION_SNAPSHOTS) == 0:
		return
	_start = _start if _start.is_finite() else me.position
	var is_predicted := _told == OrreryConnection.Prediction.ON and me.number("predicted") != 0
	var says_why_not := _told == OrreryConnection.Prediction.OTHER_REVISION and "revision" in status.text
	if me.position.distance_to(_start) > 1 and (is_predicted or says_why_not):
		_has_walked = true
		print("< walked ", "predicted" if is_predicted else "unpredicted")
