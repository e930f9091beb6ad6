# The arena's Imp chases a player who walks past it. docs/engines.md says how to run this.
extends Node2D

const Ai = preload("ai/ai.gd")

var director
var imp
var move = null  # The move under way.
var shown = ""


func _ready():
	director = Ai.Director.new(self)
	imp = Ai.ImpBrain.new(director, $Imp, 1)  # 1 is its seed.
	imp.blackboard.melee_range = 6
	imp.inputs.health = 100
	imp.inputs.player = $Player


func _exit_tree():
	director.remove_all()


func _physics_process(delta):
	$Player.position.x += 2 * delta
	imp.inputs.distance = $Imp.position.distance_to($Player.position)
	imp.inputs.sees_player = imp.inputs.distance < 10
	if imp.inputs.sees_player:
		imp.inputs.last_known_position = $Player.position
	director.tick(delta)
	if move != null:
		walk(4 * delta)

	if shown != imp.active():
		shown = imp.active()
		print("%s: the Imp is at %.1f, the player at %.1f" % [shown, $Imp.position.x, $Player.position.x])
	if $Player.position.x >= 14:
		get_tree().quit()


func walk(step):
	var goal = move.target.position if move.target is Node2D else Vector2(move.target.x, move.target.y)
	if $Imp.position.distance_to(goal) <= move.radius:
		imp.finish_move(move.request, true)
		move = null
	else:
		$Imp.position = $Imp.position.move_toward(goal, step)


# The brain calls the rest.
func begin_move(_brain, request, target, radius):
	move = {"request": request, "target": target, "radius": radius}


func cancel_move(_brain, request):
	if move != null and move.request == request:
		move = null


# The ground is open. A level would ask its navigation mesh, and cast a ray.
func reachable(_brain, point):
	return point


func line_of_sight(_brain, _first, _second):
	return true


func play_update(_brain, action):
	return Ai.RUNNING if action.elapsed < 1 else Ai.SUCCEEDED


func swipe_update(_brain, action):
	return Ai.RUNNING if action.elapsed < 0.5 else Ai.SUCCEEDED


func throw_fireball_update(_brain, action):
	return Ai.RUNNING if action.elapsed < action.args.windup else Ai.SUCCEEDED
