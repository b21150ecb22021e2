import { type Frame, fromBase64, type Scenery, type Snapshot, type Welcome } from 'orrery-client';
import { blend, type Entities, moved, vector } from '../blend.js';
import { type Predicted, Predictor, type Sim } from '../sim.js';
import { PacedClock } from './clock.js';
import type { Smoothing } from './smoothing.js';

/** Ticks of lead kept beyond the worst recent jitter. */
const MARGIN_TICKS = 1;
/** Before any frame has been timed, jitter is taken to be this. */
const FIRST_JITTER_SECONDS = 0.05;
/** A longer first measurement is more likely a busy page than a slow link. */
const MAX_FIRST_ROUND_TRIP = 0.4;
/** After a stall, frames older than this are not sent: they would only be late. */
const MAX_BURST_SECONDS = 0.25;
/** With no news from the server, the player stops after this long. */
const MAX_LEAD_SECONDS = 2;
const MAX_PREDICTED_FRAMES = 512;

/**
 * Runs the player ahead of the server. Every frame names its tick, which is also its number in the predictor, so a late
 * frame costs nothing if the keys held are the same.
 */
export class Prediction {
  /** How far through the present tick the last `advance` was, from 0 to 1. */
  share = 0;
  lastFrame: Frame = {};
  private present: Entities<Predicted>;
  private tick: number;
  private serverTick: number;
  private readonly firstTick: number;
  private waiting: Scenery[] = [];
  private previous: Entities<Predicted>;
  private readonly predictor: Predictor;
  private readonly clock: PacedClock;
  /** The clock's offset when each recent tick's frame was sent. */
  private readonly offsets = new Map<number, number>();

  constructor(
    sim: Sim,
    private readonly welcome: Welcome,
    image: Uint8Array,
    { tick, bytes }: Scenery,
    private readonly smoothing: Smoothing,
  ) {
    this.predictor = new Predictor(sim, image, welcome);
    this.predictor.importScenery(bytes);
    this.tick = this.serverTick = this.firstTick = tick;
    this.previous = this.present = this.predictor.entities();
    this.clock = new PacedClock(welcome.tick_rate, 'ahead');
  }

  /** The player in the predicted present. */
  get own(): Predicted | undefined {
    return this.present.get(this.welcome.entity ?? 0);
  }

  /** Sets the clock so that the next frame arrives in time. `newestTick` is the one whose snapshot is arriving now. */
  start(now: number, newestTick: number, roundTrip: number): void {
    const { tick_rate, lockstep } = this.welcome;
    const lead = (Math.min(roundTrip, MAX_FIRST_ROUND_TRIP) + FIRST_JITTER_SECONDS) * tick_rate + 2;
    this.clock.restart(now, (lockstep ? this.serverTick : newestTick + lead) - now * tick_rate);
  }

  /** It waits for the next snapshot, since a reloaded level has nothing in it that moves. */
  takeScenery(scenery: Scenery): void {
    if (scenery.image) this.waiting = [];
    this.waiting.push(scenery);
  }

  /** Predicts every tick that is due, with the frame that `send` has sent for it. */
  advance(now: number, send: (tick: number) => Frame): void {
    const rate = this.welcome.tick_rate;
    const horizon = this.serverTick + Math.min(MAX_LEAD_SECONDS * rate, MAX_PREDICTED_FRAMES - 1);
    const due = Math.min(this.clock.read(now), horizon);
    while (this.tick + 1 <= due) {
      const missed = ++this.tick < due - MAX_BURST_SECONDS * rate;
      this.lastFrame = missed ? { ...this.lastFrame, look: [0, 0] } : send(this.tick);
      this.offsets.set(this.tick, this.clock.offset);
      this.predictor.predict(this.tick, this.lastFrame);
      if (this.tick + 2 <= due) continue; // only the last two ticks are ever drawn
      this.previous = this.present;
      this.present = this.predictor.entities();
    }
    this.share = due < this.tick ? 1 : Math.max(due - this.tick, due === horizon ? 1 : 0);
  }

  /** Returns how far the player was corrected, in metres, or 'stale' if it has to start from the level again. */
  reconcile(now: number, { tick, exact, pace }: Snapshot): number | 'stale' {
    this.serverTick = Math.max(tick, this.serverTick);
    if (pace?.lead !== undefined) this.steer(now, tick, pace.lead);
    if (!exact || tick < this.firstTick) return 0;
    if (!this.updateScenery() || !this.predictor.reconcile(tick, fromBase64(exact))) return 'stale';
    const was = tick <= this.tick ? this.own : undefined;
    this.tick = Math.max(tick, this.tick);
    this.replacePresent(this.predictor.entities());
    return was && this.own ? vector(was.position).distanceTo(vector(this.own.position)) : 0;
  }

  sample(): Entities<Predicted> {
    return blend(this.previous, this.present, this.share, 1 / this.welcome.tick_rate);
  }

  dispose(): void {
    this.predictor.dispose();
  }

  private updateScenery(): boolean {
    return this.waiting.splice(0).every(({ image, bytes }) => {
      if (image) this.predictor.reload(image);
      return this.predictor.importScenery(bytes);
    });
  }

  /** A lead describes a frame sent a round trip ago, so it is measured against the clock as it was then. */
  private steer(now: number, tick: number, lead: number): void {
    const offset = this.offsets.get(tick + lead) ?? this.clock.offset;
    this.clock.ask(now, offset - lead + (this.welcome.lockstep ? 0 : MARGIN_TICKS));
    for (const old of this.offsets.keys()) {
      if (old > this.tick - MAX_PREDICTED_FRAMES) break;
      this.offsets.delete(old);
    }
  }

  private replacePresent(present: Entities<Predicted>): void {
    for (const [id, entity] of present) {
      const was = this.present.get(id);
      const before = this.previous.get(id);
      if (!was || !before || !this.draws(entity)) continue;
      this.smoothing.jump(id, was, entity);
      this.previous.set(id, moved(before, was, entity));
    }
    this.present = present;
  }

  /**
   * Other players and their cars obey frames that this client never sees, so they can't be predicted. A
   * passenger's car must still stay under its camera, and a carried body with its carrier.
   */
  draws({ id, kind, driver, carrier }: Predicted): boolean {
    const holder = carrier ? this.present.get(carrier) : undefined;
    if (holder) return this.draws(holder);
    if (this.own?.mode === 'driving' && id === this.own.car) return true;
    const master = kind === 'player' ? id : driver;
    return !master || master === this.welcome.entity;
  }
}
