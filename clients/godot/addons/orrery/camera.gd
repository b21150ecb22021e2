@tool
class_name OrreryCamera
extends Camera3D
## Looks through the local player's camera, which the server keeps out of walls, or through that of the player
## whom a spectator follows. A spectator who follows nobody sees the first planet whole.

const MAX_DEPTH_RATIO := 1e6

@export var connection: OrreryConnection:
	set(value):
		connection = value
		update_configuration_warnings()
## Moves the camera in its own axes, as for a view over the shoulder.
@export var offset := Vector3.ZERO
## Looks down by this much, to show more ground than sky. With 0, the player aims at the middle of the screen.
@export_range(-45, 45, 1, "radians_as_degrees") var tilt := deg_to_rad(11)
## Sets [member Camera3D.far] to reach every planet, as far as the depth buffer allows.
@export var automatic_far := true


func _init() -> void:
	fov = 62


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY and OrreryConnection.serving(self, connection):
		connection = OrreryConnection.serving(self, connection)
		connection.drawn.connect(_on_drawn)


func _get_configuration_warnings() -> PackedStringArray:
	return OrreryConnection.warnings_for(self, connection)


func _on_drawn() -> void:
	if not connection.room:
		return
	var picture := connection.picture
	var planets: Array = connection.room.scenario.planets
	if picture.has_eye:
		global_transform = picture.eye.translated_local(offset).rotated_local(Vector3.RIGHT, -tilt)
	elif connection.spectator:
		var radius: float = planets[0].radius
		global_transform = Transform3D(Basis(), picture.to_scene(planets[0].center) + Vector3.BACK * 2.2 * radius)
	if automatic_far:
		var reach := 4000.0
		for planet: Dictionary in planets:
			reach = maxf(reach, picture.to_scene(planet.center).distance_to(global_position) + planet.radius)
		far = minf(nearest_po2(int(reach)), near * MAX_DEPTH_RATIO)
