@tool
## A car's tuning from a VehicleBody3D. Godot's engine is a script's, so Orrery's is scaled to the mass.

const Job := preload("job.gd")
const Poses := preload("poses.gd")
## The defaults of a scenario of version 1 that have to grow with the mass.
const BY_MASS: Dictionary[String, Variant] = {
	"mass": 1200.0, "wheel_mass": 25.0, "stiffness": 50000.0, "damping": 4500.0, "anti_roll": Vector2(15000, 10000),
	"drive_torque": 4000.0, "brake_torque": 10000.0, "handbrake_torque": 8000.0, "drag": 0.4
}


## [param bounds] are its shapes', in the scene's axes.
static func describe(job: Job, car: RigidBody3D, bounds: Array[AABB]) -> Dictionary:
	var tuning := {}
	for key in BY_MASS:
		tuning[key] = BY_MASS[key] * maxf(car.mass, 1) / BY_MASS.mass
	var reach := Vector3.ZERO
	for box in bounds:
		var own := Poses.of(car).inverse() * box
		reach = reach.max(own.position.abs()).max(own.end.abs())
	if reach:
		tuning.size = (2 * reach).clampf(0.05, 50)
	job.note(car, "has Orrery's engine, springs and tyres, scaled to its mass")
	return {tuning = tuning.merged(_wheels(job, car))}


static func _wheels(job: Job, car: Node3D) -> Dictionary:
	var wheels := Poses.wheels_of(car)
	var pose := Poses.of(car)
	var mean := Vector3.ZERO
	var tuning := {wheel_radius = 0.0, travel = 0.0}
	var driven: Dictionary[String, bool] = {}
	for wheel in wheels:
		var hub := wheel.global_position * pose
		mean += Vector3(absf(hub.x), hub.y, absf(hub.z)) / wheels.size()
		tuning.wheel_radius += wheel.wheel_radius / wheels.size()
		tuning.travel += maxf(wheel.wheel_rest_length, 0.05) / wheels.size()
		if wheel.use_as_traction:
			driven["front" if hub.z < 0 else "rear"] = true
	if wheels.size() != 4 or minf(mean.x, mean.z) < 0.025:
		job.note(car, "has Orrery's wheels, since its own are not four, one at each corner")
		return {}
	for wheel in wheels:
		var hub := wheel.global_position * pose
		var stray := Vector3(absf(hub.x), hub.y, absf(hub.z)).distance_to(mean)
		if stray > 0.01 or absf(wheel.wheel_radius - tuning.wheel_radius) > 0.005:
			job.note(wheel, "takes the mean place and radius of the four wheels")
	return tuning.merged({
		track = 2 * mean.x, wheelbase = 2 * mean.z, anchor_height = mean.y, center_of_mass = Vector3(0, mean.y, 0),
		driven_wheels = driven.keys()[0] if driven.size() == 1 else "all"
	})
