// The replay viewer on two logs, and on logs that are not whole.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { run, scratch } from '../../typescript/tests/server.js';
import { drawNothing, grass, launch, options, shareOfPixels } from './browser.js';
import { linesOf, record, verdict, view } from './viewer.js';

const EARTH = 6371000;
const browser = await launch();
after(() => browser.close());

function rewrite(name, lines) {
  writeFileSync(join(scratch, name), `${lines.join('\n')}\n`);
  return join(scratch, name);
}

/** Far from the origin, where floats would be half a metre apart. */
function earth(...script) {
  const entities = [
    { name: '<b>x', kind: 'player', position: [0, EARTH + 0.51, 0] },
    { name: 'bo', kind: 'player', position: [-2, EARTH + 0.51, -4] },
    { name: 'crate', kind: 'body', shape: { box: [1, 1, 1] }, position: [2, EARTH + 0.5, -4] },
  ];
  script.push(
    { tick: 1500, entity: 'bo', move: [0, 0.1] },
    { tick: 1600, command: 'despawn', entity: 'crate' },
  );
  return { planets: [{ radius: EARTH }], entities, script };
}

test('two logs', options, async (t) => {
  const a = record('a.jsonl', earth(), 2000);
  const teleport = { tick: 700, command: 'teleport', entity: 'crate', position: [0.5, EARTH + 0.5, -3] };
  const b = record('b.jsonl.zst', earth(teleport), 1800);
  const { page, close, shows, isAt, scrub, values } = await view(t, browser, [a, b], {}, false);
  const has = (name) =>
    page.evaluate(
      (name) => [...window.orrery.moment.world.definitions.values()].some((entity) => entity.name === name),
      name,
    );
  const ghostly = (red, green, blue) => red > 1.15 * green && blue > 1.05 * green;
  const painted = (accept) => shareOfPixels(page, accept);

  await t.test('open at the first difference, with the second as a ghost', async () => {
    await isAt(700);
    await shows('#hashes', `log hash${verdict(a, '--to', '700').hash}`);
    await shows('#difference', /The inputs part first, at tick 700\.\s*700crate \(id 3\): action\.exists/);
    assert.deepEqual(
      (await values('bodies.position[0]')).map((x) => Number(x).toFixed(3)),
      ['2.000', '0.500'],
    );
    assert.ok((await painted(ghostly)) > 0.002);
    assert.ok((await painted(grass)) > 0.2);
    const outline = (red, green, blue) => red > 200 && green > 190 && blue < 60;
    const outlined = await painted(outline);
    await page.locator('#entities button', { hasText: 'The room' }).click();
    await shows('#selected', 'The room');
    assert.ok(outlined > (await painted(outline)));
  });

  await t.test('step', async () => {
    await page.keyboard.press('Comma');
    await isAt(699);
    assert.ok((await painted(ghostly)) < 0.0005);
    await page.evaluate(drawNothing);
  });

  await t.test('say that a seek is in progress', async () => {
    const held = new Promise((resolve) => page.route('**/segment?*', resolve, { times: 1 }));
    await page.locator('#scrub').fill('1300');
    await shows('#scene[aria-busy=true] #status', 'Seeking tick 1300… This is still tick 699.');
    await shows('#state-note', 'Tick 1300 is not loaded yet.');
    await (await held).continue();
    await isAt(1300);
    assert.equal(await page.locator('#status').textContent(), '');
  });

  await t.test('scrub past a despawn and the end of the shorter, and back', async () => {
    await page.locator('#entities button', { hasText: 'crate' }).click();
    await scrub(1900);
    await shows('#status', 'B (b.jsonl.zst) ended at tick 1800, so there are no ghosts.');
    await shows('#warnings', 'B (b.jsonl.zst) is the shorter log');
    await shows('#state-note', 'Log A has no such entity at this tick. Log B lacks this tick.');
    assert.deepEqual(
      [await has('crate'), await page.evaluate(() => window.orrery.ghosts)],
      [false, undefined],
    );
    await scrub(10);
    assert.equal(await has('crate'), true);
  });

  await t.test("list players' cameras by name, as text", async () => {
    assert.deepEqual(await page.locator('#camera option').allTextContents(), ['Free', '<b>x', 'bo']);
    await page.locator('#camera').selectOption({ label: 'bo' });
    await page.waitForFunction(() => window.orrery.eye.position.x.toFixed(2) === '-2.00');
  });

  await t.test('play at speed, and stop at the end', async () => {
    await scrub(1590);
    await page.locator('#speed').selectOption('8');
    await page.keyboard.press('Space');
    await isAt(2000);
    await shows('#hashes', `log hash${verdict(a).hash}`);
    assert.deepEqual([await has('crate'), await page.locator('#pause').innerText()], [false, 'Play']);
  });

  await close();
});

