@tool
## What a level stands on, and where its players start.

const Job := preload("job.gd")
const Poses := preload("poses.gd")
## A kilometre from the origin, gravity on such a planet leans by 0.006°, and its ground has fallen by 5 cm.
const FLAT_RADIUS := 10_000_000.0
## Keeps the ground from showing through a floor that has no thickness.
const CLEARANCE := 0.1
## The defaults of a scenario of version 1.
const GRAVITY := 24.0
const JUMP_SPEEDS := Vector2(9.8, 7.5)
const PLAYER_HEIGHT := 1.0


## The top-level keys for a scene with no planet: one so large that it is flat, with the project's gravity.
static func flat_world(job: Job) -> Dictionary:
	var gravity: float = ProjectSettings.get_setting("physics/3d/default_gravity")
	var way: Vector3 = ProjectSettings.get_setting("physics/3d/default_gravity_vector")
	if not way.is_equal_approx(Vector3.DOWN):
		job.note(job.root, "the project's default_gravity_vector is not carried over")
	var top := minf(job.lowest_mover, 0) if job.static_bounds.is_empty() else job.lowest_mover
	for box in job.static_bounds:
		top = minf(top, box.position.y - CLEARANCE)
	top = snappedf(job.boundary.get("height", top), 0.0001)
	var planet := {name = "ground", center = [0, top - FLAT_RADIUS, 0], radius = FLAT_RADIUS, gravity = gravity}
	planet.merge({friction = job.boundary.get("friction", 1), restitution = job.boundary.get("restitution", 0)})
	# Players jump as high as under Orrery's own gravity.
	return {planets = [planet], player = {jump_speeds = JUMP_SPEEDS * sqrt(gravity / GRAVITY)} if gravity > 0 else {}}


## A position and rotation, or with the metadata orrery_on_ground, the point of the nearest planet under it.
static func place(job: Job, node: Node, pose: Transform3D) -> Dictionary:
	if not Job.keys_of(node).get("on_ground"):
		return {position = pose.origin, rotation = pose.basis.get_rotation_quaternion()}
	if job.planets.is_empty():
		job.note(node, "orrery_on_ground needs an OrreryScenarioPlanet")
		return {position = pose.origin, rotation = pose.basis.get_rotation_quaternion()}
	var altitudes := job.planets.map(func(planet: Dictionary) -> float:
		return pose.origin.distance_to(planet.center) - planet.radius)
	var nearest := job.planets[altitudes.find(altitudes.min())]
	var up := (nearest.center as Vector3).direction_to(pose.origin)
	var longitude := atan2(up.x, up.z)
	var east := Vector3(cos(longitude), 0, -sin(longitude))
	var angles := Vector3(atan2(up.y, Vector2(up.x, up.z).length()), longitude,
			atan2(-pose.basis.z.dot(east), -pose.basis.z.dot(up.cross(east)))) * rad_to_deg(1)
	return {at = {planet = nearest.name, lat_deg = angles.x, lon_deg = angles.y, heading_deg = angles.z}}


static func spawn_at(job: Job, marker: Node3D, player: Dictionary) -> Dictionary:
	var lift := Vector3(0, player.get("height", PLAYER_HEIGHT) / 2.0 + 0.02, 0)
	return place(job, marker, Poses.rigid(marker.global_transform).translated_local(lift))


## For a flat level with no spawn: over whatever covers the origin.
static func spawn_at_origin(job: Job, scenario: Dictionary) -> Dictionary:
	var top: float = scenario.planets[0].center[1] + FLAT_RADIUS
	for box in job.static_bounds:
		if box.grow(0.5).has_point(Vector3(0, box.get_center().y, 0)):
			top = maxf(top, box.end.y)
	job.note(job.root, "has no OrrerySpawn, so players start over the origin")
	return {position = Vector3(0, top + (scenario.player as Dictionary).get("height", PLAYER_HEIGHT), 0)}


## The character that the scene is played with: one that has a camera, or is named so.
static func is_player(node: Node) -> bool:
	return node is CharacterBody3D and (
			node.name.containsn("player") or not node.find_children("*", "Camera3D", true, false).is_empty())


## Its capsule, if it has one.
static func capsule_of(character: Node) -> CollisionShape3D:
	for holder: CollisionShape3D in character.find_children("*", "CollisionShape3D", false, false):
		if holder.shape is CapsuleShape3D and not holder.disabled:
			return holder
	return null
