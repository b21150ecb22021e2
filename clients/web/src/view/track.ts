import type { Log } from './log.js';

/** Ticks further than this from those wanted are forgotten. */
const KEPT_TICKS = 1200;

/** One entity's samples from /frames or /states, fetched a run at a time. */
export class Track<Sample extends { tick: number }> {
  /** Rises whenever the samples change. */
  version = 0;
  private readonly samples = new Map<number, Sample>();
  private entity?: number;
  private loading = false;

  constructor(
    readonly log: Log,
    private readonly route: string,
    private readonly runTicks: number,
  ) {}

  at(tick: number): Sample | undefined {
    return this.samples.get(tick);
  }

  /** Whether it has the tick, or never will. */
  knows(tick: number): boolean {
    return this.samples.has(tick) || !this.log.has(tick);
  }

  follow(entity: number): void {
    if (entity === this.entity) return;
    this.entity = entity;
    this.samples.clear();
    this.version++;
  }

  want(from: number, to: number): void {
    for (let tick = from; tick <= to && !this.loading; tick++) if (!this.knows(tick)) void this.load(tick);
  }

  private async load(from: number): Promise<void> {
    const { entity = 0, log } = this;
    const to = Math.min(from + this.runTicks - 1, log.runAround(from)[1]);
    this.loading = true;
    const answer = await log.ask<{ samples: Sample[] }>(this.route, { entity, from, to });
    this.loading = false;
    if (entity !== this.entity) return;
    for (const tick of this.samples.keys()) if (Math.abs(tick - from) > KEPT_TICKS) this.samples.delete(tick);
    for (const sample of answer?.samples ?? []) this.samples.set(sample.tick, sample);
    this.version++;
  }
}
