import { type Debug, type Entity, type GameEvent, type Rules, type Scenario, World } from 'orrery-client';
import { type Blender, byId, type Entities } from '../blend.js';
import type { FieldSource } from '../fields.js';
import type { Log } from './log.js';

interface Shot extends FieldSource {
  tick: number;
  hash: string;
  /** Only where stepping the log here gave another hash. */
  logged_hash?: string;
  debug?: Debug;
}

/** The answer to /segment. */
interface SentSegment {
  scenario?: Scenario;
  rules?: Rules;
  /** An entity that is as in the shot before is only its id. */
  shots: (Shot & { entities: (Entity | number)[] })[];
  events: GameEvent[];
}

export type Moment = Shot & { entities: Entities; world: World; rules?: Rules };

/** How much is wanted: one tick in `every`, with or without the debug stream. */
export interface Detail {
  every: number;
  debug: boolean;
}

interface Segment extends Detail {
  moments: Moment[];
  first: Moment;
  last: Moment;
}

const SEGMENT_SHOTS = 30;
const KEPT_SEGMENTS = 8;

function develop({ shots, events, rules }: SentSegment, start: World): Moment[] {
  let world = start;
  let entities: Entities = new Map();
  return shots.map((shot, i) => {
    const since = shots[i - 1]?.tick ?? shot.tick;
    const changes = events.filter((event) => event.tick > since && event.tick <= shot.tick);
    if (changes.length > 0) world = world.copy();
    for (const event of changes) {
      // A reload brings the whole world.
      if (event.scenario) world = new World(event.scenario as Scenario);
      else world.apply(event);
    }
    entities = byId(
      shot.entities.flatMap((one) => (typeof one === 'number' ? (entities.get(one) ?? []) : one)),
    );
    return { ...shot, entities, world, rules };
  });
}

/** A log, fetched a short segment at a time, so that its length costs no memory. */
export class Tape {
  private segments: Segment[] = [];
  private loading = false;

  constructor(
    private readonly blender: Blender,
    readonly log: Log,
  ) {}

  /** The state at a tick or between two, held where the log has none. Undefined until it has been fetched. */
  at(wanted: number, detail: Detail): Moment | undefined {
    const tick = this.log.nearest(wanted);
    const segments = this.segments.filter(
      ({ every, debug }) => every <= detail.every && (debug || !detail.debug),
    );
    const covering = (time: number): Segment | undefined =>
      segments.find(({ first, last }) => first.tick <= time && time <= last.tick);
    const segment = covering(tick);
    const needed = segment ? Math.min(segment.last.tick + 0.5, this.log.runAround(tick)[1]) : tick;
    if (!covering(needed)) void this.load(needed, segments, detail);
    if (!segment) return undefined;
    this.segments = [segment, ...this.segments.filter((other) => other !== segment)];
    const to = segment.moments.find((moment) => moment.tick >= tick) ?? segment.last;
    const from = segment.moments[segment.moments.indexOf(to) - 1];
    if (!from || to.tick === tick) return to;
    if (from.world.scenario.planets !== to.world.scenario.planets) return from;
    const span = to.tick - from.tick;
    return {
      ...from,
      world: to.world,
      entities: this.blender.blend(
        from.entities,
        to.entities,
        (tick - from.tick) / span,
        span / this.log.info.tick_rate,
      ),
    };
  }

  /** A segment that follows another takes its world from it, since a world can be large. */
  private async load(tick: number, usable: Segment[], { every, debug }: Detail): Promise<void> {
    if (this.loading) return;
    const [start, to] = this.log.runAround(tick);
    const span = SEGMENT_SHOTS * every;
    const earlier = usable
      .map(({ last }) => last)
      .filter((last) => start <= last.tick && last.tick < tick && tick <= last.tick + span);
    const [before] = earlier.sort((a, b) => b.tick - a.tick);
    const from = before?.tick ?? Math.round(Math.max(tick - (tick % span), start));
    const query = { from, to, shots: SEGMENT_SHOTS, every, debug: +debug, world: +!before, brief: 1 };
    this.loading = true;
    const sent = await this.log.ask<SentSegment>('segment', query);
    this.loading = false;
    const world = sent?.scenario ? new World(sent.scenario) : before?.world;
    const moments = sent && world ? develop(sent, world) : [];
    const [first, last] = [moments[0], moments.at(-1)];
    if (first && last)
      this.segments = [{ every, debug, moments, first, last }, ...this.segments].slice(0, KEPT_SEGMENTS);
  }
}
