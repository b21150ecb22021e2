// Capture the flag, on foot. Bring the other team's flag to your base, and shoot whoever has yours.
import * as orrery from '../../sdk/assemblyscript';
import { FOR_PLAYER, FOR_ROOM, IntField, ROOM, TO_ALL, TO_NOBODY, Vec3 } from '../../sdk/assemblyscript';

const FIRE = orrery.gameButton(0);
const SPRINT = orrery.gameButton(1);

const RED = 0;
const BLUE = 1;
const COLORS = ['#e0483c', '#3c78e0'];
const FULL_HEALTH = 100;
const DAMAGE = 34;
const RANGE = 60.0;
const REACH = 1.5; // to a flag
const SOLID_LAYER = 1; // the flags are on another, so shots pass through them

const scores = [IntField.int('red', FOR_ROOM, TO_ALL), IntField.int('blue', FOR_ROOM, TO_ALL)];
const carriers = new IntField(orrery.declareField('carriers', FOR_ROOM, TO_NOBODY, orrery.TYPE_ENTITY, 2, 0));
const flags = [new orrery.Named('red_flag'), new orrery.Named('blue_flag')];
const bases = [new orrery.Named('red_base'), new orrery.Named('blue_base')];

const team = IntField.choice('team', FOR_PLAYER, TO_ALL, 'red|blue');
const health = IntField.int('health', FOR_PLAYER, TO_ALL, FULL_HEALTH);
const stamina = new orrery.NumberField('stamina', FOR_PLAYER, orrery.TO_OWNER, 1);

const hit = orrery.declareEvent('hit by', orrery.TO_OWNER);
const downed = orrery.declareEvent('downed', TO_ALL);
const taken = orrery.declareEvent('flag taken', TO_ALL);
const captured = orrery.declareEvent('flag captured', TO_ALL);
const returned = orrery.declareEvent('flag returned', TO_ALL);
const reloaded = orrery.declareEvent('reloaded', TO_NOBODY);
const respawn = orrery.declareEvent('respawn', TO_NOBODY);

const moveSpeed = orrery.declareProperty('player.move_speed');

// A client that is further behind than this must lead its target.
orrery.keepHistory(orrery.ticksIn(0.4), FOR_PLAYER);

// ---- Flags ----

function atBase(side: i32, aside: f64, height: f64): orrery.Place {
  const base = orrery.entityOf(bases[side].id);
  const spot = orrery.aboveGround(base.planet, base.position.add(base.rotation.right().scale(aside)), height);
  return orrery.atPose(spot, orrery.Quat.facing(base.rotation.forward(), orrery.upAt(base.planet, spot)));
}

function returnFlag(side: i32): void {
  orrery.detach(flags[side].id);
  orrery.teleport(flags[side].id, atBase(side, 0, 0.4));
  orrery.schedule(returned, flags[side].id, 0);
  carriers.set(ROOM, 0, side);
}

function dropFlag(player: i32): void {
  const side = 1 - team.get(player);
  if (carriers.get(ROOM, side) != player) return;
  orrery.detach(flags[side].id);
  orrery.schedule(returned, flags[side].id, orrery.ticksIn(10));
  carriers.set(ROOM, 0, side);
}

function offerFlag(side: i32): void {
  const flag = orrery.entityOf(flags[side].id);
  const near = new StaticArray<i32>(16);
  const count = orrery.overlap(flag.position, REACH, SOLID_LAYER, 0, 0, near);
  for (let i = 0; i < count; i++) {
    const player = near[i];
    if (orrery.entityOf(player).kind != orrery.KIND_PLAYER) continue;
    if (team.get(player) == side || health.get(player) == 0) continue;
    if (!orrery.attach(flag.id, player, new Vec3(0, 1, 0), new orrery.Quat())) continue;
    carriers.set(ROOM, player, side);
    orrery.schedule(returned, flag.id, 0);
    orrery.announce(taken, player, flag.id);
    return;
  }
}

export function on_tick(): void {
  for (let side = RED; side <= BLUE; side++) if (!carriers.get(ROOM, side)) offerFlag(side);
}

// ---- Players ----

function revive(player: i32): void {
  health.set(player, FULL_HEALTH);
  orrery.getUp(player);
  orrery.teleport(player, atBase(team.get(player), orrery.randomBetween(2, 4), 0.6));
}

function joinSmallerTeam(player: i32): void {
  let lead = 0;
  const players = orrery.entitiesOf(orrery.KIND_PLAYER);
  for (let i = 0; i < players.length; i++)
    if (players[i] < player) lead += team.get(players[i]) == RED ? 1 : -1;
  team.set(player, lead > 0 ? BLUE : RED);
  orrery.setColor(player, COLORS[team.get(player)]);
  revive(player);
}

// The ray starts level with the player, on the line from its camera through the crosshair, and meets the other
// players where the shooter saw them.
function shoot(shooter: i32, lag: i32): void {
  const me = orrery.entityOf(shooter);
  const aim = me.cameraForward;
  const origin = me.cameraPosition.add(aim.scale(me.position.sub(me.cameraPosition).dot(aim)));
  const found = new orrery.Hit();
  if (!orrery.cast(origin, aim.scale(RANGE), 0.15, SOLID_LAYER, shooter, lag, found)) return;
  const victim = found.entity;
  if (!victim || orrery.entityOf(victim).kind != orrery.KIND_PLAYER) return;
  if (team.get(victim) == team.get(shooter) || health.get(victim) == 0) return;
  health.set(victim, max(health.get(victim) - DAMAGE, 0));
  orrery.announce(hit, victim, shooter);
  if (health.get(victim) > 0) return;
  dropFlag(victim);
  orrery.knockDown(victim, aim.scale(300), true);
  orrery.announce(downed, shooter, victim);
  orrery.schedule(respawn, victim, orrery.ticksIn(3));
}

export function on_frame(player: i32, held: i32, pressed: i32): void {
  if (health.get(player) == 0) return;
  const left = stamina.get(player);
  stamina.set(player, orrery.clamp(left + (held & SPRINT ? -0.4 : 0.2) * orrery.tickSeconds(), 0, 1));
  if (held & SPRINT && left > 0) orrery.tune(player, moveSpeed, 9);
  if (pressed & FIRE && !orrery.ticksLeft(reloaded, player)) {
    const frame = new orrery.Input();
    orrery.readFrame(frame);
    orrery.schedule(reloaded, player, orrery.ticksIn(0.3));
    if (!orrery.isPredicting()) shoot(player, frame.lag);
  }
}

export function on_event(type: i32, entity: i32, other: i32, _amount: f64): void {
  if (type == orrery.EVENT_SPAWN && orrery.entityOf(entity).kind == orrery.KIND_PLAYER) {
    joinSmallerTeam(entity);
  } else if (type == orrery.EVENT_DESPAWN) {
    dropFlag(entity);
  } else if (type == respawn) {
    revive(entity);
  } else if (type == returned) {
    returnFlag(entity == flags[RED].id ? RED : BLUE);
  } else if (type == orrery.EVENT_ZONE_ENTER && other == bases[team.get(entity)].id) {
    const side = team.get(entity);
    if (carriers.get(ROOM, 1 - side) != entity) return;
    returnFlag(1 - side);
    orrery.announce(captured, entity, 0, scores[side].increase(ROOM, 1));
  }
}
