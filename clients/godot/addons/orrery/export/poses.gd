@tool
## Where a node's entity is. An entity is only moved and turned, so scales and mirrors go into its shape.


## Keeps up and forward, even of a mirror image.
static func rigid(transform: Transform3D) -> Transform3D:
	var up := transform.basis.y.normalized()
	var right := up.cross(transform.basis.z).normalized()
	return Transform3D(Basis(right, up, right.cross(up)) if right else Basis(), transform.origin)


static func of(node: Node3D) -> Transform3D:
	var area := node as Area3D
	if area and area.gravity_space_override and area.gravity_point:
		return rigid(area.global_transform.translated_local(area.gravity_point_center))
	return _of_car(node) if node is VehicleBody3D else rigid(node.global_transform)


static func wheels_of(car: Node) -> Array[VehicleWheel3D]:
	var wheels: Array[VehicleWheel3D] = []
	wheels.assign(car.find_children("*", "VehicleWheel3D", false, false))
	return wheels


## Orrery's cars face -Z from the middle of their wheels. Godot's face +Z, unless they steer at the other end.
static func _of_car(car: Node3D) -> Transform3D:
	var pose := rigid(car.global_transform)
	var wheels := wheels_of(car)
	var middle := Vector3.ZERO
	for wheel in wheels:
		middle += (wheel.global_position * pose) * Vector3(1, 0, 1) / wheels.size()
	var steering := 0.0
	for wheel in wheels:
		steering += (wheel.global_position * pose - middle).z if wheel.use_as_steering else 0.0
	return pose * Transform3D(Basis() if steering < -0.01 else Basis.from_scale(Vector3(-1, 1, -1)), middle)
