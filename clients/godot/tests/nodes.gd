extends "harness.gd"
## Users' scenes, the rules' fields and events, controls, shapes and large planets.

## A user's script for tests/rules/steward.c.
const HERO := """
extends %s
signal fire(event: Dictionary)
var ammo := -1
var side := ""
var rivals: Array[int] = []
var home := Vector3.ONE
var ammo_when_ready := -1
func _ready() -> void:
	ammo_when_ready = ammo
"""


func script_of(source: String) -> GDScript:
	var script := GDScript.new()
	script.source_code = source
	script.reload()
	return script


func scene_of(tag: String, script: GDScript = null) -> PackedScene:
	var node := Node3D.new()
	node.set_script(script)
	node.set_meta("tag", tag)
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	return scene


func tag_of(entity: OrreryEntity) -> String:
	return entity.get_child(0).get_meta("tag", "default") if entity.get_child_count() > 0 else "nothing"


func scenes() -> void:
	add_nodes({player_name = "crate"})
	for tag: String in ["player", "body", "crate", "shiny", "lamp"]:
		world.scenes[tag] = scene_of(tag)
	world.scenes["zone"] = null
	var gone: Array[int] = []
	world.entity_despawned.connect(func(entity: OrreryEntity) -> void: gone.append(entity.id))
	await until_predicting()
	await until(func() -> bool: return world.find("crate") != null, "the crate")
	var wanted := {crate = "crate", rock = "body", gem = "shiny", post = "lamp", wall = "default", pad = "nothing"}
	for name: String in wanted:
		same(tag_of(world.find(name)), wanted[name], name)
	same(tag_of(me), "player", "a player that has a scene's name")

	command("set_looks", {entity = "wall", appearance = {scene = "lamp"}})
	await until(func() -> bool: return tag_of(world.find("wall")) == "lamp", "new looks")
	var post := world.find("post")
	command("teleport", {entity = "post", position = [0, 70, 0]})
	command("set_data", {entity = "post", data = {lit = true}})
	await until(func() -> bool: return post.definition.get("data") == {"lit": true}, "data")
	same(post.position, Vector3(0, 70, 0), "a moved static's position")
	var rock := world.find("rock").id
	command("despawn", {entity = "rock"})
	await until(func() -> bool: return rock in gone, "a despawn")
	command("teleport", {entity = "gem", position = [0, 3000, 0]})
	await until(func() -> bool: return world.find("gem") == null, "leaving the view")
	command("message", {data = {text = "héllo"}})
	same(await connection.message_received, {"text": "héllo"}, "a message")
	command("set_private", {entity = me.id, data = 7})
	await connection.private_changed
	same(connection.room.private.data, 7.0, "private data")


func fields(base: String) -> void:
	var keeper: OrreryConnection = script_of("@tool\nextends OrreryConnection\nvar score := 0").new()
	add_nodes({}, keeper)
	world.scenes["player"] = scene_of("hero", script_of(HERO % base))
	await until_predicting()
	var hero: Node = me if base == "OrreryEntity" else me.get_child(0)
	same(hero.get("ammo_when_ready"), 3, "ammo in _ready")
	same(hero.get("side"), "none", "a choice")
	await until(func() -> bool: return keeper.get("score") == 100, "the room's field")

	var shots: Array[Dictionary] = []
	hero.connect("fire", shots.append)
	command("event", {event = "fire", entity = me.id, amount = 5, vector = [0, 70, 9]})
	await until(func() -> bool: return shots and hero.get("ammo") == 2 and keeper.get("score") == 105, "a shot")
	command("set_field", {entity = me.id, fields = {side = "blue", rivals = [me.id, null], home = [1, 2, 3]}})
	await until(func() -> bool: return hero.get("side") == "blue", "new fields")
	same(hero.get("rivals"), [me.id, 0] as Array[int], "a list")
	same(me.fields.home, Vector3(1, 2, 3), "a vector")
	same(shots.map(func(shot: Dictionary) -> float: return shot.amount), [5.0], "the shots")

	OrreryEntity.Members.assign(hero, OrreryEntity, "name", "taken")
	OrreryEntity.Members.assign(hero, OrreryEntity, "id", -1)
	check(hero.name != "taken" and me.id > 0, "a field reaches only what the user declared")


func controls() -> void:
	InputMap.add_action("my_sprint")
	add_nodes()
	player.actions["sprint"] = &"my_sprint"
	await connection.joined
	await connection.drawn
	check(InputMap.has_action("pace_positive"), "the game's actions are there by the first picture")
	await until_predicting()
	await until(func() -> bool: return me.grounded, "standing")
	key(KEY_W)
	Input.action_press("pace_positive")
	await until(func() -> bool: return is_equal_approx(snappedf(me.velocity.length(), 0.1), 7), "an axis")
	Input.action_press("my_sprint")
	await until(func() -> bool: return me.velocity.length() > 8 and me.fields.stamina < 1, "a renamed button")
	var chat := LineEdit.new()
	root.add_child(chat)
	chat.grab_focus()
	await until(func() -> bool: return me.velocity.length() < 0.01, "standing still to type")
	chat.free()
	key(KEY_W, false)
	key(KEY_C)
	await until(func() -> bool: return is_equal_approx(me.number("height"), 0.6), "a crouch")
	var forward := -camera.basis.z
	player.turn(0.5, 0)
	await connection.drawn
	check(camera.basis.x.dot(forward) < -0.3, "the view turns right in the next frame")


