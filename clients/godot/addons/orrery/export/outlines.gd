@tool
## Points and triangles for the shapes that Orrery has no key for.

## How far a cylinder's sides may stray from it, in metres.
const TOLERANCE := 0.01
const MAX_SIDES := 128
## A hull that is thinner gets this thickness.
const THINNEST := 0.002


static func box(size: Vector3) -> PackedVector3Array:
	var points := PackedVector3Array()
	for i in 8:
		points.append(AABB(-size / 2, size).get_endpoint(i))
	return points


## [param reach] is its radius once it has been scaled.
static func cylinder(radius: float, height: float, reach: float) -> PackedVector3Array:
	var sides := clampi(4 * ceili(PI * sqrt(reach / (2 * TOLERANCE)) / 4), 32, MAX_SIDES)
	return _ring(radius, height / 2, sides) + _ring(radius, -height / 2, sides)


## 242 points, which a hull can hold.
static func capsule(radius: float, height: float) -> PackedVector3Array:
	var points := PackedVector3Array([Vector3(0, height / 2, 0), Vector3(0, -height / 2, 0)])
	for i in 6:
		var y := height / 2 - radius + radius * sin(PI / 12 * i)
		points += _ring(radius * cos(PI / 12 * i), y, 20) + _ring(radius * cos(PI / 12 * i), -y, 20)
	return points


## The convex pieces of a CollisionPolygon3D.
static func prisms(polygon: PackedVector2Array, depth: float) -> Array[PackedVector3Array]:
	var pieces: Array[PackedVector3Array] = []
	for piece in Geometry2D.decompose_polygon_in_convex(polygon) if polygon.size() > 2 else []:
		var points := PackedVector3Array()
		for corner: Vector2 in piece:
			points.append_array([Vector3(corner.x, corner.y, depth / 2), Vector3(corner.x, corner.y, -depth / 2)])
		pieces.append(points)
	return pieces


## Clockwise from above, as Godot's faces are. A sample that is not a number makes a hole.
static func height_map(shape: HeightMapShape3D) -> PackedVector3Array:
	var corners := PackedVector3Array()
	var heights := shape.map_data
	var width := shape.map_width
	var start := Vector3(1 - width, 0, 1 - shape.map_depth) / 2
	for z in shape.map_depth - 1:
		for x in width - 1:
			var at := z * width + x
			var right := start + Vector3(x + 1, heights[at + 1], z)
			var back := start + Vector3(x, heights[at + width], z + 1)
			if is_finite(heights[at] + right.y + back.y):
				corners.append_array([start + Vector3(x, heights[at], z), right, back])
			if is_finite(heights[at + width + 1] + right.y + back.y):
				corners.append_array([right, start + Vector3(x + 1, heights[at + width + 1], z + 1), back])
	return corners


## The same points, or twice as many if they lie in a plane. None if they lie in a line.
static func thickened(points: PackedVector3Array) -> PackedVector3Array:
	var along := _farthest(points, Vector3.ZERO, Vector3.ZERO).normalized()
	var across := _farthest(points, along, Vector3.ZERO)
	if across.length() < THINNEST:
		return PackedVector3Array()
	# Orrery's hulls also need a thickness of a 30,000th of their length.
	var least := maxf(THINNEST, _farthest(points, Vector3.ZERO, Vector3.ZERO).length() / 5000)
	if _farthest(points, along, across.normalized()).length() >= least:
		return points
	var shift := Transform3D(Basis(), along.cross(across).normalized() * least / 2)
	return shift * points + shift.inverse() * points


static func bounds(points: PackedVector3Array) -> AABB:
	var found := AABB(points[0], Vector3.ZERO)
	for point in points:
		found = found.expand(point)
	return found


static func _ring(radius: float, y: float, count: int) -> PackedVector3Array:
	var points := PackedVector3Array()
	for i in count:
		points.append(Vector3(radius * sin(TAU * i / count), y, radius * cos(TAU * i / count)))
	return points


## The longest way from the first point to another, leaving out the parts along two unit or zero vectors.
static func _farthest(points: PackedVector3Array, first: Vector3, second: Vector3) -> Vector3:
	var longest := Vector3.ZERO
	for point in points:
		var way := point - points[0]
		way -= first * way.dot(first) + second * way.dot(second)
		longest = way if way.length_squared() > longest.length_squared() else longest
	return longest
