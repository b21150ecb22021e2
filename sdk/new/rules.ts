// Sprint while your stamina lasts, and kick a ball round a planet.
// Variables hold only what the top level puts in them. What must last from one hook to the next goes in a field.
import * as orrery from './sdk/assemblyscript';

// In the order of the scenario's `buttons`.
const SPRINT = orrery.gameButton(0);
const KICK = orrery.gameButton(1);

const stamina = new orrery.NumberField('stamina', orrery.FOR_PLAYER, orrery.TO_OWNER, 1);
const ball = new orrery.Named('ball');
const moveSpeed = orrery.declareProperty('player.move_speed');

function kick(player: i32): void {
  const me = orrery.entityOf(player);
  const target = orrery.entityOf(ball.id);
  if (target.id && me.position.distance(target.position) < 2)
    orrery.setVelocity(target.id, me.cameraHeading.scale(12).add(me.up.scale(5)), orrery.ZERO);
}

// Clients predict this hook, so whatever it does is felt at once.
export function on_frame(player: i32, held: i32, pressed: i32): void {
  const left = stamina.get(player);
  stamina.set(player, orrery.clamp(left + (held & SPRINT ? -0.5 : 0.25) * orrery.tickSeconds(), 0, 1));
  if (held & SPRINT && left > 0) orrery.tune(player, moveSpeed, 9);
  if (pressed & KICK) kick(player);
}
