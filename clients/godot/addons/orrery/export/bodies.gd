@tool
## Entities from the nodes that collide: bodies, areas, CSG shapes and grid maps.

const Cars := preload("cars.gd")
const Job := preload("job.gd")
const Poses := preload("poses.gd")
const Solid := preload("solid.gd")
const ALL_LAYERS := 0xffffffff
## For a body that is on none, since in Orrery it would meet nothing.
const SPARE_LAYER := 1 << 31
const BODY_ONLY_IN_GODOT: Array[String] = [
	"gravity_scale", "center_of_mass_mode", "inertia", "can_sleep", "lock_rotation", "custom_integrator",
	"constant_force", "constant_torque", "axis_lock_linear_x", "axis_lock_linear_y", "axis_lock_linear_z",
	"axis_lock_angular_x", "axis_lock_angular_y", "axis_lock_angular_z"
]


## Empty if it makes no entity of its own.
static func kind_of(node: Node) -> String:
	var body := node as RigidBody3D
	if body and body.freeze:
		return "static" if body.freeze_mode == RigidBody3D.FREEZE_MODE_STATIC else "platform"
	if body:
		return "car" if node is VehicleBody3D else "body"
	if node is AnimatableBody3D:
		return "platform"
	if node is Area3D:
		return "zone"
	var csg := node as CSGShape3D
	var is_static := node is StaticBody3D or node is GridMap or (csg and csg.is_root_shape() and csg.use_collision)
	return "static" if is_static else ""


## Keys that its shapes give, one set for each entity that they take.
static func describe(job: Job, node: Node3D, kind: String) -> Array[Dictionary]:
	var solid := Solid.new(job, kind, Poses.of(node))
	_gather(job, node, solid)
	var keys := layers(node, kind)
	if kind == "zone":
		keys.merge(_effects(job, node as Area3D) if node is Area3D else {})
	else:
		keys.merge(_surface(job, node))
	if node is RigidBody3D and kind in ["body", "car"]:
		job.note_changed(node, BODY_ONLY_IN_GODOT)
		keys.merge(_motion(node as RigidBody3D))
		keys.merge(Cars.describe(job, node as RigidBody3D, solid.bounds) if kind == "car" else _mass(node))
	if node is StaticBody3D:
		job.note_changed(node, ["constant_linear_velocity", "constant_angular_velocity"])
	_measure(job, solid, kind, keys)
	var entities: Array[Dictionary] = []
	for shape in solid.shapes(node):
		entities.append(keys.merged({shape = shape}))
	if entities.is_empty() and (kind == "car" or "shape" in Job.keys_of(node)):
		entities.append(keys)
	if entities.is_empty() and solid.boundaries.is_empty():
		job.note(node, "is left out: it has no collision shape")
	return entities


## Godot lets a body meet whatever is in its own mask, where Orrery asks both.
static func note_one_way_layers(job: Job, characters: Array) -> void:
	var examples: Dictionary[Array, Node] = {}
	for character: Node in characters:
		examples[layers(character, "player").values() + [true]] = character
	for node in job.entity_of:
		var entity := job.entity_of[node]
		if "layer" in entity and entity.kind != "zone":
			examples.get_or_add([entity.layer, entity.mask, entity.kind in ["body", "car"]], node)
	for own in examples:
		for other: Array in examples if own[2] else {}:
			if own[1] & other[0] and not own[0] & other[1]:
				var text := "like all with its layers, passes through %s, whose mask lacks them"
				job.note(examples[own], text % job.root.get_path_to(examples[other]))


static func _gather(job: Job, node: Node3D, solid: Solid) -> void:
	if node is GridMap:
		_gather_cells(job, node as GridMap, solid)
	elif node is CSGShape3D:
		solid.add(node, (node as CSGShape3D).bake_collision_shape(), node.global_transform)
	for child in node.get_children() if node is CollisionObject3D else []:
		var holder := child as CollisionShape3D
		var polygon := child as CollisionPolygon3D
		if (holder and holder.disabled) or (polygon and polygon.disabled):
			job.note(child, "is left out: it is disabled")
		elif holder:
			solid.add(holder, holder.shape, holder.global_transform)
		elif polygon:
			solid.add_polygon(polygon)


