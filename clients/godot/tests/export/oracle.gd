extends SceneTree
## Saves one of scenes.gd as level.tscn, and writes to answers.json what Godot's own physics makes of it.

const Scenes := preload("scenes.gd")
const RAYS := 60
const TICKS := 180

var _level: Node3D


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	var words := OS.get_cmdline_user_args()
	_level = Scenes.new().build(words[0])
	var packed := PackedScene.new()
	packed.pack(_level)
	ResourceSaver.save(packed, "res://level.tscn")
	root.add_child(_level)
	var answers := {}
	for word in words.slice(1):
		answers[word] = await call("_" + word)
	FileAccess.open("res://answers.json", FileAccess.WRITE).store_string(JSON.stringify(answers))
	quit()


func _random() -> Vector3:
	return Vector3(randfn(0, 1), randfn(0, 1), randfn(0, 1))


func _list(vector: Vector3) -> Array[float]:
	return [vector.x, vector.y, vector.z]


## Writes level.gltf and level.glb as the editor's export does.
func _gltf() -> bool:
	await process_frame
	for path: String in ["res://level.gltf", "res://level.glb"]:
		var document := GLTFDocument.new()
		var state := GLTFState.new()
		if document.append_from_scene(_level, state) or document.write_to_filesystem(state, path):
			return false
	return true


## Makes what is drawn solid, for the rays.
func _solidify() -> void:
	for instance: MeshInstance3D in _level.find_children("*", "MeshInstance3D", true, false):
		instance.create_trimesh_collision()
	for shape: CSGShape3D in _level.find_children("*", "CSGShape3D", true, false):
		shape.use_collision = shape.is_root_shape()


## Rays from all round each solid node, with the node that each hits and how far on.
func _rays() -> Array:
	var space := _level.get_world_3d().space
	PhysicsServer3D.area_set_param(space, PhysicsServer3D.AREA_PARAM_GRAVITY, 0)
	for _frame in 3:
		await physics_frame
	seed(1)
	var rays := []
	for node: Node3D in _level.find_children("*", "Node3D", true, false):
		var is_solid: bool = node is PhysicsBody3D or node is GridMap or node.get("use_collision")
		for _ray in RAYS if is_solid else 0:
			var target := node.global_position + _random() * 0.8
			var way := _random().normalized()
			# Godot's height maps can only be hit from above.
			if node.name.ends_with("Heights"):
				way = -(node.get_child(0) as Node3D).global_basis.y.normalized()
			var query := PhysicsRayQueryParameters3D.create(target - 7 * way, target + 3 * way)
			var hit := PhysicsServer3D.space_get_direct_state(space).intersect_ray(query)
			rays.append({
				origin = _list(query.from), way = _list(10 * way), near = str(_level.get_path_to(node)),
				distance = query.from.distance_to(hit.position) if hit else -1.0
			})
	return rays


## Where each body is after three seconds.
func _rests() -> Dictionary:
	for _tick in TICKS:
		await physics_frame
	var places := {}
	for body: Node3D in _level.find_children("*", "RigidBody3D"):
		places[body.name] = _list(body.global_position)
	return places
