@tool
extends OrreryConnection
## Plays the default world or car-ball. The variables and signals below are named after car-ball's own.

@warning_ignore_start("unused_signal")
signal goal(event: Dictionary)
signal match_won(event: Dictionary)
signal go(event: Dictionary)
@warning_ignore_restore("unused_signal")

const BANNER_SECONDS := 2.0

var phase := ""
var clock := 0
var red := 0
var blue := 0

@onready var _score: Label = %Score
@onready var _banner: Label = %Banner
@onready var _banner_timer: Timer = %BannerTimer


func _ready() -> void:
	if not Engine.is_editor_hint() and OS.has_environment("ORRERY_ADDRESS"):
		address = OS.get_environment("ORRERY_ADDRESS")


func _process(_elapsed: float) -> void:
	if not Engine.is_editor_hint():
		_score.text = "Red %d : %d Blue\n%d:%02d" % [red, blue, floori(clock / 60.0), clock % 60] if phase else ""


## Joins the room of one of the server's scenarios; "" is its first.
func play(game: String) -> void:
	room_name = game
	scenario_name = game
	phase = ""
	join()


func _show_banner(_event: Dictionary, words: String) -> void:
	_banner.text = words
	_banner.show()
	_banner_timer.start(BANNER_SECONDS)
