extends Node3D
## A car: its compound, or else an open buggy that fills its chassis; and four wheels.

const Parts := preload("parts.gd")
## Side views, as (z, y) in a chassis of 1 × 1 × 1 with its nose toward -Z.
const HOOD: Array[Vector2] = [Vector2(-0.5, -0.3), Vector2(-0.5, 0.05), Vector2(-0.12, 0.5), Vector2(-0.08, -0.3)]
const TAIL: Array[Vector2] = [Vector2(0.12, -0.3), Vector2(0.14, 0.5), Vector2(0.5, 0.3), Vector2(0.48, -0.3)]
const SILL: Array[Vector2] = [Vector2(-0.2, -0.45), Vector2(-0.16, 0.1), Vector2(0.16, 0.25), Vector2(0.2, -0.45)]
const WING: Array[Vector2] = [Vector2(0.38, 0.82), Vector2(0.5, 0.95), Vector2(0.5, 0.86)]
const FIN: Array[Vector2] = [Vector2(0.36, 0.3), Vector2(0.44, 0.85), Vector2(0.48, 0.85), Vector2(0.46, 0.3)]

var _entity: OrreryEntity
var _wheels: Array[Node3D] = []


func _init(entity: OrreryEntity) -> void:
	_entity = entity
	var color := Parts.color_of(entity.definition)
	var tuning: Dictionary = entity.definition.tuning
	if entity.definition.has("shape"):
		Parts.add(self, entity.definition.shape, color)
	else:
		_build_buggy(OrreryPicture.vector(tuning.size), color)
	var radius: float = tuning.wheel_radius
	for i in 4:
		var wheel := Parts.add(self, {wheel = radius}, Parts.DARK, Vector3.ZERO, Parts.Pattern.PLAIN)
		var width := Parts.bounds({wheel = radius}).size.x
		Parts.add(wheel, {cylinder = [0.55 * radius, 1.06 * width]}, Parts.LIGHT).rotation.z = PI / 2
		Parts.add(wheel, {box = [1.12 * width, radius, 0.2 * radius]}, color)
		_wheels.append(wheel)


func _process(_elapsed: float) -> void:
	for i in _wheels.size():
		_wheels[i].transform = _entity.wheel_transform(i)


func _build_buggy(size: Vector3, color: Color) -> void:
	var panels := [_slab(HOOD, size, 0.6), _slab(TAIL, size, 0.6), _slab(SILL, size, 0.92), _slab(WING, size, 0.9)]
	Parts.add(self, {compound = panels}, color)
	var stripes := [_slab(HOOD, size, 0.12), _slab(TAIL, size, 0.12)]
	Parts.add(self, {compound = stripes}, Parts.LIGHT, Vector3.UP * 0.012)
	var floor_pan := {shape = {box = [0.66 * size.x, 0.25 * size.y, size.z]}, position = [0, -0.375 * size.y, 0]}
	Parts.add(self, {compound = [floor_pan, _slab(FIN, size, 0.03, -0.22), _slab(FIN, size, 0.03, 0.22)]}, Parts.DARK)


static func _slab(outline: Array[Vector2], size: Vector3, width: float, middle := 0.0) -> Dictionary:
	var points := []
	for point in outline:
		for side: float in [-0.5, 0.5]:
			points.append([(middle + side * width) * size.x, point.y * size.y, point.x * size.z])
	return {shape = {hull = points}}
