extends Node
## An autoload for the tutorial's project. It plays, and reports what it sees of the other player.
##
## With $PICTURE, it saves the screen once the other has walked.

var _start := Vector3.INF


func _ready() -> void:
	Engine.max_fps = 60
	# Drawing every frame in software would leave no time to play.
	RenderingServer.render_loop_enabled = false
	await get_tree().process_frame
	var world: OrreryWorld = get_tree().root.find_children("", "OrreryWorld", true, false)[0]
	while not world.local_player or not _other(world):
		await get_tree().process_frame
	var other := _other(world)
	_start = other.position
	print("< sees ", (other.find_children("", "Label3D", true, false)[0] as Label3D).text == other.entity_name)
	if "walker" in OS.get_cmdline_user_args():
		await _walk_and_turn(world.local_player)
		return
	while other.position.distance_to(_start) < 1 or other.velocity.length() > 0.01:
		await get_tree().process_frame
	if OS.has_environment("PICTURE"):
		await get_tree().create_timer(3).timeout
		for i in 3:
			RenderingServer.force_draw()
		get_viewport().get_texture().get_image().save_jpg(OS.get_environment("PICTURE"), 0.85)
	print("< saw it walk")


func _other(world: OrreryWorld) -> OrreryEntity:
	for entity: OrreryEntity in world.entities.values():
		if entity.kind == "player" and not entity.is_local:
			return entity
	return null


func _walk_and_turn(me: OrreryEntity) -> void:
	for leg: Array in [["move_forward", 2.0], ["move_back", 0.6]]:
		var from := me.position
		Input.action_press(leg[0], 0.4)
		while me.position.distance_to(from) < leg[1]:
			await get_tree().process_frame
		Input.action_release(leg[0])
