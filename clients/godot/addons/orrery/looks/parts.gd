extends RefCounted
## What the default models are built from.

## As in surface.gdshader.
enum Pattern { PLAIN, TILES, CRATE, STRIPES, PAINT }

const SURFACE := preload("surface.gdshader")
const PALETTE: Array[Color] = [
	Color("ff6b4a"), Color("3fa9f5"), Color("ffc53d"), Color("a06bf0"), Color("20c9a6"), Color("ff6fae")
]
const DARK := Color("262a38")
const LIGHT := Color("f2f3f7")

static var _materials: Dictionary[Array, ShaderMaterial] = {}


## The scenario's colour for it, or else [param fallback], or else one picked by its id.
static func color_of(definition: Dictionary, fallback := Color.TRANSPARENT) -> Color:
	var picked := PALETTE[int(definition.id) % PALETTE.size()]
	return Color.from_string(definition.get("color", ""), fallback if fallback.a > 0 else picked)


static func material(color: Color, pattern := Pattern.PAINT, size := Vector3.ZERO) -> Material:
	var key := [color, pattern, size]
	if key not in _materials:
		if _materials.size() == OrreryShapes.MAX_CACHED:
			_materials.clear()
		var made := ShaderMaterial.new()
		made.shader = SURFACE
		made.set_shader_parameter("color", color)
		made.set_shader_parameter("pattern", pattern)
		made.set_shader_parameter("size", size)
		_materials[key] = made
	return _materials[key]


## A part has one level of detail, since a node for each would make a crowd slow to move.
static func add(to: Node3D, shape: Dictionary, color: Color, at := Vector3.ZERO, pattern := Pattern.PAINT) -> Node3D:
	var levels := OrreryShapes.levels(shape)
	var part := MeshInstance3D.new()
	part.mesh = levels[mini(1, levels.size() - 1)]
	part.material_override = material(color, pattern)
	part.position = at
	to.add_child(part)
	return part


static func bounds(shape: Dictionary) -> AABB:
	return OrreryShapes.levels(shape)[0].get_aabb()
