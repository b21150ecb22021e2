extends RefCounted
## Scenes to export, made as an author would make them.

const Planet := preload("res://addons/orrery/export/scenario_planet.gd")
const Spawn := preload("res://addons/orrery/export/spawn.gd")

var top := Node3D.new()
var turn := Basis.from_euler(Vector3(0.3, 0.8, -0.4))

var _slots := 0


func build(name: String) -> Node3D:
	top.name = "Level"
	call("_" + name)
	return top


static func made(object: Object, properties: Dictionary) -> Variant:
	for property: String in properties:
		object.set(property, properties[property])
	return object


func add(parent: Node, node: Node, name: String, properties := {}) -> Node:
	node.name = name
	parent.add_child(made(node, properties))
	node.owner = top
	return node


## A node with one collision shape.
func solid(parent: Node, node: Node, name: String, shape: Shape3D, properties := {}, holder := {}) -> Node:
	add(add(parent, node, name, properties), CollisionShape3D.new(), "Shape", holder.merged({shape = shape}))
	return node


func box(x := 1.0, y := 1.0, z := 1.0) -> Shape3D:
	return made(BoxShape3D.new(), {size = Vector3(x, y, z)})


func instance(name: String, scene: Node) -> Node:
	scene.name = name
	for node in scene.find_children("*", "", true, false):
		node.owner = scene
	var packed := PackedScene.new()
	packed.pack(scene)
	scene.free()
	ResourceSaver.save(packed, "res://%s.tscn" % name)
	return (load("res://%s.tscn" % name) as PackedScene).instantiate()


func _slot() -> Vector3:
	_slots += 1
	return Vector3(_slots % 8 * 20, 12, floori(_slots / 8.0) * 20)


func _every_shape() -> Dictionary[String, Shape3D]:
	var heights := PackedFloat32Array()
	for i in 20:
		heights.append(sin(i * i))
	var wedge := made(PrismMesh.new(), {size = Vector3(3, 2, 2), left_to_right = 0.1}) as Mesh
	var ring := made(TorusMesh.new(), {inner_radius = 1, outer_radius = 2, rings = 8, ring_segments = 5}) as Mesh
	return {
		"Box": box(3, 1, 2),
		"Sphere": made(SphereShape3D.new(), {radius = 1.5}),
		"Capsule": made(CapsuleShape3D.new(), {radius = 0.8, height = 4}),
		"Cylinder": made(CylinderShape3D.new(), {radius = 1.2, height = 3}),
		"Convex": wedge.create_convex_shape(),
		"Concave": made(ring.create_trimesh_shape(), {backface_collision = true}),
		"Heights": made(HeightMapShape3D.new(), {map_width = 5, map_depth = 4, map_data = heights}),
	}


## Each shape under each sort of transform.
func _gallery(shapes: Dictionary[String, Shape3D]) -> void:
	var bases: Dictionary[String, Basis] = {
		"Plain": Basis(), "Turned": turn * 1.5, "Mirrored": turn * Basis.from_scale(Vector3(-1, 1, 1)),
		"Sheared": Basis.from_scale(Vector3(1.3, 0.7, -1)) * turn
	}
	for way in bases:
		for kind in shapes:
			var group := add(top, Node3D.new(), way + kind + "Group", {position = _slot(), basis = bases[way]})
			var offset := {} if way == "Plain" else {position = Vector3(0.5, 0.2, 0), rotation = Vector3(0, 0.5, 0.2)}
			solid(group, StaticBody3D.new(), way + kind, shapes[kind], {}, offset)


## Those that Godot can write to a glTF.
func _colliders() -> void:
	var shapes := _every_shape()
	shapes.erase("Heights")
	_gallery(shapes)


