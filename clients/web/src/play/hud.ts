import type { Client, Entity, GameEvent, World } from 'orrery-client';
import { type Entities, vector } from '../blend.js';
import { announce } from '../game_text.js';
import { element, setCard, setPanel } from '../page.js';
import { type Binding, keyName } from './bindings.js';
import { seconds, type Session } from './session.js';

/** The server's reach for getting into a car. */
const CAR_REACH = 3;

export function announceEvent(
  { kind, entity, name = `player ${entity}` }: GameEvent,
  self: number | null | undefined,
): void {
  if (kind === 'join' && entity !== self) announce(`${name} joined`);
  if (kind === 'leave') announce(`${name} left`);
  if (kind === 'exit_refused' && entity === self) announce('No room to get out here');
}

export function showButtons(bindings: Binding[]): void {
  const hints = bindings.flatMap((binding) => [
    Object.assign(document.createElement('kbd'), { textContent: keyName(binding) }),
    ` ${binding.button} `,
  ]);
  element('buttons').replaceChildren(...hints);
}

/** A game that binds the mouse's first button aims with the middle of the picture. */
export function showCrosshair(bindings: Binding[]): void {
  element('crosshair').hidden = !bindings.some(({ codes }) => codes.includes('Mouse0'));
}

/** What getting into that car would do, or nothing if it is full. */
function offerOf(car: Entity, entities: Entities, { definitions }: World): string {
  if (!car.driver) return 'E: drive';
  const definition = definitions.get(car.id);
  const seats = definition?.kind === 'car' ? (definition.tuning.seats?.length ?? 1) : 1;
  const passengers = [...entities.values()].filter(
    (other) => other.mode === 'driving' && other.car === car.id && other.seat,
  );
  return 1 + passengers.length < seats ? 'E: ride' : '';
}

export function showPrompt(me: Entity | undefined, entities: Entities, world: World): void {
  const cars = [...entities.values()].filter(({ kind }) => kind === 'car');
  const own = me && cars.find(({ driver }) => driver === me.id);
  const away = (car: Entity): number =>
    me?.mode === 'walking' ? vector(car.position).distanceTo(vector(me.position)) : Infinity;
  const offers = cars
    .filter((car) => away(car) < CAR_REACH)
    .sort((a, b) => away(a) - away(b))
    .map((car) => offerOf(car, entities, world));
  if (me?.mode === 'driving' && me.seat) setCard('prompt', 'E: get out');
  else if (own)
    setCard(
      'prompt',
      `${(3.6 * Math.hypot(...own.velocity)).toFixed(0)} km/h · Space: handbrake · E: get out`,
    );
  else setCard('prompt', offers.find(Boolean) ?? '');
}

/** The figures in the corner. Rates are over the time between two calls of `show`. */
export class Panel {
  pictures = 0;
  private last = { time: seconds(), received: 0, sent: 0 };

  show({ traffic, roundTrip }: Client, session: Session | undefined): void {
    const snapshot = session?.snapshot;
    const elapsed = seconds() - this.last.time;
    const rate = (way: 'received' | 'sent'): string =>
      (Math.max(traffic[way] - this.last[way], 0) / elapsed / 1000).toFixed(1);
    const { count = 0, last = 0 } = session?.corrections ?? {};
    setPanel({
      'round trip': `${(1000 * roundTrip).toFixed(0)} ms`,
      corrections: count > 0 ? `${count}, last ${(1000 * last).toFixed(1)} mm` : '0',
      'late frames': snapshot && String(snapshot.late),
      transport: session?.transport,
      'down / up': `${rate('received')} / ${rate('sent')} kB/s`,
      pictures: `${(this.pictures / elapsed).toFixed(0)} /s`,
      tick: snapshot && String(snapshot.tick),
      hash: snapshot?.hash,
    });
    this.pictures = 0;
    this.last = { time: seconds(), ...traffic };
  }
}
