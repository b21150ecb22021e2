import type { Client, Entity, GameEvent, World } from 'orrery-client';
import { type Entities, vector } from '../blend.js';
import { words } from '../fields.js';
import { announce } from '../game_text.js';
import { create, element, setCard, setRows, setText } from '../page.js';
import { AXIS_KEYS, type Binding, brakeKey, keyName } from './bindings.js';
import { seconds, type Session } from './session.js';
import { touchButton, usesTouch } from './touch.js';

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

/** Says which keys do what, and lays out the same for a touch screen. */
export function showBindings(bindings: Binding[], axes: string[], sliders: HTMLElement[]): void {
  const hint = (name: string, codes: string[] = []): Node =>
    create('span', {}, ...codes.map((code) => create('kbd', {}, keyName(code))), ` ${words(name)} `);
  element('buttons').replaceChildren(
    ...bindings.map(({ button, codes }) => hint(button, codes.slice(0, 1))),
    ...axes.map((axis, i) => hint(axis, AXIS_KEYS[i])),
  );
  element('extras').replaceChildren(
    ...sliders,
    ...bindings.map(({ button, codes: [code = ''] }) => touchButton(words(button), code)),
  );
  element('thumb').replaceChildren(
    Object.assign(touchButton('use', 'KeyE'), { id: 'interact' }),
    Object.assign(touchButton('jump', 'Space'), { id: 'jump' }),
    Object.assign(touchButton('brake', brakeKey(bindings)), { id: 'brake' }),
    Object.assign(touchButton('go', 'KeyW'), { id: 'go' }),
  );
  // A game that binds the mouse's first button aims with the middle of the picture.
  element('crosshair').hidden = !bindings.some(({ codes }) => codes.includes('Mouse0'));
}

/** What getting into that car would do, or nothing if it is full. */
function offerOf(car: Entity, entities: Entities, { definitions }: World): string {
  if (!car.driver) return 'drive';
  const definition = definitions.get(car.id);
  const seats = definition?.kind === 'car' ? (definition.tuning.seats?.length ?? 1) : 1;
  const passengers = [...entities.values()].filter(
    (other) => other.mode === 'driving' && other.car === car.id && other.seat,
  );
  return 1 + passengers.length < seats ? 'ride' : '';
}

/** What `interact` would do now. */
function offerTo(me: Entity, entities: Entities, world: World): string {
  if (me.mode !== 'walking') return me.mode === 'driving' ? 'get out' : '';
  const away = (car: Entity): number => vector(car.position).distanceTo(vector(me.position));
  const offers = [...entities.values()]
    .filter((car) => car.kind === 'car' && away(car) < CAR_REACH)
    .sort((a, b) => away(a) - away(b))
    .map((car) => offerOf(car, entities, world));
  return offers.find(Boolean) ?? '';
}

export function showPrompt(me: Entity, entities: Entities, world: World): void {
  const offer = offerTo(me, entities, world);
  const car = me.seat ? undefined : entities.get(me.car ?? 0);
  const speed = car && `${(3.6 * Math.hypot(...car.velocity)).toFixed(0)} km/h`;
  const keys = usesTouch() ? [] : [car && 'Space: handbrake', offer && `E: ${offer}`];
  setCard('prompt', [speed, ...keys].filter(Boolean).join(' · '));
  setText('interact', offer || 'use');
  setText('jump', car ? 'hand brake' : 'jump');
  document.body.classList.toggle('driving', car !== undefined);
}

export function showPrediction({ predicting, core }: Session): void {
  const cause =
    predicting === 'other_revision' ? 'This server runs another version of the physics' : core.error;
  const isOff = predicting === 'other_revision' || predicting === 'failed';
  setCard(
    'unpredicted',
    isOff ? `Playing without prediction, so your moves show a little late. ${cause}.` : '',
  );
}

/** The figures in the menu. Rates are over the time between two calls of `show`. */
export class Panel {
  pictures = 0;
  private last = { time: seconds(), received: 0, sent: 0 };

  show({ traffic, roundTrip }: Client, { snapshot, corrections, transport }: Session): void {
    const elapsed = seconds() - this.last.time;
    const rate = (way: 'received' | 'sent'): string =>
      (Math.max(traffic[way] - this.last[way], 0) / elapsed / 1000).toFixed(1);
    const { count, last } = corrections;
    const rows = {
      'round trip': `${(1000 * roundTrip).toFixed(0)} ms`,
      corrections: count > 0 ? `${count}, last ${(1000 * last).toFixed(1)} mm` : '0',
      'late frames': String(snapshot?.late ?? 0),
      transport: `${transport} (${transport === 'stream' ? 'WebSocket' : 'WebTransport'})`,
      'down / up': `${rate('received')} / ${rate('sent')} kB/s`,
      pictures: `${(this.pictures / elapsed).toFixed(0)} /s`,
      tick: String(snapshot?.tick ?? ''),
      hash: snapshot?.hash ?? '',
    };
    setRows('panel', Object.entries(rows));
    this.pictures = 0;
    this.last = { time: seconds(), ...traffic };
  }
}
