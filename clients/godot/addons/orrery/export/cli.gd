extends SceneTree
## Exports a scene as a scenario with no editor.

const Exporter := preload("exporter.gd")
const USAGE := "usage: godot --headless --script %s -- SCENE SCENARIO.json [--strict]"


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	var words := Array(OS.get_cmdline_user_args())
	var is_strict := "--strict" in words
	words.erase("--strict")
	if words.size() != 2 or str(words[0]).begins_with("--") or str(words[1]).get_extension() != "json":
		_fail(USAGE % (get_script() as Script).resource_path)
		return
	var scene := load(words[0]) as PackedScene if ResourceLoader.exists(words[0]) else null
	if not scene:
		_fail("%s cannot be loaded as a scene" % words[0])
		return
	var level := scene.instantiate()
	var scripted := _strip_scripts(level)
	paused = true
	root.add_child(level)
	# CSG shapes are built at the end of a frame.
	await process_frame
	await process_frame
	var exporter := Exporter.new()
	exporter.scripted = scripted
	var error := exporter.save(level, words[1])
	for note in exporter.notes:
		printerr("%s: %s" % [note.node, note.text])
	if error:
		_fail(exporter.summary(words[1], error))
		return
	print(exporter.summary(words[1], error))
	quit(1 if is_strict and exporter.notes else 0)


func _fail(message: String) -> void:
	printerr(message)
	quit(2)


## As in the editor, only tool scripts run. Returns the nodes that had others.
func _strip_scripts(level: Node) -> Dictionary[Node, bool]:
	var scripted: Dictionary[Node, bool] = {}
	for node: Node in [level] + level.find_children("*", "", true, false):
		var script := node.get_script() as Script
		if script and not script.is_tool():
			node.set_script(null)
			scripted[node] = true
	return scripted