## With every node that makes shapes of its own.
func _shapes() -> void:
	var shapes := _every_shape()
	_gallery(shapes)
	var mixed := add(top, AnimatableBody3D.new(), "Mixed", {position = _slot(), basis = turn})
	for kind: String in ["Box", "Concave"]:
		add(mixed, CollisionShape3D.new(), kind, {shape = shapes[kind], position = Vector3(0, len(kind) - 5, 0)})
	var table := solid(top, RigidBody3D.new(), "Table", box(), {position = _slot()}, {scale = Vector3(4, 0.3, 2)})
	add(table, CollisionShape3D.new(), "Leg", {shape = shapes.Capsule, position = Vector3(1, -2, 0)})
	var outline := PackedVector2Array([Vector2(-2, -2), Vector2(2, -2), Vector2(2, 2), Vector2(0, -1), Vector2(-2, 2)])
	var notch := add(top, StaticBody3D.new(), "Notch", {position = _slot(), basis = turn})
	add(notch, CollisionPolygon3D.new(), "Polygon", {polygon = outline, depth = 1.5})
	var wall := add(top, CSGBox3D.new(), "Wall", {position = _slot(), size = Vector3(5, 4, 1), use_collision = true})
	add(wall, CSGBox3D.new(), "Door", {size = Vector3(2, 3, 2), operation = CSGShape3D.OPERATION_SUBTRACTION})
	_tiles(shapes)
	var rock := StaticBody3D.new()
	rock.add_child(made(CollisionShape3D.new(), {shape = shapes.Convex, position = Vector3(0, 1, 0)}))
	add(top, instance("rock", rock), "Rock", {position = _slot(), scale = Vector3(-1.5, 1, 0.8)})


func _tiles(shapes: Dictionary[String, Shape3D]) -> void:
	var library := MeshLibrary.new()
	for item in 3:
		library.create_item(item)
		library.set_item_shapes(item, [shapes[["Box", "Convex", "Concave"][item]], Transform3D(Basis(), Vector3.UP)])
	var properties := {position = _slot(), mesh_library = library, cell_size = Vector3(2, 1, 2), cell_scale = 0.5}
	var grid := add(top, GridMap.new(), "Tiles", properties) as GridMap
	for i in 9:
		grid.set_cell_item(Vector3i(i % 3 - 1, i % 2, floori(i / 3.0) - 1), i % 3, i * 5 % 24)
	var floor_tiles := add(top, GridMap.new(), "Paving", {position = Vector3(-60, 12, 0), mesh_library = library})
	for i in 300:
		(floor_tiles as GridMap).set_cell_item(Vector3i(i % 20 - 10, 0, floori(i / 20.0) - 7), 0)


## A flat level, as a tutorial leaves it.
func _yard() -> void:
	var paint := made(StandardMaterial3D.new(), {albedo_color = Color("3080c0")}) as Material
	solid(top, StaticBody3D.new(), "Floor", box(60, 1, 60), {position = Vector3(0, -0.5, 0), collision_mask = 0})
	var player := solid(top, CharacterBody3D.new(), "Hero", made(CapsuleShape3D.new(), {radius = 0.4, height = 1.8}),
			{position = Vector3(3, 0, 4), rotation_degrees = Vector3(0, 90, 0)}, {position = Vector3(0, 0.9, 0)})
	add(player, Camera3D.new(), "Camera")
	var crate := RigidBody3D.new()
	crate.add_child(made(CollisionShape3D.new(), {shape = box()}))
	crate.add_child(made(MeshInstance3D.new(), {mesh = made(BoxMesh.new(), {material = paint})}))
	add(top, instance("crate", crate), "Crate", {
		position = Vector3(-5, 3, 0), mass = 12.5, "metadata/loot" = ["gem", 2]})
	solid(add(top, Node3D.new(), "Shed"), RigidBody3D.new(), "Crate", box(), {position = Vector3(-9, 3, 0)})
	solid(top, RigidBody3D.new(), "Ball", SphereShape3D.new(), {
		position = Vector3(-5, 5, 5), physics_material_override = made(PhysicsMaterial.new(), {bounce = 0.8})})
	solid(top, RigidBody3D.new(), "Ghost", box(), {position = Vector3(-5, 3, 10), collision_mask = 2})
	solid(top, RigidBody3D.new(), "Debris", box(), {position = Vector3(-5, 3, 15), collision_layer = 0})
	solid(top, RigidBody3D.new(), "Frozen", box(), {position = Vector3(-5, 3, 20), freeze = true})
	solid(top, Area3D.new(), "Updraft", box(4, 20, 4), {
		position = Vector3(10, 10, 0), rotation_degrees = Vector3(180, 0, 0), collision_layer = 0,
		gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE, gravity_direction = Vector3.UP, gravity = 2})
	solid(top, RigidBody3D.new(), "Leaf", box(), {position = Vector3(10, 2, 0)})
	solid(top, Area3D.new(), "Pad", box(2, 1, 2), {
		position = Vector3(15, 0.5, 0), "metadata/orrery_launch" = Vector3(0, 15, 0)})
	solid(top, RigidBody3D.new(), "Cork", SphereShape3D.new(), {position = Vector3(15, 2, 0)})
	_lift()
	_truck()
	add(top, Marker3D.new(), "Buggy", {position = Vector3(-20, 1, -20), "metadata/orrery_kind" = "car"})
	made(top, {"metadata/orrery_buttons" = ["fire"], "metadata/orrery_player" = {move_speed = 6}})


