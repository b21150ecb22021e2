// Plays the page's own prediction and interpolation against a real server over a slow link, and reports on it.
// Usage: make bench-prediction ARGS="--seconds 30 --round-trip 150 --jitter 30 [--json]"
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Client, connect, type Entity, type Frame, type Snapshot, tcp } from 'orrery-client/node';
import { start, writeJson } from '../../typescript/tests/server.js';
import { vector } from '../src/blend.js';
import { seconds, Session } from '../src/play/session.js';
import { Sim } from '../src/sim.js';
import { slowLink } from './slow_link.js';
import { type Trial, trials } from './trials.js';

const PICTURE_MS = 16;
/** The trials share a thread, and hold each other up while they load. */
const WARM_UP_FRAMES = 60;

const { values: settings } = parseArgs({
  options: {
    seconds: { type: 'string', default: '30' },
    'round-trip': { type: 'string', default: '150' },
    jitter: { type: 'string', default: '30' },
    json: { type: 'boolean' },
  },
});

/** How far an entity moved between two pictures beyond what its velocity explains. */
class Jolts {
  private readonly sizes: number[] = [];
  private last?: { time: number; entity: Entity };

  add(time: number, entity: Entity | undefined): void {
    if (entity && this.last && this.last.entity.mode === entity.mode) {
      const before = this.last.entity;
      const travel = vector(entity.velocity)
        .lerp(vector(before.velocity), 0.5)
        .multiplyScalar(time - this.last.time);
      this.sizes.push(vector(entity.position).sub(vector(before.position)).distanceTo(travel));
    }
    this.last = entity && { time, entity };
  }

  /** The 99th percentile */
  millimetres(): number {
    return Math.round(1000 * (this.sizes.sort((a, b) => a - b)[Math.floor(0.99 * this.sizes.length)] ?? NaN));
  }
}

async function play(sim: Sim, client: Client, frame: (n: number) => Frame): Promise<Session> {
  let frames = 0;
  const session = new Session(sim, client, await client.next('welcome'), () => frame(frames++));
  client.on('image', (image) => session.takeImage(image));
  client.on('snapshot', (snapshot) => session.takeSnapshot(snapshot));
  client.send({ type: 'image' });
  setInterval(() => session.advance(seconds()), 4).unref();
  return session;
}

interface Tally {
  snapshots: number;
  late: number;
  corrections: number;
  /** Corrections with no late or missing frame in the last two snapshots to explain them */
  unexplained: number;
}

function watchCorrections(client: Client, session: Session): Tally {
  const read = ({ pace }: Partial<Snapshot> = {}): { corrections: number; late: number; mishaps: number } => {
    const { late = 0, repeated = 0, merged = 0 } = pace ?? {};
    return { corrections: session.corrections.count, late, mishaps: late + repeated + merged };
  };
  const tally = { snapshots: 0, late: 0, corrections: 0, unexplained: 0 };
  let before = read(client.snapshot);
  let earlierMishaps = NaN;
  client.on('snapshot', (snapshot) => {
    const now = read(snapshot);
    tally.snapshots++;
    tally.late += now.late - before.late;
    tally.corrections += now.corrections - before.corrections;
    if (now.mishaps === earlierMishaps) tally.unexplained += now.corrections - before.corrections;
    earlierMishaps = before.mishaps;
    before = now;
  });
  return tally;
}

async function addOther(address: string, frame: (n: number) => Frame): Promise<Client> {
  const client = await connect(address);
  let frames = 0;
  client.on('snapshot', ({ pace }) => {
    for (let queued = pace?.queue ?? 0; queued < 8; queued++) client.input(frame(frames++));
  });
  return client;
}

async function measure(sim: Sim, trial: Trial): Promise<Record<string, number>> {
  const server = await start('serve', writeJson(trial.scenario));
  const link = slowLink(tcp(server.address), Number(settings['round-trip']), Number(settings.jitter));
  const client = new Client(link, { exact: true });
  const session = await play(sim, client, trial.frame);
  await client.next('snapshot', ({ ack }) => ack > WARM_UP_FRAMES);
  const tally = watchCorrections(client, session);
  const other = trial.other && (await addOther(server.address, trial.other.frame));
  const self = client.welcome?.entity ?? 0;
  const subject = trial.other?.measured === 'other' ? (other?.welcome?.entity ?? 0) : self;
  const [drawn, raw] = [new Jolts(), new Jolts()];
  const pictures = { all: 0, showing: 0, guessed: 0 };
  while (tally.snapshots < Number(settings.seconds) * (client.welcome?.snapshot_rate ?? 0)) {
    const now = seconds();
    drawn.add(now, session.sample(now).get(subject));
    const me = session.prediction?.sample().get(self);
    raw.add(now, subject === self ? me : client.snapshot?.entities.find(({ id }) => id === subject));
    pictures.all++;
    if (me && trial.shows(me)) pictures.showing++;
    if (session.interpolation.delay < 0) pictures.guessed++;
    await sleep(PICTURE_MS);
  }
  const report = {
    snapshots: tally.snapshots,
    'doing it %': Math.round((100 * pictures.showing) / pictures.all),
    'late frames': tally.late,
    corrections: tally.corrections,
    'with frames in time': tally.unexplained,
    'raw jolt mm': raw.millimetres(),
    'drawn jolt mm': drawn.millimetres(),
    'guessed %': Math.round((1000 * pictures.guessed) / pictures.all) / 10,
  };
  for (const member of [client, other]) member?.close();
  await server.stop();
  return report;
}

const sim = await Sim.load(readFileSync(new URL('sim.wasm', import.meta.url)));
const rows = Object.entries(trials).map(async ([name, trial]) => [name, await measure(sim, trial)] as const);
const table = Object.fromEntries(await Promise.all(rows));
if (settings.json) console.log(JSON.stringify(table));
else console.table(table);
