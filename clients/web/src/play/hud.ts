import type { Client, Entity, GameEvent } from 'orrery-client';
import { type Entities, vector } from '../blend.js';
import { element, setPanel, setText } from '../page.js';
import { seconds, type Session } from './session.js';

const NEWS_MS = 5000;
const MAX_NEWS = 6;
/** The server's reach for getting into a car. */
const CAR_REACH = 3;

/** Game data and messages are shown if they are a string, or have one as `text`. */
export function textOf(data: unknown): string {
  const text = typeof data === 'object' && data !== null && 'text' in data ? data.text : data;
  return typeof text === 'string' ? text : '';
}

export function announce(text: string): void {
  if (!text) return;
  const news = element('news');
  const line = news.appendChild(Object.assign(document.createElement('p'), { textContent: text }));
  if (news.childElementCount > MAX_NEWS) news.firstElementChild?.remove();
  setTimeout(() => line.remove(), NEWS_MS);
}

export function announceEvent(
  { kind, entity, name = `player ${entity}` }: GameEvent,
  self: number | null | undefined,
): void {
  if (kind === 'join' && entity !== self) announce(`${name} joined`);
  if (kind === 'leave') announce(`${name} left`);
  if (kind === 'exit_refused' && entity === self) announce('No room to get out here');
}

function showCard(id: string, text: string): void {
  setText(id, text);
  element(id).hidden = !text;
}

export function showBoard(data: unknown): void {
  showCard('board', textOf(data));
}

export function showPrompt(me: Entity | undefined, entities: Entities): void {
  const cars = [...entities.values()].filter(({ kind }) => kind === 'car');
  const own = me && cars.find(({ driver }) => driver === me.id);
  const within = (car: Entity): boolean =>
    me?.mode === 'walking' && vector(car.position).distanceTo(vector(me.position)) < CAR_REACH;
  if (own)
    showCard(
      'prompt',
      `${(3.6 * Math.hypot(...own.velocity)).toFixed(0)} km/h · Space: handbrake · E: get out`,
    );
  else showCard('prompt', cars.some((car) => !car.driver && within(car)) ? 'E: drive' : '');
}

/** The figures in the corner. Rates are over the time between two calls of `show`. */
export class Panel {
  pictures = 0;
  private last = { time: seconds(), received: 0, sent: 0 };

  show({ traffic, roundTrip, snapshot }: Client, session: Session | undefined): void {
    const elapsed = seconds() - this.last.time;
    const rate = (way: 'received' | 'sent'): string =>
      (Math.max(traffic[way] - this.last[way], 0) / elapsed / 1000).toFixed(1);
    const { count = 0, last = 0 } = session?.corrections ?? {};
    setPanel({
      'round trip': `${(1000 * roundTrip).toFixed(0)} ms`,
      corrections: count > 0 ? `${count}, last ${(1000 * last).toFixed(1)} mm` : '0',
      'late frames': snapshot?.pace && String(snapshot.pace.late),
      'down / up': `${rate('received')} / ${rate('sent')} kB/s`,
      pictures: `${(this.pictures / elapsed).toFixed(0)} /s`,
      tick: snapshot && String(snapshot.tick),
      hash: snapshot?.hash,
    });
    this.pictures = 0;
    this.last = { time: seconds(), ...traffic };
  }
}
