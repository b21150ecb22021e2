extends OrreryEntity
## Posts and a crossbar round a zone whose style is "gate".

const THICKNESS := 0.25


func _ready() -> void:
	var size := OrreryPicture.vector(definition.shape.box)
	var paint := StandardMaterial3D.new()
	paint.albedo_color = Color.from_string(definition.get("color", ""), Color.WHITE)
	var bars := [{shape = {box = [size.x, 2 * THICKNESS, 2 * THICKNESS]}, position = [0, size.y / 2, 0]}]
	for side: float in [-0.5, 0.5]:
		bars.append({shape = {capsule = [THICKNESS, size.y + 1]}, position = [side * size.x, 0, 0]})
	add_child(OrreryShapes.instantiate({compound = bars}, paint))
