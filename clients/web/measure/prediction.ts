// Measures the client core, and prints the tables of docs/core.md.
// Usage: make bench-prediction ARGS="--seconds 20 --round-trip 150 --jitter 30 [--trial NAME]... [--json]"
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { Sim } from '../src/sim.js';
import { type Conditions, type Outcome, runTrial, type Spread } from './corrections.js';
import { type Cost, CROWDS, measureCost, WORLD } from './cost.js';
import { slowLink } from './slow_link.js';
import { trials } from './trials.js';

/** More than the thread can keep up with would make every frame late. */
const TRIALS_AT_ONCE = 4;
const MARKS = /(<!-- Written by `make bench-prediction PAGE=1`\. -->\n)[^]*(<!-- End of what)/;

const { values: settings } = parseArgs({
  options: {
    seconds: { type: 'string', default: '20' },
    'round-trip': { type: 'string', default: '150' },
    jitter: { type: 'string', default: '30' },
    trial: { type: 'string', multiple: true },
    native: { type: 'string' },
    page: { type: 'string' },
    json: { type: 'boolean' },
  },
});
const [roundTrip, jitter] = [Number(settings['round-trip']), Number(settings.jitter)];
const conditions: Conditions = {
  seconds: Number(settings.seconds),
  slow: (dial) => slowLink(dial, roundTrip, jitter),
};
const sim = await Sim.load(readFileSync(new URL('sim.wasm', import.meta.url)));

function table(heads: string[], rows: (string | number)[][]): string {
  const lines = [heads, ...rows].map((cells) => `| ${cells.join(' | ')} |\n`);
  return rows.length > 0 ? [lines[0], `${'|---'.repeat(heads.length)}|\n`, ...lines.slice(1)].join('') : '';
}

async function runTrials(names: string[]): Promise<[string, Outcome][]> {
  const waiting = names.map((name) => {
    const trial = trials[name];
    if (!trial) throw new Error(`--trial must be cost or one of: ${Object.keys(trials).join(', ')}`);
    return async (): Promise<[string, Outcome]> => [name, await runTrial(sim, trial, conditions)];
  });
  const outcomes: [string, Outcome][] = [];
  while (waiting.length > 0)
    outcomes.push(...(await Promise.all(waiting.splice(0, TRIALS_AT_ONCE).map((run) => run()))));
  return outcomes;
}

function trialTables(outcomes: [string, Outcome][]): string[] {
  const millimetres = ({ mean, p99 }: Spread): string => `${mean.toFixed(0)} mm, ${p99.toFixed(0)} mm`;
  return [
    table(
      [
        'Trial',
        'Snapshots',
        'Showing it',
        'Corrected',
        'Largest',
        'After a late frame: snapshots, corrected',
      ],
      outcomes.map(
        ([
          name,
          {
            snapshots: { inTime, doingIt, corrected, worstMm, notInTime, correctedThen },
          },
        ]) => [
          name,
          inTime,
          doingIt,
          corrected,
          corrected ? `${worstMm} mm` : '',
          `${notInTime}, ${correctedThen}`,
        ],
      ),
    ),
    table(
      ['Jolts', 'Unsmoothed: mean, 99th percentile', 'As drawn'],
      outcomes.flatMap(([name, { jolts }]) =>
        jolts ? [[name, millimetres(jolts.raw), millimetres(jolts.drawn)]] : [],
      ),
    ),
  ];
}

async function costTables(program: string): Promise<string[]> {
  const native = (form: string, others: number, turn: number): Cost & { down: number } => {
    const figures = [others, turn, conditions.seconds, roundTrip / 2000, jitter / 1000].map(String);
    return JSON.parse(execFileSync(program, [WORLD, form, ...figures], { encoding: 'utf8' })) as Cost & {
      down: number;
    };
  };
  const cells = ({ players, mean, p99 }: Cost): (string | number)[] => [
    players,
    `${mean.toFixed(2)} ms`,
    `${p99.toFixed(2)} ms`,
  ];
  const costs = [];
  for (const [crowd, turn] of Object.entries(CROWDS)) {
    costs.push([`${crowd}, native`, ...cells(native('datagrams', 63, turn))]);
    costs.push([`${crowd}, wasm32`, ...cells(await measureCost(sim, turn, conditions))]);
  }
  const forms = {
    deltas: 'JSON deltas',
    compact: 'compact, on the stream',
    datagrams: 'compact, by datagram',
  };
  const down = Object.entries(forms).map(([form, name]) => [
    name,
    `${(native(form, 0, CROWDS['circling at the spawn']).down / 1000).toFixed(1)} kB/s`,
  ]);
  return [
    table(["The core's time in a picture", 'Players in view', 'Mean', '99th percentile'], costs),
    table(['Down to the page at the default spawn', 'Payload'], down),
  ];
}

const chosen = settings.trial ?? [...Object.keys(trials), 'cost'];
const outcomes = await runTrials(chosen.filter((name) => name !== 'cost'));
if (settings.json) {
  console.log(JSON.stringify(Object.fromEntries(outcomes)));
} else {
  const costs = settings.native && chosen.includes('cost') ? await costTables(settings.native) : [];
  const method =
    `${roundTrip} ms, ${jitter} ms of jitter each way and ${conditions.seconds} s a row, on ${cpus().length} cores of ` +
    `${cpus()[0]?.model.trim()} with Node ${process.versions.node}, at a load of ${loadavg()[0]?.toFixed(0)}.\n`;
  const report = [`A round trip of ${method}`, ...trialTables(outcomes), ...costs].filter(Boolean).join('\n');
  console.log(report);
  if (settings.page)
    writeFileSync(settings.page, readFileSync(settings.page, 'utf8').replace(MARKS, `$1${report}$2`));
}
