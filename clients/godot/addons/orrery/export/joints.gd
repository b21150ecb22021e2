@tool
## Joints. Orrery's turn about and slide along their own Y, where Godot's each have an axis of their own.

const Job := preload("job.gd")
const AXES: Array[String] = ["x", "y", "z"]


## Empty if it cannot be carried over.
static func describe(job: Job, joint: Joint3D) -> Dictionary:
	var ends: Array[Dictionary] = []
	for path: NodePath in [joint.node_b, joint.node_a]:
		if not path.is_empty():
			ends.append(job.entity_of.get(joint.get_node_or_null(path), {}))
	if {} in ends or not ends.any(func(end: Dictionary) -> bool: return end.kind in ["body", "car"]):
		job.note(joint, "is left out: its ends must be exported bodies, one of which moves freely")
		return {}
	job.note_changed(joint, ["exclude_nodes_from_collision"])
	# Godot measures B from A. Jolt takes a lone body for B unless told otherwise, and Godot Physics for A.
	var is_jolt: bool = ProjectSettings.get_setting("physics/3d/physics_engine") == "Jolt Physics"
	var is_b: bool = ends.size() == 2 or (is_jolt and not ProjectSettings.get_setting(
			"physics/jolt_physics_3d/joints/world_node"))
	var keys := _keys(job, joint)
	if keys.is_empty():
		job.note(joint, "is left out: Orrery has no joint that is free on just those axes")
		return {}
	var axis := (joint.global_basis * (keys.axis as Vector3)).normalized() * (1 if is_b else -1)
	keys.erase("axis")
	var between := ends.map(func(end: Dictionary) -> String: return end.name)
	return keys.merged({between = between, position = joint.global_position, rotation = Quaternion(Vector3.UP, axis)})


## With the axis that becomes its Y. Godot's angles run clockwise, so a hinge's is reversed.
static func _keys(job: Job, joint: Joint3D) -> Dictionary:
	if joint is HingeJoint3D:
		var hinge := {type = "hinge", axis = Vector3.FORWARD}.merged(_twist(job, joint, "angular_limit/enable",
				"angular_limit/lower", "angular_limit/upper"))
		if joint.get("motor/enable"):
			hinge.motor_speed = joint.get("motor/target_velocity")
			hinge.motor_strength = joint.get("motor/max_impulse") * Engine.physics_ticks_per_second
		return hinge
	if joint is SliderJoint3D:
		job.note_changed(joint, ["angular_limit/lower_angle", "angular_limit/upper_angle"])
		return {type = "slider", axis = Vector3.RIGHT}.merged(_travel(job, joint, "", "linear_limit/"))
	if joint is ConeTwistJoint3D:
		var cone := joint as ConeTwistJoint3D
		var twist := clampf(rad_to_deg(cone.twist_span), 0, 180)
		var swing := clampf(rad_to_deg(cone.swing_span), 0, 180)
		var limits := {max_swing_deg = swing, min_twist_deg = -twist, max_twist_deg = twist}
		return {type = "ball", axis = Vector3.RIGHT}.merged(limits)
	return _six_axes(job, joint) if joint is Generic6DOFJoint3D else {type = "ball", axis = Vector3.UP}


static func _six_axes(job: Job, joint: Joint3D) -> Dictionary:
	var sliding := _free_axes(joint, "linear", "distance")
	var turning := _free_axes(joint, "angular", "angle")
	for axis in AXES:
		for part: String in ["linear_spring", "angular_spring", "linear_motor", "angular_motor"]:
			if joint.get("%s_%s/enabled" % [part, axis]):
				job.note(joint, "%s_%s is not carried over" % [part, axis])
	if sliding.size() == 1 and turning.is_empty():
		var group := "linear_limit_%s/" % AXES[sliding[0]]
		return {type = "slider", axis = Basis()[sliding[0]]}.merged(_travel(job, joint, group + "enabled", group))
	if sliding:
		return {}
	if turning.size() == 1:
		var group := "angular_limit_%s/" % AXES[turning[0]]
		return {type = "hinge", axis = -Basis()[turning[0]]}.merged(_twist(job, joint, group + "enabled",
				group + "lower_angle", group + "upper_angle"))
	if turning and AXES.any(func(axis: String) -> bool: return joint.get("angular_limit_%s/enabled" % axis)):
		job.note(joint, "is a ball joint with no limits")
	return {type = "ball" if turning else "fixed", axis = Vector3.UP}


static func _free_axes(joint: Joint3D, way: String, unit: String) -> Array[int]:
	var found: Array[int] = []
	for axis in 3:
		var group := "%s_limit_%s/" % [way, AXES[axis]]
		if not joint.get(group + "enabled") or joint.get(group + "lower_" + unit) != joint.get(group + "upper_" + unit):
			found.append(axis)
	return found


static func _twist(job: Job, joint: Joint3D, flag: String, lower: String, upper: String) -> Dictionary:
	var limits := _limits(job, joint, flag, lower, upper) * rad_to_deg(1)
	return {min_twist_deg = maxf(limits.x, -180), max_twist_deg = minf(limits.y, 180)} if limits.is_finite() else {}


static func _travel(job: Job, joint: Joint3D, flag: String, group: String) -> Dictionary:
	var limits := _limits(job, joint, flag, group + "lower_distance", group + "upper_distance")
	return {min_travel = limits.x, max_travel = limits.y} if limits.is_finite() else {}


## Infinite if there are none, which limits in the wrong order also mean.
static func _limits(job: Job, joint: Joint3D, flag: String, lower: String, upper: String) -> Vector2:
	var limits := Vector2(joint.get(lower), joint.get(upper))
	if (flag and not joint.get(flag)) or limits.x > limits.y:
		return Vector2.INF
	if limits.x > 0 or limits.y < 0:
		job.note(joint, "its limits are widened to hold the pose that it starts in")
	return Vector2(minf(limits.x, 0), maxf(limits.y, 0))
