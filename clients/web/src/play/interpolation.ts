import type { Snapshot, Welcome } from 'orrery-client';
import { blend, byId, type Entities } from '../blend.js';
import { PacedClock } from './clock.js';

const KEPT_SECONDS = 2;
/** When snapshots are late, motion goes on for this share of an interval and then stops. */
const MAX_EXTRAPOLATION = 1;

/** Shows the world just far enough in the past that there is a snapshot on either side. */
export class Interpolation {
  /** The tick nearest to the last sample. */
  seen?: number;
  private states: { tick: number; entities: Entities }[] = [];
  private readonly clock: PacedClock;
  private readonly rate: number;
  private readonly interval: number;

  constructor({ tick_rate, snapshot_rate, lockstep }: Welcome) {
    this.rate = tick_rate;
    this.interval = lockstep ? 1 : Math.ceil(tick_rate / snapshot_rate);
    this.clock = new PacedClock(tick_rate, 'behind');
  }

  add(now: number, { tick, entities }: Snapshot): void {
    this.clock.ask(now, tick - this.interval - now * this.rate);
    this.states = this.states.filter((state) => state.tick > tick - KEPT_SECONDS * this.rate);
    this.states.push({ tick, entities: byId(entities) });
  }

  sample(now: number): Entities {
    const newest = this.states.at(-1);
    if (!newest) return new Map();
    const tick = this.clock.read(now);
    const to = this.states.find((state) => state.tick >= tick) ?? newest;
    this.seen = Math.max(Math.min(Math.round(tick), newest.tick), 0);
    const from = this.states[this.states.indexOf(to) - 1];
    if (!from) return new Map(to.entities);
    const span = to.tick - from.tick;
    const share = Math.min((tick - from.tick) / span, 1 + (MAX_EXTRAPOLATION * this.interval) / span);
    return blend(from.entities, to.entities, share, span / this.rate);
  }
}
