extends RefCounted
## Bodies, statics, platforms and zones.

const Parts := preload("parts.gd")
const VEIL := preload("veil.gdshader")
const WOOD := Color("e0a862")
const STONE := Color("e6dbc4")
const PLATFORM := Color("ffb02e")
const ZONE := Color("58e0ff")
const BARK := Color("8a5a3a")
const LEAVES := Color("3f9f4f")


static func build(definition: Dictionary, style: String) -> Node3D:
	var shape: Dictionary = definition.shape
	if style == "tree" and shape.has("capsule"):
		return _tree(shape, Parts.color_of(definition, LEAVES))
	var material := _veil(definition) if definition.kind == "zone" else _solid(definition, style)
	return OrreryShapes.instantiate(shape, material)


static func _solid(definition: Dictionary, style: String) -> Material:
	var shape: Dictionary = definition.shape
	var is_plain := style == "plain"
	if definition.kind != "body":
		var color := Parts.color_of(definition, STONE if definition.kind == "static" else PLATFORM)
		return Parts.material(color, Parts.Pattern.PLAIN if is_plain else Parts.Pattern.TILES)
	if shape.has("box") and not is_plain:
		return Parts.material(Parts.color_of(definition, WOOD), Parts.Pattern.CRATE, OrreryPicture.vector(shape.box))
	var rolls := shape.has("sphere") and not is_plain
	return Parts.material(Parts.color_of(definition), Parts.Pattern.STRIPES if rolls else Parts.Pattern.PLAIN)


static func _veil(definition: Dictionary) -> Material:
	# Gravity zones are large, and one lives inside them.
	var is_faint: bool = definition.get("gravity", "unchanged") != "unchanged" and not definition.has("color")
	var veil := ShaderMaterial.new()
	veil.shader = VEIL
	veil.set_shader_parameter("color", Color(Parts.color_of(definition, ZONE), 0.04 if is_faint else 0.3))
	return veil


## The capsule is the trunk, and all that is solid.
static func _tree(trunk: Dictionary, leaves: Color) -> Node3D:
	var tree := Node3D.new()
	var height: float = trunk.capsule[1]
	var crown := 0.3 * height
	Parts.add(tree, trunk, BARK, Vector3.ZERO, Parts.Pattern.PLAIN)
	Parts.add(tree, {sphere = crown}, leaves, Vector3.UP * (height / 2 + 0.7 * crown), Parts.Pattern.PLAIN)
	var clumps := []
	for i in 5:
		var rise := height / 2 + (0.15 + 0.2 * (i % 2)) * crown
		var place := Vector3(0.8 * crown, rise, 0).rotated(Vector3.UP, i * TAU / 5)
		clumps.append({shape = {sphere = 0.62 * crown}, position = [place.x, place.y, place.z]})
	Parts.add(tree, {compound = clumps}, leaves.darkened(0.12), Vector3.ZERO, Parts.Pattern.PLAIN)
	return tree