## The link is slow, so the server cannot have answered by the time that the dash is drawn.
func dash() -> void:
	add_nodes()
	await until_predicting()
	await until(func() -> bool: return me.grounded, "standing")
	await until_snapshots(20)
	var start := me.position
	tap(KEY_Q)
	await until(func() -> bool: return me.position.distance_to(start) > 1, "a dash")
	var heard := events.any(func(event: Dictionary) -> bool: return event.kind == "button")
	check(not heard, "the dash is drawn before the server answers")
	await until_event({kind = "button", button = "dash"})
	await until_event({kind = "game", event = "recharged"})
	check(absf(me.position.distance_to(start) - 3) < 0.1, "it went 3 m")


func drawn_parts(node: Node) -> Array[Node]:
	return node.find_children("", "MeshInstance3D", true, false)


func models() -> void:
	add_nodes()
	await until_predicting()
	await until_snapshots(10)
	check(world.entities.size() >= 4, "there are entities")
	for entity: OrreryEntity in world.entities.values():
		var is_drawn: bool = entity.kind != "joint" or entity.definition.type == "distance"
		same(not drawn_parts(entity).is_empty(), is_drawn, "whether %s is drawn" % entity.name)
	var parts := drawn_parts(me).size()
	command("knock_down", {entity = me.id, hold = true})
	await until(func() -> bool: return drawn_parts(me).size() > parts, "bones")
	for bone in 11:
		check(me.bone_transform(bone).origin.distance_to(me.position) < 1.2, "a bone is near the pelvis")


func shapes() -> void:
	var sizes := {
		{box = [1, 2, 3]}: Vector3(1, 2, 3),
		{sphere = 2}: Vector3(4, 4, 4),
		{capsule = [0.5, 3]}: Vector3(1, 3, 1),
		{hull = [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]]}: Vector3(1, 2, 3),
		{mesh = {points = [[0, 0, 0], [2, 0, 0], [0, 0, -1]], triangles = [[0, 1, 2]]}}: Vector3(2, 0, 1),
		{compound = [{shape = {box = [1, 1, 1]}}, {shape = {sphere = 0.5}, position = [4, 0, 0]}]}: Vector3(5, 1, 1),
	}
	for shape: Dictionary in sizes:
		var mesh := OrreryShapes.levels(shape)[0]
		check(mesh.get_aabb().size.distance_to(sizes[shape]) < 0.05, "the size of %s" % shape)
		var corners := mesh.get_faces()
		var normals: PackedVector3Array = mesh.surface_get_arrays(0)[Mesh.ARRAY_NORMAL]
		var first: int = mesh.surface_get_arrays(0)[Mesh.ARRAY_INDEX][0]
		check(Plane(corners[0], corners[1], corners[2]).normal.dot(normals[first]) > 0.5, "%s faces out" % shape)
	var counts := OrreryShapes.levels({sphere = 2}).map(func(mesh: Mesh) -> int: return mesh.get_faces().size())
	check(counts.size() > 1 and counts[0] > counts[-1], "a sphere is coarser from afar")
	check(OrreryMesher.new().call("add", 0, [1, 1, 1], [], []) != "", "a mesher that has not begun says so")


func large_planet() -> void:
	add_nodes()
	var landmark := Node3D.new()
	world.add_child(landmark)
	await until_predicting()
	await until(func() -> bool: return me.grounded, "standing")
	await planets.settled
	for lap in 2:
		check(me.position.length() < 2048, "the player is near zero")
		check(landmark.position.is_equal_approx(connection.picture.to_scene([0, 0, 0])), "the user's node stays put")
		var gap := me.position.distance_to(planets.ground_at(me.position))
		check(absf(gap - 0.52) < 0.08, "it stands on the ground that is drawn, not %f m over it" % gap)
		check(planets.get_children().any(is_fine_and_underfoot), "there is a fine patch underfoot")
		if lap == 0:
			check(world.find("post").position.distance_to(me.position) < 20, "a static is in its place")
			command("teleport", {entity = me.id, at = {lat_deg = -40, lon_deg = 100}})
			await world.origin_shifted
			await planets.settled
			await until(func() -> bool: return me.grounded, "standing")


func height_map() -> void:
	add_nodes()
	await until_predicting()
	await until(func() -> bool: return me.grounded and planets.get_child_count() > 0, "standing")
	var ground := planets.ground_at(me.position)
	check(ground.length() > 62 and absf(me.position.distance_to(ground) - 0.52) < 0.08, "it stands on a drawn hill")
	for moved in 2:
		var sail: MeshInstance3D = drawn_parts(world.find("sail"))[0]
		check(sail.get_aabb().size.distance_to(Vector3(2, 3, 0)) < 0.01, "a named mesh is drawn")
		if not moved:
			command("teleport", {entity = "sail", position = [0, 80, 0]})
			await until_event({kind = "teleport"})


func is_fine_and_underfoot(patch: MeshInstance3D) -> bool:
	var bounds := patch.global_transform * patch.get_aabb()
	return bounds.size.length() < 500 and bounds.grow(1).has_point(me.position)


func reloading() -> void:
	add_nodes()
	await until_predicting()
	ask("save")
	await connection.joined
	await until(func() -> bool: return me and absf(me.position.length() - 30.5) < 0.1, "the new planet")
	check(absf(planets.ground_at(me.position).length() - 30) < 0.01, "its ground is drawn")
	await until_predicting()
	await go(1)
