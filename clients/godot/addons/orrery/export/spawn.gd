@tool
class_name OrrerySpawn
extends Marker3D
## Where the feet of a joining player go, facing this node's -Z. Players take a scene's spawns in turn.