test('a difference of one bit, which draws no ghost', options, async (t) => {
  const a = record('one.jsonl', earth(), 200);
  const lines = linesOf(a);
  const place = lines.findIndex((line) => line.startsWith('{"type":"keyframe","tick":120,'));
  lines[place] = lines[place].replace(/("id":2,.*?"extent":)1/, '$10.9999999999999999');
  const { page, close, shows, values } = await view(t, browser, [a, rewrite('other.jsonl', lines)]);
  await shows(
    '#difference',
    /The state parts first, at tick 120.*bo \(id 2\): players.camera.extent.*1 ULP apart/s,
  );
  assert.deepEqual(await values('players.camera.extent'), ['1', '0.9999999999999999']);
  assert.deepEqual(await page.locator('#fields .differs th').allTextContents(), ['players.camera.extent']);
  await close();
});

test('a clip that is damaged and cut short', options, async (t) => {
  const clip = join(scratch, 'clip.jsonl');
  run('clip', record('whole.jsonl', earth(), 400), clip, '--from', '100');
  const lines = linesOf(clip).filter((line) => !(JSON.parse(line).tick > 290));
  lines[lines.findIndex((line) => JSON.parse(line).tick === 200)] = '{oops';
  const query = { tick: 0, camera: 'x', eye: '1_2', select: -1, span: 7 };
  const { close, shows, scrub, values } = await view(t, browser, [rewrite('bad.jsonl', lines)], query);
  await shows('#status', 'This is the first tick of bad.jsonl, and not of the match.');
  await shows('#warnings', /ticks 200 to 240 are missing: .*line \d+.*cut short.*after tick 290.*is a clip/s);
  await scrub(230);
  await shows('#scene.held #status', 'bad.jsonl is damaged here, so it stands still at tick 199.');
  await scrub(241);
  assert.deepEqual(await values('players.id'), ['1']);
  await scrub(290);
  await shows('#status', 'bad.jsonl breaks off here.');
  await close();
});

test('a first log that is the shorter, and a list of many pages', options, async (t) => {
  const script = Array.from({ length: 130 }, (_, i) => ({ tick: i + 1, command: 'set_data', data: i }));
  const logs = [150, 200].map((ticks) => record(`${ticks}.jsonl`, earth(...script), ticks));
  const { page, close, shows, scrub } = await view(t, browser, logs, {
    tick: 180,
    'mark-filter': 'set_data',
  });
  await shows('#difference', 'The logs agree on every tick that both have.');
  await shows('#scene.held #status', 'A (150.jsonl) ended at tick 150, so it stands still at tick 150.');
  await shows('#mark-pages', '101 to 130 of 130');
  await page.locator('#mark-pages').getByLabel('Previous page').click();
  await shows('#marks', /^51set_data/);
  await scrub(20);
  await shows('#marks [aria-current=true]', /^20set_data/);
  await close();
});

test('a log of release 0.1.0', options, async (t) => {
  const { close, shows, values } = await view(t, browser, ['tests/fixtures/logs/physics1-served.log'], {
    tick: 30,
  });
  assert.deepEqual(await values('players.mode'), ['"walking"']);
  await shows('#marks', 'join');
  await shows('#marks-note', "today's physics");
  await close();
});
