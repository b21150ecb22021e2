@tool
class_name OrreryScenarioPlanet
extends Node3D
## A planet of the scenario that this scene is exported as. The editor shows its bare sphere.

@export_range(0.5, 1000, 0.01, "or_greater", "suffix:m") var radius := 60.0:
	set(value):
		radius = value
		_preview.radius = value
		_preview.height = 2 * value
@export_range(0, 1000, 0.01, "suffix:m/s²") var gravity := 24.0
@export_range(0, 100, 0.01) var friction := 0.6
@export_range(0, 1, 0.01) var bounce := 0.0
@export_color_no_alpha var color := Color("6fae5a")

@export_group("Terrain", "terrain_")
## Of the highest possible ground, above the radius. 0 is a bare sphere.
@export_range(0, 100, 0.01, "or_greater", "suffix:m") var terrain_height := 0.0
@export_range(0.25, 16, 0.01, "or_greater", "suffix:m") var terrain_cell_size := 2.0
## An equirectangular picture, in place of noise.
@export_file_path("*.png") var terrain_height_map := ""
## The width of the largest hills.
@export_range(1, 1000, 0.01, "or_greater", "suffix:m") var terrain_wavelength := 60.0
@export_range(1, 16) var terrain_octaves := 4
@export_range(0, 1, 0.01) var terrain_roughness := 0.45
@export_range(0, 1000, 1, "or_greater") var terrain_seed := 0

var _preview := SphereMesh.new()


func _ready() -> void:
	if Engine.is_editor_hint():
		var sphere := MeshInstance3D.new()
		sphere.mesh = _preview
		radius = radius
		add_child(sphere, false, INTERNAL_MODE_BACK)


## Its entry in the scenario's [code]planets[/code].
func describe() -> Dictionary:
	var planet := {
		center = global_position, radius = radius, gravity = gravity, friction = friction, restitution = bounce,
		color = color
	}
	if terrain_height > 0:
		planet.terrain = {height = terrain_height, cell_size = terrain_cell_size}
		for key: String in ["height_map"] if terrain_height_map else ["wavelength", "octaves", "roughness", "seed"]:
			planet.terrain[key] = get("terrain_" + key)
	return planet
