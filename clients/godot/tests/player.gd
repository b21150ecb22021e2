extends "harness.gd"
## A player for `make bench-loss`. It walks in a circle, and prints what it met as a line of JSON.
##
## Usage: godot --headless --path PROJECT --script res://tests/player.gd -- --address HOST:PORT --seconds N
##            [--no-datagrams]

const WARM_UP_SNAPSHOTS := 40
## Arrivals are seen only once a frame, so the gaps between them are timed to 4 ms.
const FRAMES_A_SECOND := 250
const COUNTS := {
	frames = OrreryCore.SESSION_FRAMES,
	late = OrreryCore.SESSION_LATE_FRAMES,
	snapshots = OrreryCore.SESSION_SNAPSHOTS,
	corrections = OrreryCore.SESSION_CORRECTIONS,
}


func _initialize() -> void:
	Engine.max_fps = FRAMES_A_SECOND
	OS.low_processor_usage_mode_sleep_usec = 0
	await process_frame
	var arguments := OS.get_cmdline_user_args()
	var datagrams := "--no-datagrams" not in arguments
	add_nodes({address = arguments[arguments.find("--address") + 1], datagrams = datagrams})
	connection.closed.connect(func(code: String, _why: String) -> void: quit(int(code != "left")))
	Input.action_press("move_forward")
	Input.action_press("look_right", 0.2)
	await until_predicting()
	await until(func() -> bool: return (connection.transport == "DTLS") == datagrams, "datagrams")
	await until_snapshots(WARM_UP_SNAPSHOTS)
	print(JSON.stringify(await _measure(arguments[arguments.find("--seconds") + 1].to_float())))
	quit()


func _measure(seconds: float) -> Dictionary:
	var before := COUNTS.values().map(count)
	var gaps: Array[float] = []
	var last := Time.get_ticks_usec()
	var end := last + 1e6 * seconds
	while last < end:
		await until_snapshots(1)
		gaps.append((Time.get_ticks_usec() - last) / 1000.0)
		last = Time.get_ticks_usec()
	gaps.sort()
	var result := {transport = connection.transport, gap_p99_ms = gaps[int(0.99 * gaps.size())]}
	for i in before.size():
		result[COUNTS.keys()[i]] = int(count(COUNTS.values()[i]) - before[i])
	return result
