// Plays one trial with the page's own session, against a real server over a slow link.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, connect, type Dial, type Entity, tcp } from 'orrery-client/node';
import { start, writeJson } from '../../typescript/tests/server.js';
import { vector } from '../src/blend.js';
import { type Host, seconds, Session, SESSION_HELLO } from '../src/play/session.js';
import type { Sim } from '../src/sim.js';
import type { Trial } from './trials.js';

const PICTURE_MS = 1000 / 60;
const SEND_MS = 4;
/** The trials share a thread, and hold each other up while they load. */
const WARM_UP_FRAMES = 75;
/** A trial runs on until this many snapshots have shown its subject with frames in time, which takes a busy machine longer. */
const MIN_EVIDENCE = 15;
/** A late frame shows in a later exact state, whose replay may take some ticks more. */
const AFTERMATH_FRAMES = 24;
const MAX_OVERTIME_SECONDS = 120;

export const nextPicture = (): Promise<void> =>
  sleep(Math.ceil(PICTURE_MS - (performance.now() % PICTURE_MS)) + 1);

export interface Conditions {
  seconds: number;
  slow: (dial: Dial) => Dial;
}

export interface Spread {
  mean: number;
  p99: number;
}

export function spreadOf(values: number[]): Spread {
  const sorted = [...values].sort((a, b) => a - b);
  const mean = sorted.reduce((sum, value) => sum + value, 0) / sorted.length;
  return { mean, p99: sorted[Math.floor(0.99 * sorted.length)] ?? NaN };
}

/** Joins as the page does, and returns once it has predicted for a while. */
export async function play(sim: Sim, dial: Dial, host: Host): Promise<{ client: Client; session: Session }> {
  const client = new Client(dial, { exact: true, cameras: false, ...SESSION_HELLO });
  const session = new Session(sim, client, host);
  const timer = setInterval(() => session.advance(seconds()), SEND_MS);
  client.on('status', (status) => status === 'closed' && clearInterval(timer));
  await client.next(
    'text',
    () => session.core.get('frames') > WARM_UP_FRAMES && session.predicting !== 'loading',
  );
  if (session.predicting !== 'on') throw new Error(session.core.error);
  return { client, session };
}

/** How many millimetres an entity moved between two pictures beyond what its velocity explains. */
class Jolts {
  readonly sizes: number[] = [];
  private last?: { time: number; entity: Entity };

  add(time: number, entity: Entity | undefined): void {
    if (entity && this.last && this.last.entity.mode === entity.mode) {
      const before = this.last.entity;
      const travel = vector(entity.velocity)
        .lerp(vector(before.velocity), 0.5)
        .multiplyScalar(time - this.last.time);
      this.sizes.push(1000 * vector(entity.position).sub(vector(before.position)).distanceTo(travel));
    }
    this.last = entity && { time, entity };
  }
}

/** Sorts snapshots by whether the server had every frame in time, lately and since the one before last. */
class Tally {
  readonly counts = { inTime: 0, doingIt: 0, corrected: 0, worstMm: 0, notInTime: 0, correctedThen: 0 };
  private mishaps: number[];
  private corrections: number;
  private calmFrom: number;

  constructor(private readonly session: Session) {
    this.mishaps = [this.countMishaps(), this.countMishaps()];
    this.corrections = session.corrections.count;
    this.calmFrom = this.countMishaps() > 0 ? session.core.get('frames') + AFTERMATH_FRAMES : 0;
  }

  add(shows: (corrected: boolean) => boolean): void {
    const { counts } = this;
    const { count, last } = this.session.corrections;
    const corrected = count > this.corrections;
    const frames = this.session.core.get('frames');
    if (this.countMishaps() !== this.mishaps[0]) this.calmFrom = frames + AFTERMATH_FRAMES;
    const inTime = frames >= this.calmFrom;
    counts[inTime ? 'inTime' : 'notInTime']++;
    counts[inTime ? 'corrected' : 'correctedThen'] += Number(corrected);
    if (inTime && corrected) counts.worstMm = Math.max(counts.worstMm, Math.ceil(1000 * last));
    if (inTime && shows(corrected)) counts.doingIt++;
    this.mishaps = [...this.mishaps.slice(1), this.countMishaps()];
    this.corrections = count;
  }

  private countMishaps(): number {
    return this.session.core.get('lateFrames') + this.session.core.get('repeatedTicks');
  }
}

async function addOther(address: string, { frame }: NonNullable<Trial['other']>): Promise<Client> {
  const client = await connect(address);
  let frames = 0;
  client.on('snapshot', ({ pace, entities: [player, self] }) => {
    if (!player || !self) return;
    const toPlayer = vector(player.position).sub(vector(self.position)).normalize().toArray();
    for (let queued = pace?.queue ?? 0; queued < 8; queued++) client.input(frame(frames++, toPlayer));
  });
  return client;
}

export interface Outcome {
  snapshots: Tally['counts'];
  jolts?: { raw: Spread; drawn: Spread };
}

export async function runTrial(sim: Sim, trial: Trial, conditions: Conditions): Promise<Outcome> {
  const server = await start('serve', writeJson(trial.scenario));
  let frames = 0;
  const host: Host = { readControls: () => trial.frame(frames++) };
  const { client, session } = await play(sim, conditions.slow(tcp(server.address)), host);
  let entities = session.sample(seconds());
  const tally = new Tally(session);
  host.onSnapshot = () =>
    tally.add(
      (corrected) => !!session.own && trial.shows(session.own, corrected, entities.get(session.own.car ?? 0)),
    );

  const other = trial.other && (await addOther(server.address, trial.other));
  const watched = trial.other?.measured === 'other' ? other : undefined;
  const [drawn, raw] = [new Jolts(), new Jolts()];
  const end = seconds() + conditions.seconds;
  while (seconds() < end + (tally.counts.doingIt < MIN_EVIDENCE ? MAX_OVERTIME_SECONDS : 0)) {
    const now = seconds();
    // Corrections are shown as they are for the first half.
    const unsmoothed = other && !watched && now < end - conditions.seconds / 2;
    session.core.set('smoothing', unsmoothed ? 0 : 0.1);
    entities = session.sample(now);
    (unsmoothed ? raw : drawn).add(now, entities.get((watched ?? client).welcome?.entity ?? 0));
    if (watched) raw.add(now, watched.me);
    await nextPicture();
  }
  for (const member of [client, other]) member?.close();
  await server.stop();
  return {
    snapshots: tally.counts,
    jolts: other && { raw: spreadOf(raw.sizes), drawn: spreadOf(drawn.sizes) },
  };
}
