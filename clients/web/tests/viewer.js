// One page for all the tests of the replay viewer, since a new one costs seconds.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, scratch, start, writeJson } from '../../typescript/tests/server.js';
import { launch, open, shows as showsOn } from './browser.js';

export const verdict = (...args) =>
  JSON.parse(
    run('replay', ...args, '--json')
      .trim()
      .split('\n')
      .at(-1),
  );
export const linesOf = (log) => readFileSync(log, 'utf8').trimEnd().split('\n');

export function record(name, scenario, ticks) {
  const log = join(scratch, name);
  run('run', writeJson(scenario), '--ticks', String(ticks), '--record', log, '--keyframe-interval', '1');
  return log;
}

const browser = await launch();
const settings = {
  viewport: { width: 900, height: 520 },
  permissions: ['clipboard-read', 'clipboard-write'],
};
let server, closePage, faults;
export let page;

/** Shows these logs, at the same address as the last. */
export async function view(logs, given = {}) {
  const query = { graphics: 'plain', ...given };
  await page?.goto('about:blank'); // so that nothing asks a server that has gone
  if (server) assert.equal(await server.stop(), 0);
  server = await start('view', ...logs, '--listen', server?.address ?? '127.0.0.1:0');
  if (page) await page.goto(`http://${server.address}/?${new URLSearchParams(query)}`);
  else ({ page, close: closePage, faults } = await open(browser, server.address, query, settings));
  // The browser may still ask for something of the last page while the port is closed.
  faults.splice(0, Infinity, ...faults.filter((fault) => !fault.includes('ERR_CONNECTION_REFUSED')));
}

export async function close() {
  try {
    await closePage?.();
  } finally {
    await Promise.all([server?.stop(), browser.close()]);
  }
}

export const shows = (selector, text) => showsOn(page, selector, text);
export const isAt = (tick) => shows('#state-note', `At tick ${tick}.`);

export async function scrub(tick) {
  await page.locator('#scrub').fill(String(tick));
  await isAt(tick);
}

/** The inspector's row of that name. */
export const field = (name) => page.locator('#fields tr', { has: page.getByText(name, { exact: true }) });

export async function values(name) {
  await field(name).waitFor();
  return field(name).locator('td').allTextContents();
}
