class_name OrreryShapes
extends RefCounted
## Meshes for a definition's [code]shape[/code], exactly as the server collides with it. UV is in metres.
##
## Beside the scenario's shapes there are [code]{cylinder = [radius, height]}[/code] and [code]{wheel = radius}[/code].

const SOLIDS: Dictionary[String, int] = {
	"box": OrreryCore.SOLID_BOX,
	"sphere": OrreryCore.SOLID_SPHERE,
	"capsule": OrreryCore.SOLID_CAPSULE,
	"hull": OrreryCore.SOLID_HULL,
	"mesh": OrreryCore.SOLID_MESH,
	"cylinder": OrreryCore.SOLID_CYLINDER,
	"wheel": OrreryCore.SOLID_WHEEL,
}
const MAX_CACHED := 1024

static var _cache: Dictionary[Dictionary, Array] = {}


## Its meshes, finest first. Each has the metadata "distance", from which on it may be used. They are shared.
static func levels(shape: Dictionary) -> Array[ArrayMesh]:
	var meshes: Array[ArrayMesh] = _cache.get(shape, [] as Array[ArrayMesh])
	if meshes:
		return meshes
	for level in OrreryCore.MESH_LEVELS:
		var mesh := _build(shape, level)
		meshes.append(mesh)
		if mesh.get_meta("distance") == 0:
			break
	if _cache.size() == MAX_CACHED:
		_cache.clear()
	_cache[shape] = meshes
	return meshes


## A node that draws it, more coarsely from afar.
static func instantiate(shape: Dictionary, material: Material) -> Node3D:
	var root := Node3D.new()
	var meshes := levels(shape)
	for level in meshes.size():
		var instance := MeshInstance3D.new()
		instance.mesh = meshes[level]
		instance.material_override = material
		instance.visibility_range_begin = meshes[level].get_meta("distance") if level > 0 else 0.0
		instance.visibility_range_end = meshes[level + 1].get_meta("distance") if level + 1 < meshes.size() else 0.0
		root.add_child(instance)
	return root


static func _build(shape: Dictionary, level: int) -> ArrayMesh:
	var mesher := OrreryMesher.new()
	mesher.begin(level)
	for part: Dictionary in shape.get("compound", [{shape = shape}]):
		var refusal := _add(mesher, part.shape, part.get("position", [0, 0, 0]) + part.get("rotation", [0, 0, 0, 1]))
		if refusal:
			push_error("Orrery: a shape cannot be drawn: %s" % refusal)
	var mesh := ArrayMesh.new()
	var arrays := mesher.arrays()
	if arrays:
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	mesh.set_meta("distance", mesher.distance())
	return mesh


static func _add(mesher: OrreryMesher, shape: Dictionary, pose: PackedFloat64Array) -> String:
	if shape.has("mesh"):
		var corners := PackedInt32Array(_flat(shape.mesh.triangles))
		return mesher.add(SOLIDS.mesh, _flat(shape.mesh.points), corners, pose)
	for solid in SOLIDS:
		if solid in shape:
			return mesher.add(SOLIDS[solid], _flat(shape[solid]), [], pose)
	return "it is none of %s" % ", ".join(SOLIDS.keys())


static func _flat(value: Variant) -> Array:
	var numbers := []
	for item: Variant in value if value is Array else [value]:
		numbers.append_array(item if item is Array else [item])
	return numbers
