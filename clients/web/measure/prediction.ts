// Plays the page's own prediction and interpolation against a real server over a slow link, and reports on it.
// Usage: make bench-prediction ARGS="--seconds 30 --round-trip 150 --jitter 30 [--trial NAME]... [--json]"
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Client, connect, type Entity, type Snapshot, tcp } from 'orrery-client/node';
import { start, writeJson } from '../../typescript/tests/server.js';
import { vector } from '../src/blend.js';
import { seconds, Session } from '../src/play/session.js';
import { Sim } from '../src/sim.js';
import { slowLink } from './slow_link.js';
import { type Trial, trials } from './trials.js';

const PICTURE_MS = 16;
/** The trials share a thread, and hold each other up while they load. */
const WARM_UP_FRAMES = 60;
/** More than the thread can keep up with would make every frame late. */
const TRIALS_AT_ONCE = 3;

/** A trial runs on until this many snapshots have shown its subject with frames in time, which takes a busy machine longer. */
const MIN_EVIDENCE = 15;
const MAX_OVERTIME_SECONDS = 120;

const { values: settings } = parseArgs({
  options: {
    seconds: { type: 'string', default: '30' },
    'round-trip': { type: 'string', default: '150' },
    jitter: { type: 'string', default: '30' },
    trial: { type: 'string', multiple: true },
    json: { type: 'boolean' },
  },
});

type Row = Record<string, number>;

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

  summary(name: string): Row {
    const sizes = this.sizes.map((size) => 1000 * size).sort((a, b) => a - b);
    return {
      [`${name} mean`]: Math.round(sizes.reduce((sum, size) => sum + size, 0) / sizes.length),
      [`${name} p99`]: Math.round(sizes[Math.floor(0.99 * sizes.length)] ?? NaN),
    };
  }
}

async function play(sim: Sim, client: Client, frame: Trial['frame']): Promise<Session> {
  let frames = 0;
  const session = new Session(sim, client, await client.next('welcome'), () => frame(frames++));
  client.on('scenery', (scenery) => session.takeScenery(scenery));
  client.on('snapshot', (snapshot) => session.takeSnapshot(snapshot));
  client.requestScenery();
  const timer = setInterval(() => session.advance(seconds()), 4);
  client.on('status', (status) => status === 'closed' && clearInterval(timer));
  return session;
}

type Tally = Record<
  'in time' | 'doing it' | 'corrected' | 'worst mm' | 'not in time' | 'corrected then',
  number
>;

/** Sorts snapshots by whether the server had every frame in time since the one before last. */
function watchCorrections(client: Client, session: Session, trial: Trial): Tally {
  const mishaps = ({ pace }: Snapshot): number => (pace ? pace.late + pace.repeated + pace.merged : NaN);
  const tally = {
    'in time': 0,
    'doing it': 0,
    corrected: 0,
    'worst mm': 0,
    'not in time': 0,
    'corrected then': 0,
  };
  let recent = [0, 0].map(() => (client.snapshot ? mishaps(client.snapshot) : NaN));
  let corrections = session.corrections.count;
  client.on('snapshot', (snapshot) => {
    const inTime = mishaps(snapshot) === recent[0];
    const me = session.prediction?.own;
    const corrected = session.corrections.count - corrections;
    tally[inTime ? 'in time' : 'not in time']++;
    tally[inTime ? 'corrected' : 'corrected then'] += corrected;
    if (inTime && corrected)
      tally['worst mm'] = Math.max(tally['worst mm'], Math.ceil(1000 * session.corrections.last));
    const car = session.prediction?.sample().get(me?.car ?? 0);
    if (inTime && me && trial.shows(me, corrected > 0, car)) tally['doing it']++;
    recent = [...recent.slice(1), mishaps(snapshot)];
    corrections = session.corrections.count;
  });
  return tally;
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

async function measure(sim: Sim, trial: Trial): Promise<{ snapshots: Row; jolts?: Row }> {
  const server = await start('serve', writeJson(trial.scenario));
  const link = slowLink(tcp(server.address), Number(settings['round-trip']), Number(settings.jitter));
  const client = new Client(link, { exact: true });
  const session = await play(sim, client, trial.frame);
  await client.next('snapshot', ({ ack }) => ack > WARM_UP_FRAMES);
  const tally = watchCorrections(client, session, trial);
  const other = trial.other && (await addOther(server.address, trial.other));
  const self = client.welcome?.entity ?? 0;
  const subject = trial.other?.measured === 'other' ? (other?.welcome?.entity ?? 0) : self;
  const [drawn, raw] = [new Jolts(), new Jolts()];
  const end = seconds() + Number(settings.seconds);
  while (seconds() < end + (tally['doing it'] < MIN_EVIDENCE ? MAX_OVERTIME_SECONDS : 0)) {
    const now = seconds();
    drawn.add(now, session.sample(now).get(subject));
    const me = session.prediction?.sample().get(self);
    raw.add(now, subject === self ? me : client.snapshot?.entities.find(({ id }) => id === subject));
    await sleep(PICTURE_MS);
  }
  const jolts = trial.other && { ...raw.summary('raw'), ...drawn.summary('drawn') };
  for (const member of [client, other]) member?.close();
  await server.stop();
  return { snapshots: tally, jolts };
}

const sim = await Sim.load(readFileSync(new URL('sim.wasm', import.meta.url)));
const waiting = (settings.trial ?? Object.keys(trials)).map((name) => {
  const trial = trials[name];
  if (!trial) throw new Error(`--trial must be one of: ${Object.keys(trials).join(', ')}`);
  return async () => ({ name, ...(await measure(sim, trial)) });
});
const results: { name: string; snapshots: Row; jolts?: Row }[] = [];
while (waiting.length > 0)
  results.push(...(await Promise.all(waiting.splice(0, TRIALS_AT_ONCE).map((run) => run()))));
const table = (part: 'snapshots' | 'jolts'): Record<string, Row | undefined> =>
  Object.fromEntries(results.filter((result) => result[part]).map((result) => [result.name, result[part]]));
if (settings.json) {
  console.log(JSON.stringify({ snapshots: table('snapshots'), jolts: table('jolts') }));
} else {
  console.log('Snapshots, by whether frames were in time, and how many corrected the player');
  console.table(table('snapshots'));
  console.log('Millimetres moved between two pictures that velocity does not explain');
  console.table(table('jolts'));
}
