import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { run, scratch, start, writeJson } from '../../typescript/tests/server.js';
import { grass, launch, options, shareOfPixels, visit } from './browser.js';

const EARTH = 6371000;

/** Far from the origin, where floats would be half a metre apart. */
function record(name, script) {
  const log = join(scratch, name);
  const entities = [
    { name: '<b>x', kind: 'player', position: [0, EARTH + 0.51, 0] },
    { name: 'bo', kind: 'player', position: [-2, EARTH + 0.51, -4] },
    { name: 'crate', kind: 'body', shape: { box: [1, 1, 1] }, position: [2, EARTH + 0.5, -4] },
  ];
  script.push(
    { tick: 1500, entity: 'bo', move: [0, 0.1] },
    { tick: 1600, command: 'despawn', entity: 'crate' },
  );
  run(
    'run',
    writeJson({ planets: [{ radius: EARTH }], entities, script }),
    '--ticks',
    '2000',
    '--record',
    log,
  );
  return log;
}

test('the replay viewer', options, async (t) => {
  const a = record('a.jsonl', []);
  const b = record('b.jsonl.zst', [
    { tick: 700, command: 'teleport', entity: 'crate', position: [0.5, EARTH + 0.5, -3] },
  ]);
  const hashAt = (tick) =>
    JSON.parse(run('replay', a, '--to', String(tick), '--json').trim().split('\n').at(-1)).hash;
  const server = await start('view', a, b);
  const browser = await launch();
  t.after(() => browser.close().then(server.stop));
  const { page, close } = await visit(browser, server.address, {});
  const shows = async (tick) => {
    await page.waitForFunction((tick) => window.orrery.moment.tick === tick, tick);
    assert.match(await page.locator('#panel').innerText(), new RegExp(`log hash\\s+${hashAt(tick)}`));
  };
  const scrub = (tick) =>
    page
      .locator('#scrub')
      .fill(String(tick))
      .then(() => shows(tick));
  const has = (name) =>
    page.evaluate(
      (name) => [...window.orrery.moment.world.definitions.values()].some((entity) => entity.name === name),
      name,
    );
  const ghostly = (red, green, blue) => red > 1.15 * green && blue > 1.05 * green;

  await t.test('opens at the first difference, with the second log as a ghost', async () => {
    await shows(700);
    assert.match(await page.locator('#panel').innerText(), /first difference\s+tick 700/);
    assert.ok((await shareOfPixels(page, ghostly)) > 0.002);
    assert.ok((await shareOfPixels(page, grass)) > 0.2);
  });

  await t.test('steps', async () => {
    await page.keyboard.press('Comma');
    await shows(699);
    assert.equal(await shareOfPixels(page, ghostly), 0);
  });

  await t.test('scrubs forth and back, past a despawn', async () => {
    await scrub(1900);
    assert.equal(await has('crate'), false);
    await scrub(10);
    assert.equal(await has('crate'), true);
  });

  await t.test("lists players' cameras by name, as text", async () => {
    assert.deepEqual(await page.locator('#camera option').allTextContents(), ['Free', '<b>x', 'bo']);
    await page.locator('#camera').selectOption({ label: 'bo' });
    await page.waitForFunction(() => window.orrery.eye.position.x.toFixed(2) === '-2.00');
  });

  await t.test('plays at speed, and stops at the end', async () => {
    await scrub(1590);
    await page.locator('#speed').selectOption('8');
    await page.keyboard.press('Space');
    await shows(2000);
    assert.equal(await has('crate'), false);
    assert.equal(await page.locator('#pause').innerText(), 'Play');
  });

  await close();
});
