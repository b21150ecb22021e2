@tool
## A platform's waypoints, from the path that it follows or the animation that moves it.

const Job := preload("job.gd")
const MAX_WAYPOINTS := 1024
const LOOP_MODES: Array[String] = ["once", "loop", "back_and_forth"]
const POSE_PROPERTIES: Array[String] = [
	"position", "global_position", "rotation", "rotation_degrees", "quaternion", "basis", "transform", "scale"
]


## By node, the keys that move it. Notes each track that moves something solid and is not carried over.
static func find(job: Job, nodes: Array[Node], kinds: Dictionary[Node, String]) -> Dictionary[Node, Dictionary]:
	var routes: Dictionary[Node, Dictionary] = {}
	for node in nodes:
		if node is PathFollow3D and node.get_parent() is Path3D:
			for rider in _solids_under(node, kinds):
				_follow(job, node as PathFollow3D, rider, kinds[rider], routes)
		elif node is AnimationPlayer:
			_read_player(job, node as AnimationPlayer, kinds, routes)
		elif node is RemoteTransform3D and not (node as RemoteTransform3D).remote_path.is_empty():
			for moved in _solids_under(node.get_node_or_null((node as RemoteTransform3D).remote_path), kinds):
				job.note(moved, "is not moved by %s" % job.root.get_path_to(node))
	return routes


static func _solids_under(node: Node, kinds: Dictionary[Node, String]) -> Array[Node3D]:
	var solids: Array[Node3D] = []
	for one: Node in [node] + node.find_children("*", "", true, false) if node else []:
		if one in kinds:
			solids.append(one)
	return solids


static func _follow(job: Job, follower: PathFollow3D, rider: Node3D, kind: String, routes: Dictionary) -> void:
	var path := follower.get_parent() as Path3D
	var points := path.curve.tessellate() if path.curve else PackedVector3Array()
	if kind != "platform" or points.size() < 2 or points.size() > MAX_WAYPOINTS:
		job.note(rider, "does not follow its path: that takes an AnimatableBody3D, and 2 to 1,024 points")
		return
	var offset := rider.global_position - follower.global_position
	var waypoints: Array[Dictionary] = []
	for point in points:
		waypoints.append({position = path.global_transform * point + offset})
	var is_closed := points[0].is_equal_approx(points[-1])
	routes[rider] = {waypoints = waypoints, path = "loop" if is_closed else "back_and_forth"}
	if "speed" not in Job.keys_of(rider):
		job.note(rider, "follows its path at 2 m/s without turning; the metadata orrery_speed sets that")


static func _read_player(job: Job, player: AnimationPlayer, kinds: Dictionary, routes: Dictionary) -> void:
	var base := player.get_node_or_null(player.root_node)
	for name in player.get_animation_list() if base else PackedStringArray():
		var animation := player.get_animation(name)
		for track in animation.get_track_count() if name != "RESET" else 0:
			var path := animation.track_get_path(track)
			var target := base.get_node_or_null(NodePath(path.get_concatenated_names())) as Node3D
			var property := path.get_subname(0) if path.get_subname_count() else &""
			var type := animation.track_get_type(track)
			var is_pose := type in [Animation.TYPE_POSITION_3D, Animation.TYPE_ROTATION_3D, Animation.TYPE_SCALE_3D]
			# A property of a 3D track names a bone.
			var moves := property.is_empty() if is_pose else property in POSE_PROPERTIES
			if not moves or not animation.track_is_enabled(track):
				continue
			var is_position := type == Animation.TYPE_POSITION_3D or (
					type == Animation.TYPE_VALUE and path.get_concatenated_subnames() == "position")
			for moved in _solids_under(target, kinds):
				var route := {}
				if is_position and name == player.autoplay and kinds[moved] == "platform" and moved not in routes:
					route = _route(job, animation, track, player.speed_scale, target, moved)
				if route:
					routes[moved] = route
				else:
					job.note(moved, "is not moved by the track %s of the animation \"%s\"" % [path, name])


static func _route(
	job: Job, animation: Animation, track: int, rate: float, target: Node3D, moved: Node3D
) -> Dictionary:
	var count := animation.track_get_key_count(track)
	if count < 2 or count > MAX_WAYPOINTS or rate <= 0:
		return {}
	var to_scene := target.global_transform * target.transform.affine_inverse()
	var waypoints: Array[Dictionary] = []
	var speeds: Array[float] = []
	var last_time := 0.0
	for key in count:
		var place: Vector3 = to_scene * animation.track_get_key_value(track, key)
		place += moved.global_position - target.global_position
		var seconds := (animation.track_get_key_time(track, key) - last_time) / rate
		last_time = animation.track_get_key_time(track, key)
		if key > 0 and place.is_equal_approx(waypoints[-1].position):
			waypoints[-1].wait += seconds
			continue
		if key > 0:
			speeds.append(place.distance_to(waypoints[-1].position) / maxf(seconds, 0.001))
		waypoints.append({position = place, wait = 0.0 if key > 0 else seconds})
	if speeds.is_empty():
		return {}
	var rest := maxf(animation.length - last_time, 0) / rate
	var way_back: float = (waypoints[0].position as Vector3).distance_to(waypoints[-1].position)
	if animation.loop_mode == Animation.LOOP_LINEAR and way_back > 0.001:
		speeds.append(way_back / maxf(rest, 0.001))
	else:
		waypoints[-1].wait += rest
	if speeds.max() > 1.01 * speeds.min():
		job.note(moved, "keeps the speed of its animation's first leg on every leg")
	return {waypoints = waypoints, speed = speeds[0], path = LOOP_MODES[animation.loop_mode]}
