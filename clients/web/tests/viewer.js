// What the tests of the replay viewer share.
import { join } from 'node:path';
import { run, scratch, start, writeJson } from '../../typescript/tests/server.js';
import { visit } from './browser.js';

export function record(name, scenario, ticks) {
  const log = join(scratch, name);
  run('run', writeJson(scenario), '--ticks', String(ticks), '--record', log, '--keyframe-interval', '1');
  return log;
}

/** Runs in the page. Software rendering costs more than all the rest, so it is off unless `paints` is set. */
function paintOnlyIfAsked() {
  const { prototype } = window.WebGL2RenderingContext;
  for (const [name, paint] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (!/^(draw(Arrays|Elements)|clear$)/.test(name)) continue;
    prototype[name] = function (...values) {
      if (window.paints) paint.value.apply(this, values);
    };
  }
}

/** Opens a page of a viewer that is running. */
export async function openViewer(browser, address, query) {
  const newPage = async (settings) => {
    const viewport = { width: 900, height: 520 };
    const page = await browser.newPage({
      ...settings,
      viewport,
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    await page.addInitScript(paintOnlyIfAsked);
    return page;
  };
  const { page, close } = await visit({ newPage }, address, { graphics: 'plain', ...query });
  const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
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
export async function view(t, browser, logs, query = {}) {
  const { address, stop } = await start('view', ...logs);
  t.after(stop);
  return { address, ...(await openViewer(browser, address, query)) };
}