func _lift() -> void:
	var deck := add(top, Node3D.new(), "Shaft", {position = Vector3(0, 0, -10)})
	solid(deck, AnimatableBody3D.new(), "Lift", box(2, 0.2, 2), {position = Vector3(0, 1, 0)})
	var rise := made(Animation.new(), {length = 3, loop_mode = Animation.LOOP_PINGPONG}) as Animation
	rise.track_set_path(rise.add_track(Animation.TYPE_VALUE), "Shaft/Lift:position")
	for key: Vector2 in [Vector2(0, 1), Vector2(1, 1), Vector2(3, 7)]:
		rise.track_insert_key(0, key.x, Vector3(0, key.y, 0))
	var library := AnimationLibrary.new()
	library.add_animation("rise", rise)
	var mover := add(top, AnimationPlayer.new(), "Mover", {autoplay = "rise"}) as AnimationPlayer
	mover.add_animation_library("", library)
	var curve := Curve3D.new()
	curve.add_point(Vector3.ZERO)
	curve.add_point(Vector3(8, 0, 0))
	var way := add(top, Path3D.new(), "Way", {curve = curve, position = Vector3(0, 5, -20)})
	var follower := add(way, PathFollow3D.new(), "On")
	solid(follower, AnimatableBody3D.new(), "Ferry", box(), {"metadata/orrery_speed" = 4})


func _truck() -> void:
	var truck := solid(top, VehicleBody3D.new(), "Truck", box(1.6, 0.6, 4),
			{position = Vector3(20, 1, -20), mass = 300}, {position = Vector3(0, 0.4, 0.3)})
	for i in 4:
		add(truck, VehicleWheel3D.new(), "Wheel%d" % i, {
			position = Vector3(0.9 - i % 2 * 1.8, 0, 1.7 if i < 2 else -1.1), wheel_radius = 0.4,
			wheel_rest_length = 0.25, use_as_steering = i < 2, use_as_traction = i >= 2})


