extends "harness.gd"
## One of the page's trials of prediction, with its frames given through the InputMap.

const WARM_UP_SNAPSHOTS := 20
## It plays on until so many snapshots have shown its subject with frames in time, which takes a busy machine longer.
const MIN_EVIDENCE := 15

var tally := {in_time = 0, doing_it = 0, corrected = 0, not_in_time = 0, corrected_then = 0}

var _seen := [0.0, 0.0]
var _mishaps := [NAN, NAN]


func play(name: String, frames_file: String, seconds: String, shoves := "") -> void:
	var frames: Array = JSON.parse_string(FileAccess.get_file_as_string(frames_file))
	add_nodes()
	await until_predicting()
	await until_snapshots(WARM_UP_SNAPSHOTS)
	var first := count(OrreryCore.SESSION_FRAMES)
	var next := 0
	while next < 60 * seconds.to_float() or tally.doing_it < MIN_EVIDENCE:
		check(next < frames.size() - 60, "enough snapshots show it: %s" % tally)
		while next <= count(OrreryCore.SESSION_FRAMES) - first:
			_press(frames[next])
			next += 1
			if shoves and next % 20 == 0:
				command("displace", {entity = me.id, displacement = [0.3, 0, 0], ticks = 1})
		await connection.drawn
		_watch(name)
	ask("report", tally.merged({transport = connection.transport, round_trip = connection.round_trip}))


func _press(frame: Dictionary) -> void:
	var move: Array = frame.get("move", [0, 0])
	var strengths := {move_right = move[0], move_left = -move[0], move_forward = move[1], move_back = -move[1]}
	for button: String in ["jump", "interact", "handbrake"]:
		strengths[button] = float(frame.get(button, false))
	for button: String in connection.room.scenario.buttons:
		strengths[button] = float(button in frame.get("buttons", []))
	for action: String in strengths:
		if strengths[action] > 0:
			Input.action_press(action, strengths[action])
		else:
			Input.action_release(action)
	var look: Array = frame.get("look", [0, 0])
	player.turn(look[0], look[1])


func _shows(name: String) -> bool:
	match name:
		"walking":
			return me.velocity.length() > 3
		"driving":
			return me.mode == OrreryEntity.Mode.DRIVING and me.velocity.length() > 3
		"changing planets":
			return me.position.y > 7 and me.position.y < 8.5
	return events.any(func(event: Dictionary) -> bool: return event.get("event") == "recharged")


## Sorts snapshots by whether the server had every frame in time since the one before last.
func _watch(name: String) -> void:
	var now := [count(OrreryCore.SESSION_SNAPSHOTS), count(OrreryCore.SESSION_CORRECTIONS)]
	if now[0] == _seen[0]:
		return
	var mishaps := count(OrreryCore.SESSION_LATE_FRAMES) + count(OrreryCore.SESSION_REPEATED_TICKS)
	var in_time: bool = mishaps == _mishaps[0]
	if not is_nan(_mishaps[0]):
		tally["in_time" if in_time else "not_in_time"] += int(now[0] - _seen[0])
		tally["corrected" if in_time else "corrected_then"] += int(now[1] - _seen[1])
		tally.doing_it += int(in_time and _shows(name))
	_seen = now
	_mishaps = [_mishaps[1], mishaps]
