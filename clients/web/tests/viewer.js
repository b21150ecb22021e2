// What the tests of the replay viewer share.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, scratch, start, writeJson } from '../../typescript/tests/server.js';
import { shows as showsOn, visit } from './browser.js';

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

/** Opens a page of a viewer that is running. */
export async function openViewer(browser, address, query, blind = true) {
  const settings = {
    blind,
    viewport: { width: 900, height: 520 },
    permissions: ['clipboard-read', 'clipboard-write'],
  };
  const { page, close } = await visit(browser, address, { graphics: 'plain', ...query }, settings);
  const shows = (selector, text) => showsOn(page, selector, text);
  const isAt = (tick) => shows('#state-note', `At tick ${tick}.`);
  const scrub = async (tick) => {
    await page.locator('#scrub').fill(String(tick));
    await isAt(tick);
  };
  /** The inspector's row of that name. */
  const field = (name) => page.locator('#fields tr', { has: page.getByText(name, { exact: true }) });
  const values = async (name) => {
    await field(name).waitFor();
    return field(name).locator('td').allTextContents();
  };
  return { page, close, shows, isAt, scrub, field, values };
}

/** Starts a viewer, for the length of the test, and opens a page of it. */
export async function view(t, browser, logs, query = {}, blind = true) {
  const { address, stop } = await start('view', ...logs);
  t.after(stop);
  return { address, ...(await openViewer(browser, address, query, blind)) };
}