## Arms that fall onto uneven limits or are driven, so that a reversed axis shows.
func _joints() -> void:
	solid(top, StaticBody3D.new(), "Floor", WorldBoundaryShape3D.new())
	var stops := {"angular_limit/enable" = true, "angular_limit/lower" = -0.3, "angular_limit/upper" = 0.8}
	var motor := {"motor/enable" = true, "motor/target_velocity" = 0.3, "motor/max_impulse" = 10}
	var upright := {rotation_degrees = Vector3(0, 0, 90)}
	var joints: Dictionary[String, Array] = {
		"Hinge": [HingeJoint3D.new(), stops],
		"LoneHinge": [HingeJoint3D.new(), stops],
		"Motor": [HingeJoint3D.new(), motor],
		"Slider": [SliderJoint3D.new(), upright.merged({"linear_limit/lower_distance" = -0.5})],
		"LoneSlider": [SliderJoint3D.new(), upright.merged({"linear_limit/lower_distance" = -0.5})],
		"Cone": [ConeTwistJoint3D.new(), {swing_span = 0.5}],
		"Pin": [PinJoint3D.new(), {}],
		"Weld": [Generic6DOFJoint3D.new(), {}],
		"Flap": [Generic6DOFJoint3D.new(), {"angular_limit_z/lower_angle" = -0.3, "angular_limit_z/upper_angle" = 0.8}],
		"Drawer": [Generic6DOFJoint3D.new(), {
			"linear_limit_y/lower_distance" = -0.5, "linear_limit_y/upper_distance" = 1}],
	}
	for name in joints:
		var place := _slot()
		var ends := {node_a = "../%s" % name}
		if not name.begins_with("Lone"):
			solid(top, StaticBody3D.new(), name + "Post", box(0.1, 0.1, 0.1), {position = place + Vector3.BACK})
			ends = {node_a = "../%sPost" % name, node_b = "../%s" % name}
		solid(top, RigidBody3D.new(), name, box(), {position = place + Vector3.RIGHT, linear_damp = 4})
		add(top, joints[name][0], name + "Joint", ends.merged(joints[name][1]).merged({position = place}))


func _planets() -> void:
	var picture := Image.create(8, 4, false, Image.FORMAT_L8)
	picture.fill(Color.WHITE)
	picture.save_png("res://white.png")
	add(top, Planet.new(), "Home", {radius = 50, terrain_height = 6, terrain_seed = 3, color = Color("40a060")})
	add(top, Planet.new(), "Moon", {
		position = Vector3(200, 0, 0), radius = 20, gravity = 5, terrain_height = 3,
		terrain_height_map = "res://white.png"})
	add(top, Spawn.new(), "Start", {position = Vector3(0, 0, 50), rotation_degrees = Vector3(90, 0, 0),
			"metadata/orrery_on_ground" = true})
	add(top, Spawn.new(), "Pole", {position = Vector3(200, 23, 0)})
	solid(top, StaticBody3D.new(), "Post", box(1, 4, 1), {
		position = Vector3(221, 0, 0), rotation_degrees = Vector3(0, 0, -90), "metadata/orrery_on_ground" = true})


