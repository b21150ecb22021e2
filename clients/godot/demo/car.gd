extends OrreryEntity
## The default car, with a flame while it spends its boost.

## Car-ball's field, which only a car's occupants are told.
var boost := 1.0:
	set(left):
		_is_burning = left < boost
		boost = left

var _is_burning := false

@onready var _flame: Node3D = $Flame


func _process(_elapsed: float) -> void:
	_flame.visible = _is_burning and boost > 0
	_flame.position.z = definition.tuning.size[2] / 2 + 0.7
	_flame.scale.y = randf_range(0.85, 1.15)
