@tool
extends RefCounted
## Gathers one node's collision shapes in its entity's axes, and packs them as a scenario's shapes.

const Job := preload("job.gd")
const Outlines := preload("outlines.gd")
const Poses := preload("poses.gd")
const MIN_SIZE := 0.001
const MAX_PARTS := 256
const MAX_HULL_POINTS := 256
const CORNERS_PER_MESH := 3 * 1_000_000
## Scales that differ by a smaller share are equal.
const EVEN := 0.0001

## Each shape's, in the scene's axes.
var bounds: Array[AABB] = []
## The heights of its level WorldBoundaryShape3Ds.
var boundaries: Array[float] = []

var _job: Job
var _kind: String
var _pose: Transform3D
var _parts: Array[Dictionary] = []
var _corners := PackedVector3Array()


func _init(job: Job, kind: String, pose: Transform3D) -> void:
	_job = job
	_kind = kind
	_pose = pose


## [param place] is in the scene's axes, and notes go to [param node].
func add(node: Node, shape: Shape3D, place: Transform3D) -> void:
	var own := _pose.affine_inverse() * place
	var scale := own.basis.get_scale().abs()
	if not own.is_finite() or absf(own.basis.determinant()) < 1e-12:
		_job.note(node, "is left out: its scale is zero")
	elif shape is BoxShape3D:
		_add_box(node, (shape as BoxShape3D).size, own)
	elif shape is SphereShape3D:
		_add_capsule(node, (shape as SphereShape3D).radius, 2 * (shape as SphereShape3D).radius, own)
	elif shape is CapsuleShape3D:
		_add_capsule(node, (shape as CapsuleShape3D).radius, (shape as CapsuleShape3D).height, own)
	elif shape is CylinderShape3D:
		var drum := shape as CylinderShape3D
		_add_hull(node, own * Outlines.cylinder(drum.radius, drum.height, drum.radius * maxf(scale.x, scale.z)))
		if _kind == "body":
			_job.note(node, "is a many-sided prism, since Orrery has no cylinder")
	elif shape is ConvexPolygonShape3D:
		_add_hull(node, own * (shape as ConvexPolygonShape3D).points)
	elif shape is ConcavePolygonShape3D:
		_add_faces(node, (shape as ConcavePolygonShape3D).get_faces(), own)
	elif shape is HeightMapShape3D:
		_add_faces(node, Outlines.height_map(shape as HeightMapShape3D), own)
	elif shape is WorldBoundaryShape3D:
		_add_boundary(node, place * (shape as WorldBoundaryShape3D).plane)
	else:
		_job.note(node, "is left out: " + ("Orrery has no " + shape.get_class() if shape else "it has no shape"))


func add_polygon(node: CollisionPolygon3D) -> void:
	var prisms := Outlines.prisms(node.polygon, node.depth)
	if prisms.is_empty():
		_job.note(node, "is left out: its polygon is empty or crosses itself")
	for points in prisms:
		_add_hull(node, _pose.affine_inverse() * node.global_transform * points)


## One for each entity that it takes. Only statics and platforms may take more than one.
func shapes(node: Node) -> Array[Dictionary]:
	if _parts.size() > MAX_PARTS and not _may_be_concave():
		_job.note(node, "keeps only the first %d of its %d shapes" % [MAX_PARTS, _parts.size()])
		_parts.resize(MAX_PARTS)
	var packed: Array[Dictionary] = []
	for first in range(0, _parts.size(), MAX_PARTS):
		var parts: Array[Dictionary] = _parts.slice(first, first + MAX_PARTS)
		var is_plain: bool = parts.size() == 1 and parts[0].size() == 1 and _kind != "car"
		packed.append(parts[0].shape if is_plain else {compound = parts})
	for first in range(0, _corners.size(), CORNERS_PER_MESH):
		packed.append({mesh = _job.mesh_for(_corners.slice(first, first + CORNERS_PER_MESH))})
	return packed


func _may_be_concave() -> bool:
	return _kind in ["static", "platform"]


static func _is_unsheared(basis: Basis) -> bool:
	var x := basis.x.normalized()
	var y := basis.y.normalized()
	var z := basis.z.normalized()
	return absf(x.dot(y)) + absf(y.dot(z)) + absf(z.dot(x)) < EVEN


func _add_part(shape: Dictionary, size: Vector3, own: Transform3D) -> void:
	var place := Poses.rigid(own)
	var part := {shape = shape}
	if not place.origin.is_zero_approx():
		part.position = place.origin
	if not place.basis.is_equal_approx(Basis()):
		part.rotation = place.basis.get_rotation_quaternion()
	_parts.append(part)
	bounds.append(_pose * place * AABB(-size / 2, size))


func _add_box(node: Node, size: Vector3, own: Transform3D) -> void:
	if _is_unsheared(own.basis):
		size = (size * own.basis.get_scale().abs()).snappedf(0.00001).maxf(MIN_SIZE)
		_add_part({box = size}, size, own)
	else:
		_add_hull(node, own * Outlines.box(size))


func _add_capsule(node: Node, radius: float, height: float, own: Transform3D) -> void:
	var scale := own.basis.get_scale().abs()
	if not _is_unsheared(own.basis) or (scale / scale.x).distance_to(Vector3.ONE) > EVEN:
		_job.note(node, "is a hull, since it is round and unevenly scaled")
		_add_hull(node, own * Outlines.capsule(radius, height))
		return
	var size := Vector2(maxf(radius * scale.x, MIN_SIZE), height * scale.x)
	# Any shorter, and rounding could make it less than twice its radius.
	var shape := {capsule = size} if size.y > 2 * size.x * (1 + EVEN) else {sphere = size.x}
	_add_part(shape, Vector3(2 * size.x, size.y, 2 * size.x), own)


func _add_hull(node: Node, points: PackedVector3Array) -> void:
	var distinct: Dictionary[Vector3, bool] = {}
	for point in points:
		distinct[point] = true
	points = Outlines.thickened(distinct.keys())
	if points.is_empty():
		_job.note(node, "is left out: its points enclose nothing")
		return
	bounds.append(Outlines.bounds(_pose * points))
	if points.size() <= MAX_HULL_POINTS:
		_parts.append({shape = {hull = points}})
		return
	_job.note(node, "keeps only the outermost of its %d points" % points.size())
	# The server thins out the hull of a mesh, whose triangles then only have to name every point.
	points.append_array(points.slice(0, posmod(-points.size(), 3)))
	_parts.append({shape = {hull = _job.mesh_for(points)}})


func _add_faces(node: Node, faces: PackedVector3Array, own: Transform3D) -> void:
	faces = own * faces
	if faces.is_empty():
		_job.note(node, "is left out: it has no faces")
	elif _may_be_concave():
		# Godot's front faces are clockwise, unless they have been mirrored.
		if own.basis.determinant() > 0:
			faces.reverse()
		_corners += faces
		bounds.append(Outlines.bounds(_pose * faces))
	else:
		_job.note(node, "is its convex hull, since only statics and platforms may be concave")
		_add_hull(node, faces)


func _add_boundary(node: Node, plane: Plane) -> void:
	if _kind == "static" and _job.planets.is_empty() and plane.normalized().normal.is_equal_approx(Vector3.UP):
		boundaries.append(plane.normalized().d)
	else:
		_job.note(node, "is left out: a boundary can only be the level floor of a scene with no planet")
