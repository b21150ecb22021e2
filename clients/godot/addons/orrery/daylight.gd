@tool
class_name OrreryDaylight
extends DirectionalLight3D
## A sun and a sky for a world with no fixed up. The sun stays put until it would set, and is then drawn along,
## so that no side of a planet is dark. The sky is used unless the scene has a [WorldEnvironment].

const SKY := preload("looks/sky.gdshader")

@export var connection: OrreryConnection:
	set(value):
		connection = value
		update_configuration_warnings()
@export_range(0, 90, 1, "radians_as_degrees") var min_elevation := deg_to_rad(35)
@export var zenith := Color("2a5fc4")
@export var horizon := Color("bfe0f7")

var _sky := ShaderMaterial.new()
var _to_sun := Vector3.ZERO


func _init() -> void:
	light_color = Color("fff1da")
	# That renderer adds a light that casts shadows after the tone curve, which makes it much brighter.
	light_energy = 0.3 if RenderingServer.get_current_rendering_method() == "gl_compatibility" else 1.1
	shadow_enabled = true
	directional_shadow_max_distance = 70.0


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY and OrreryConnection.serving(self, connection):
		connection = OrreryConnection.serving(self, connection)
		connection.drawn.connect(_on_drawn, CONNECT_DEFERRED)
		get_world_3d().fallback_environment = _environment()


func _get_configuration_warnings() -> PackedStringArray:
	return OrreryConnection.warnings_for(self, connection)


func _environment() -> Environment:
	_sky.shader = SKY
	var environment := Environment.new()
	environment.background_mode = Environment.BG_SKY
	environment.sky = Sky.new()
	environment.sky.sky_material = _sky
	environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
	environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color("c4d4f5")
	environment.ambient_light_energy = 0.5
	return environment


func _on_drawn() -> void:
	var camera := get_viewport().get_camera_3d() if is_inside_tree() else null
	if not camera or not connection.room or not (connection.picture.has_eye or connection.spectator):
		return
	var away := Vector3.UP
	var altitude := INF
	for planet: Dictionary in connection.room.scenario.planets:
		var from_center := camera.global_position - connection.picture.to_scene(planet.center)
		if from_center.length() - planet.radius < altitude:
			altitude = from_center.length() - planet.radius
			away = from_center
	var up := connection.picture.up if connection.picture.has_eye else away.normalized()
	_keep_sun_up(up, camera.global_basis)
	_sky.set_shader_parameter("up", up)
	_sky.set_shader_parameter("dip", acos(clampf(1 - altitude / away.length(), 0, 1)))
	_sky.set_shader_parameter("zenith", zenith)
	_sky.set_shader_parameter("horizon", horizon)


func _keep_sun_up(up: Vector3, view: Basis) -> void:
	if _to_sun == Vector3.ZERO:
		# It starts high over the left shoulder.
		_to_sun = (1.1 * up - view.x + 0.6 * view.z).normalized()
	var lack := _to_sun.angle_to(up) - (PI / 2 - min_elevation)
	if lack > 0 and not _to_sun.cross(up).is_zero_approx():
		_to_sun = _to_sun.rotated(_to_sun.cross(up).normalized(), lack).normalized()
	global_basis = (Basis(Quaternion(global_basis.z.normalized(), _to_sun)) * global_basis).orthonormalized()