static func _gather_cells(job: Job, grid: GridMap, solid: Solid) -> void:
	var library := grid.mesh_library
	var cells := grid.get_used_cells()
	# By blocks, so that each compound's parts lie close together.
	cells.sort_custom(func(a: Vector3i, b: Vector3i) -> bool: return [a.snappedi(8), a] < [b.snappedi(8), b])
	var shapes_of: Dictionary[int, Array] = {}
	for cell in cells if library else []:
		var item := grid.get_cell_item(cell)
		if item not in shapes_of:
			shapes_of[item] = library.get_item_shapes(item) if item in library.get_item_list() else []
			if shapes_of[item].is_empty():
				job.note(grid, "its item %d has no collision shape, so it is only drawn" % item)
		var place := Transform3D(grid.get_cell_item_basis(cell) * grid.cell_scale, grid.map_to_local(cell))
		for i in range(0, shapes_of[item].size(), 2):
			solid.add(grid, shapes_of[item][i], grid.global_transform * place * shapes_of[item][i + 1])


static func _measure(job: Job, solid: Solid, kind: String, keys: Dictionary) -> void:
	for box in solid.bounds:
		if kind == "static":
			job.static_bounds.append(box)
		elif kind != "zone":
			job.lowest_mover = minf(job.lowest_mover, box.position.y)
	for height in solid.boundaries:
		if height > job.boundary.get("height", -INF):
			job.boundary = {height = height, friction = keys.friction, restitution = keys.restitution}


## In Godot a static's mask and an area's layer decide nothing about what they meet.
static func layers(node: Node, kind: String) -> Dictionary:
	var layer: int = node.get("collision_layer")
	if kind in ["static", "platform"]:
		return {layer = layer, mask = ALL_LAYERS}
	layer = ALL_LAYERS if kind == "zone" else layer if layer else SPARE_LAYER
	return {layer = layer, mask = node.get("collision_mask")}


static func _surface(job: Job, node: Node) -> Dictionary:
	var material: PhysicsMaterial = node.get("physics_material" if node is GridMap else "physics_material_override")
	if not material:
		return {friction = 1, restitution = 0}
	job.note_changed(node, ["rough", "absorbent"], material)
	return {friction = material.friction, restitution = 0.0 if material.absorbent else minf(material.bounce, 1)}


static func _motion(body: RigidBody3D) -> Dictionary:
	var keys := {}
	if body.linear_velocity:
		keys.velocity = body.linear_velocity
	if body.angular_velocity:
		keys.angular_velocity = body.angular_velocity
	return keys


static func _mass(body: Node) -> Dictionary:
	var keys := {mass = body.get("mass")}
	for way: String in ["linear", "angular"]:
		var damping: float = body.get(way + "_damp")
		if body.get(way + "_damp_mode") == RigidBody3D.DAMP_MODE_COMBINE:
			damping += ProjectSettings.get_setting("physics/3d/default_%s_damp" % way)
		keys[way + "_damping"] = clampf(damping, 0, 100)
	return keys


static func _effects(job: Job, area: Area3D) -> Dictionary:
	job.note_changed(area, ["linear_damp_space_override", "angular_damp_space_override", "wind_force_magnitude"])
	if area.gravity_space_override == Area3D.SPACE_OVERRIDE_DISABLED:
		return {}
	var pull := area.gravity * area.gravity_direction * Poses.of(area).basis
	var adds := area.gravity_space_override == Area3D.SPACE_OVERRIDE_COMBINE
	if adds and not area.gravity_point:
		return {boost = pull}
	if adds:
		job.note(area, "its gravity replaces the planet's, and does not add to it")
	if area.gravity_point:
		job.note_changed(area, ["gravity_point_unit_distance"])
		return {gravity = "point", strength = area.gravity, priority = area.priority}
	if pull.is_zero_approx():
		return {gravity = "none", priority = area.priority}
	return {gravity = "direction", direction = pull.normalized(), strength = pull.length(), priority = area.priority}
