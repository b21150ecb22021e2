import type { Client, Entity, Frame, Scenery, Snapshot, Welcome } from 'orrery-client';
import { type Entities, moved, type Sized, vector } from '../blend.js';
import type { Sim } from '../sim.js';
import { Interpolation } from './interpolation.js';
import { Prediction } from './prediction.js';
import { Smoothing } from './smoothing.js';

export const seconds = (): number => performance.now() / 1000;

/** One connection's game: sends frames, and merges the predicted present with the interpolated past. It has no DOM. */
export class Session {
  readonly corrections = { count: 0, last: 0 };
  readonly interpolation: Interpolation;
  prediction?: Prediction;
  private readonly smoothing = new Smoothing();
  private awaitingLevel = true;
  /** Ticks less local time, by the snapshot that came soonest; others wait in line while the page loads. */
  private arrivalOffset: number;
  private sampleTime = seconds();
  private predictedIds = new Set<number>();
  private shown: Entities = new Map();

  constructor(
    private readonly sim: Sim,
    private readonly client: Client,
    private readonly welcome: Welcome,
    private readonly readControls: () => Frame,
  ) {
    this.interpolation = new Interpolation(welcome);
    this.arrivalOffset = welcome.tick - seconds() * welcome.tick_rate;
  }

  takeScenery(scenery: Scenery): void {
    if (scenery.image) this.awaitingLevel = false;
    if (this.prediction) return this.prediction.takeScenery(scenery);
    if (this.welcome.entity === null || !scenery.image) return;
    this.prediction = new Prediction(this.sim, this.welcome, scenery.image, scenery, this.smoothing);
    const now = seconds();
    if (this.client.snapshot) this.prediction.reconcile(now, this.client.snapshot);
    this.prediction.start(now, now * this.welcome.tick_rate + this.arrivalOffset, this.client.roundTrip);
  }

  takeSnapshot(snapshot: Snapshot): void {
    const now = seconds();
    this.interpolation.add(now, { ...snapshot, entities: snapshot.entities.map((one) => this.sized(one)) });
    this.arrivalOffset = Math.max(this.arrivalOffset, snapshot.tick - now * this.welcome.tick_rate);
    const correction = this.prediction?.reconcile(now, snapshot) ?? 0;
    if (correction === 'stale') {
      this.awaitingLevel ||= this.client.requestScenery();
    } else if (correction > 0) {
      this.corrections.count++;
      this.corrections.last = correction;
    }
    // A hidden tab's timers all but stop, and the server would take its player for gone.
    this.advance(now);
  }

  /** Sends and predicts the frames that are due. Call it more often than the tick rate. */
  advance(now: number): void {
    this.prediction?.advance(now, (tick) => {
      const frame = { ...this.readControls(), seen: this.interpolation.seen };
      this.client.input({ tick, ...frame });
      return frame;
    });
  }

  /** Everything that moves, as it should be drawn now. */
  sample(now: number): Entities {
    this.advance(now);
    const elapsed = now - this.sampleTime;
    const { entities, predictedIds } = this.merge(now);
    this.smoothing.fade(elapsed);
    for (const [id, entity] of entities) {
      // The two sources show different times, so a change from one to the other is a jump.
      const was = this.shown.get(id);
      if (!was || predictedIds.has(id) === this.predictedIds.has(id)) continue;
      const position = vector(was.position).addScaledVector(vector(was.velocity), elapsed).toArray();
      this.smoothing.jump(id, { ...was, position }, entity);
    }
    this.sampleTime = now;
    this.predictedIds = predictedIds;
    this.shown = entities;
    return new Map([...entities].map(([id, entity]) => [id, this.smoothing.apply(entity)]));
  }

  dispose(): void {
    this.prediction?.dispose();
  }

  private sized(entity: Entity): Sized {
    const definition = this.client.world?.definitions.get(entity.id);
    return definition?.kind === 'player' ? { ...entity, height: definition.tuning.height } : entity;
  }

  private merge(now: number): { entities: Entities; predictedIds: Set<number> } {
    const past = this.interpolation.sample(now);
    const entities = new Map(past);
    const predictedIds = new Set<number>();
    const present = this.prediction?.sample();
    for (const [id, entity] of present ?? []) {
      const rider = past.get(id);
      const [deckThen, deckNow] = [past.get(entity.ground ?? 0), present?.get(entity.ground ?? 0)];
      if (this.prediction?.draws(entity)) {
        entities.set(id, { fields: rider?.fields, ...entity });
        predictedIds.add(id);
      } else if (rider && deckThen && deckNow?.kind === 'platform') {
        // Another player on a predicted platform goes forward in time with it.
        entities.set(id, moved(rider, deckThen, deckNow));
        predictedIds.add(id);
      }
    }
    return { entities, predictedIds };
  }
}
