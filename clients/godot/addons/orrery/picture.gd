class_name OrreryPicture
extends RefCounted
## Where everything is in this frame, interpolated or predicted, and the floating origin.

## The world's point that is at Godot's zero. A [Vector3] is too coarse for it, and for any place in the world
## of a large planet.
var origin := PackedFloat64Array([0, 0, 0])
## How far everything moved in this frame because the origin did; nearly always zero.
var shift := Vector3.ZERO
## Whether there is a player to look through, and so an [member eye].
var has_eye := false
## The pose of that player's camera.
var eye := Transform3D.IDENTITY
## That player's up.
var up := Vector3.UP
## The numbers of each entity in view but statics, by id. See [method column].
var rows: Dictionary[int, PackedFloat64Array] = {}

var _core: OrreryCore
var _columns: Dictionary[String, int] = {}


func _init(core: OrreryCore) -> void:
	_core = core


## Where in a row a snapshot's field begins, such as [code]"velocity"[/code] or [code]"wheels.2.load"[/code]; or -1.
func column(name: String) -> int:
	if name not in _columns:
		_columns[name] = _core.column(name)
	return _columns[name]


## A place in the server's world, such as an event's [code]position[/code], as one in Godot's.
func to_scene(point: PackedFloat64Array, at := 0) -> Vector3:
	return Vector3(point[at] - origin[0], point[at + 1] - origin[1], point[at + 2] - origin[2])


## The reverse of [method to_scene].
func to_world(point: Vector3) -> PackedFloat64Array:
	return PackedFloat64Array([origin[0] + point.x, origin[1] + point.y, origin[2] + point.z])


## The three numbers from [param at] on.
static func vector(numbers: PackedFloat64Array, at := 0) -> Vector3:
	return Vector3(numbers[at], numbers[at + 1], numbers[at + 2])


## The quaternion from [param at] on.
static func turn(numbers: PackedFloat64Array, at := 0) -> Basis:
	return Basis(Quaternion(numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]).normalized())


## Makes the picture for a time. The connection calls it.
func draw(now: float, floats_origin: bool) -> void:
	var numbers := _core.draw(now)
	var width := _core.columns()
	var id := column("id")
	rows.clear()
	for start in range(0, numbers.size(), width):
		rows[int(numbers[start + id])] = numbers.slice(start, start + width)
	var view := _core.eye()
	has_eye = not view.is_empty()
	shift = Vector3.ZERO
	if not has_eye:
		return
	if floats_origin:
		var before := origin
		origin = _core.follow_origin(origin, view[0], view[1], view[2])
		shift = to_scene(before)
	up = vector(view, 6)
	eye = Transform3D(Basis.looking_at(vector(view, 3), up), to_scene(view))