## All that cannot be carried over, beside a floor that can.
func _misfits() -> void:
	var shapes := _every_shape()
	var flat := [Vector3(-9, 0, -9), Vector3(9, 0, -9), Vector3(0, 0, 9)]
	solid(top, StaticBody3D.new(), "Floor", made(ConvexPolygonShape3D.new(), {points = flat}))
	var inner := add(top, Node3D.new(), "Inner", {position = Vector3(30, 5, 0)})
	solid(inner, RigidBody3D.new(), "Bowl", shapes.Concave, {gravity_scale = 0.5, axis_lock_angular_y = true})
	solid(inner, RigidBody3D.new(), "Drum", shapes.Cylinder, {collision_layer = 2, collision_mask = 3})
	solid(inner, RigidBody3D.new(), "Egg", shapes.Sphere, {"metadata/when" = Transform3D()}, {scale = Vector3(1, 2, 1)})
	solid(inner, RigidBody3D.new(), "Gem", SphereMesh.new().create_convex_shape(false))
	solid(inner.get_node("Gem"), Area3D.new(), "Aura", box(), {wind_force_magnitude = 3})
	solid(inner, StaticBody3D.new(), "Belt", box(), {constant_linear_velocity = Vector3.ONE})
	solid(inner, StaticBody3D.new(), "Ray", SeparationRayShape3D.new())
	solid(inner, StaticBody3D.new(), "Off", box(), {}, {disabled = true})
	solid(inner, StaticBody3D.new(), "Blank", null)
	solid(inner, StaticBody3D.new(), "Empty", ConvexPolygonShape3D.new())
	solid(inner, StaticBody3D.new(), "Fence", made(WorldBoundaryShape3D.new(), {plane = Plane(1, 0, 0, 0)}))
	solid(inner, CharacterBody3D.new(), "Enemy", box())
	add(top, CharacterBody3D.new(), "Player", {position = Vector3(0, 0.1, 0), collision_layer = 4})
	solid(inner, StaticBody3D.new(), "Skipped", SeparationRayShape3D.new(), {"metadata/orrery_skip" = true})
	add(inner, CollisionShape3D.new(), "Stray", {shape = box()})
	add(inner, MeshInstance3D.new(), "Statue", {mesh = BoxMesh.new()})
	add(inner, CSGSphere3D.new(), "Cloud")
	add(inner, SoftBody3D.new(), "Flag")
	add(inner, PinJoint3D.new(), "Loose", {node_a = "../Belt", node_b = "../Enemy"})
	add(inner, Generic6DOFJoint3D.new(), "Floppy", {
		node_a = "../Egg", "linear_limit_x/enabled" = false, "linear_limit_y/enabled" = false})
	var code := GDScript.new()
	code.source_code = "extends Node3D\nfunc _ready() -> void:\n\tposition.y = 99\n"
	code.reload()
	solid(inner, AnimatableBody3D.new(), "Door", box(), {script = code})
	var swing := Animation.new()
	swing.track_set_path(swing.add_track(Animation.TYPE_ROTATION_3D), "Door")
	var library := AnimationLibrary.new()
	library.add_animation("open", swing)
	(add(inner, AnimationPlayer.new(), "Opener") as AnimationPlayer).add_animation_library("", library)


## What an artist draws, with no collision.
func _art() -> void:
	var paint := made(StandardMaterial3D.new(), {
		shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED, uv1_scale = Vector3(2, 2, 2),
		albedo_texture = ImageTexture.create_from_image(Image.create(2, 2, false, Image.FORMAT_RGB8))}) as Material
	var meshes: Dictionary[String, Mesh] = {
		"Wedge": made(PrismMesh.new(), {size = Vector3(3, 2, 2), left_to_right = 0.1, material = paint}),
		"Ring": made(TorusMesh.new(), {inner_radius = 1, outer_radius = 2, rings = 8, ring_segments = 5}),
	}
	top.position = Vector3(1, 2, 3)
	for name in meshes:
		for basis: Basis in [Basis(), turn * 1.5, turn * Basis.from_scale(Vector3(-1, 1, 1))]:
			var group := add(top, Node3D.new(), "Group%d" % _slots, {position = _slot(), basis = basis})
			add(group, MeshInstance3D.new(), name, {mesh = meshes[name], scale = Vector3(1, 0.5, 1.2)})
	add(top, MeshInstance3D.new(), "Bridge-col", {mesh = meshes.Wedge, position = _slot()})
	add(top, MeshInstance3D.new(), "Bridge-col2", {mesh = meshes.Wedge, position = _slot()})
	add(top, MeshInstance3D.new(), "Hidden-colonly", {mesh = meshes.Ring, position = _slot(), visible = false})
	var wall := add(top, CSGBox3D.new(), "Wall", {position = _slot(), size = Vector3(5, 4, 1)})
	add(wall, CSGBox3D.new(), "Door", {size = Vector3(2, 3, 2), operation = CSGShape3D.OPERATION_SUBTRACTION})
	add(top, instance("tower", made(MeshInstance3D.new(), {mesh = meshes.Wedge})), "Tower", {position = _slot()})
	add(top, OmniLight3D.new(), "Lamp")
	add(top, Camera3D.new(), "Camera")
