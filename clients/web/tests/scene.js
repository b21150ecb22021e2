// A server, a browser and a referee for the length of a test.
import assert from 'node:assert/strict';
import { connect } from 'orrery-client/node';
import { run, start, writeJson } from '../../typescript/tests/server.js';

process.env.ORRERY_SECRET = run('token', '--new-secret').trim();

export const at = (lat_deg, lon_deg) => ({ at: { lat_deg, lon_deg } });
export const speed = ({ velocity }) => Math.hypot(...velocity);
export const token = (...flags) => run('token', ...flags).trim();

/** What the page does is judged by what the server tells the referee. */
export async function serve(t, scenario, ...flags) {
  const path = typeof scenario === 'string' ? scenario : writeJson(scenario);
  const { address, stop } = await start('serve', path, '--allow-guests', ...flags);
  const clients = [];
  const join = async (hello) => clients[clients.push(await connect(address, hello)) - 1];
  t.after(() => {
    for (const client of clients) client.close();
    return stop();
  });
  const referee = await join({ token: token('--role', 'referee'), inputs: true });
  const command = async (command, fields) => {
    const result = await referee.request({ type: 'command', command, ...fields });
    assert.ok(result.ok, result.message);
  };
  /** The next state of the player with this name that `accept` takes, which is also given its frame. */
  const until = async (name, accept = () => true) => {
    const find = ({ entities }) => entities.find((entity) => entity.name === name);
    const frameOf = ({ inputs = [] }, { id }) => inputs.find(({ entity }) => entity === id) ?? {};
    return find(
      await referee.next('snapshot', (now) => find(now) && accept(find(now), frameOf(now, find(now)))),
    );
  };
  return { address, join, referee, command, until };
}
