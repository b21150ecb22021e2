// The core's time in each picture among 64 players, as WebAssembly. tests/bench/core does the same natively.
import { connect, tcp } from 'orrery-client/node';
import { start } from '../../typescript/tests/server.js';
import { seconds } from '../src/play/session.js';
import type { Sim } from '../src/sim.js';
import { type Conditions, nextPicture, play, type Spread, spreadOf } from './corrections.js';

export const WORLD = 'scenarios/default.json';
/** How far each player turns in a second, in radians: they run off, or circle where they spawned. */
export const CROWDS = { 'running apart': 0.2, 'circling at the spawn': 4.8 };
const OTHERS = 63;
const TURNS_A_SECOND = 4;
const SETTLING_SECONDS = 3;

export interface Cost extends Spread {
  /** The fewest in any picture */
  players: number;
}

/** The same module, but each call adds its milliseconds to `spent`. */
function timed(sim: Sim, spent: { ms: number }): Sim {
  const entries = Object.entries(sim.exports).map(([name, call]: [string, unknown]): [string, unknown] => {
    if (typeof call !== 'function') return [name, call];
    const timedCall = (...values: number[]): unknown => {
      spent.ms -= performance.now();
      const result = (call as (...values: number[]) => unknown)(...values);
      spent.ms += performance.now();
      return result;
    };
    return [name, timedCall];
  });
  return Object.create(sim, { exports: { value: Object.fromEntries(entries) } }) as Sim;
}

export async function measureCost(sim: Sim, turn: number, conditions: Conditions): Promise<Cost> {
  const server = await start('serve', WORLD);
  const others = await Promise.all(
    Array.from({ length: OTHERS }, () => connect(server.address, { snapshots: false })),
  );
  others.forEach((other, i) => other.input({ look: [(6 * i) / OTHERS - 3, 0] }));
  const running = setInterval(() => {
    for (const other of others) other.input({ move: [0, 1], look: [turn / TURNS_A_SECOND, 0] });
  }, 1000 / TURNS_A_SECOND);
  const spent = { ms: 0 };
  const { client, session } = await play(timed(sim, spent), conditions.slow(tcp(server.address)), {
    readControls: () => ({ move: [0, 1], look: [turn / 60, 0] }),
  });
  const times: number[] = [];
  let players = Infinity;
  for (
    const first = seconds() + SETTLING_SECONDS;
    seconds() < first + conditions.seconds;
    spent.ms = 0, await nextPicture()
  ) {
    const entities = [...session.sample(seconds()).values()];
    session.eye([0, 0]);
    if (seconds() < first) continue;
    times.push(spent.ms);
    players = Math.min(players, entities.filter(({ kind }) => kind === 'player').length);
  }
  clearInterval(running);
  for (const member of [client, ...others]) member.close();
  await server.stop();
  return { ...spreadOf(times), players };
}
