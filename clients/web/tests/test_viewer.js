import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { connect } from 'orrery-client/node';
import { run, scratch, start, writeJson } from '../../typescript/tests/server.js';
import { drawNothing, grass, options, shareOfPixels } from './browser.js';
import { close, field, isAt, linesOf, page, record, scrub, shows, values, verdict, view } from './viewer.js';

after(close);

const EARTH = 6371000;
const presses = (entity, ...ticks) =>
  ticks.flatMap((tick) => [true, false].map((jump, i) => ({ tick: tick + i, entity, jump })));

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
  await view([a, b]);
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
    await page.addInitScript(drawNothing);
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
});

test('a difference of one bit, which draws no ghost', options, async () => {
  const a = record('one.jsonl', earth(), 200);
  const lines = linesOf(a);
  const place = lines.findIndex((line) => line.startsWith('{"type":"keyframe","tick":120,'));
  lines[place] = lines[place].replace(/("id":2,.*?"extent":)1/, '$10.9999999999999999');
  await view([a, rewrite('other.jsonl', lines)]);
  await shows(
    '#difference',
    /The state parts first, at tick 120.*bo \(id 2\): players.camera.extent.*1 ULP apart/s,
  );
  assert.deepEqual(await values('players.camera.extent'), ['1', '0.9999999999999999']);
  assert.deepEqual(await page.locator('#fields .differs th').allTextContents(), ['players.camera.extent']);
});

test('a clip that is damaged and cut short', options, async () => {
  const clip = join(scratch, 'clip.jsonl');
  run('clip', record('whole.jsonl', earth(), 400), clip, '--from', '100');
  const lines = linesOf(clip).filter((line) => !(JSON.parse(line).tick > 290));
  lines[lines.findIndex((line) => JSON.parse(line).tick === 200)] = '{oops';
  const query = { tick: 0, camera: 'x', eye: '1_2', select: -1, span: 7 };
  await view([rewrite('bad.jsonl', lines)], query);
  await shows('#status', 'This is the first tick of bad.jsonl, and not of the match.');
  await shows('#warnings', /ticks 200 to 240 are missing: .*line \d+.*cut short.*after tick 290.*is a clip/s);
  await scrub(230);
  await shows('#scene.held #status', 'bad.jsonl is damaged here, so it stands still at tick 199.');
  await scrub(241);
  assert.deepEqual(await values('players.id'), ['1']);
  await scrub(290);
  await shows('#status', 'bad.jsonl breaks off here.');
});

test('a first log that is the shorter, and a list of many pages', options, async () => {
  const script = Array.from({ length: 130 }, (_, i) => ({ tick: i + 1, command: 'set_data', data: i }));
  const logs = [150, 200].map((ticks) => record(`${ticks}.jsonl`, earth(...script), ticks));
  await view(logs, {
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
});

test('a log of release 0.1.0', options, async () => {
  await view(['tests/fixtures/logs/physics1-served.log'], {
    tick: 30,
  });
  assert.deepEqual(await values('players.mode'), ['"walking"']);
  await shows('#marks', 'join');
  await shows('#marks-note', "today's physics");
});

test('the lists of players follow a change of name', options, async () => {
  const log = join(scratch, 'renamed.jsonl');
  const server = await start('serve', writeJson({ planets: [{ radius: 200 }] }), '--record', log);
  const ada = await connect(server.address, { name: 'ada' });
  const before = await ada.next('snapshot');
  ada.send({ type: 'rename', name: 'Lovelace' });
  const { tick } = await ada.next('event', ({ kind }) => kind === 'retune');
  await Promise.all([ada.close(), server.stop()]);
  await view([log], { tick: before.tick });
  await shows('#player', 'ada');
  await scrub(tick);
  await Promise.all([shows('#player', 'Lovelace'), shows('#camera', 'Lovelace')]);
});

/** Plays herald.c with a third jump, and with frames that are late, merged, held and missing. */
async function serveMatch(log) {
  const herald = JSON.parse(readFileSync('tests/rules/herald.json', 'utf8'));
  herald.rules = join(process.env.ORRERY_WEB, '../rules/herald.wasm');
  herald.axes = ['lean'];
  herald.entities.push({ name: 'bo', kind: 'player', position: [-2, 60.5, 3] });
  herald.script = [
    ...presses('bo', 20, 25, 30),
    { tick: 40, entity: 'bo', buttons: ['speak'], axes: { lean: -0.5 }, look: [0.01, 0] },
    { tick: 45, entity: 'bo', buttons: [], look: [0, 0] },
  ];
  process.env.ORRERY_SECRET = 'a secret that is only for this test';
  const server = await start('serve', writeJson(herald), '--record', log, '--allow-guests');
  const referee = await connect(server.address, {
    role: 'referee',
    token: run('token', '--role', 'referee').trim(),
  });
  const ada = await connect(server.address, { name: '<i>ada' });
  const waitTicks = async (ticks) => {
    const { tick } = await ada.next('snapshot');
    await ada.next('snapshot', (snapshot) => snapshot.tick > tick + ticks);
  };
  await waitTicks(10);
  for (let i = 0; i < 60; i++) ada.input({ move: [0, 0.25] });
  await waitTicks(80);
  ada.input({ tick: 5, jump: true });
  referee.send({ type: 'command', command: 'message', data: { text: '<b>Well played' } });
  referee.send({ type: 'command', command: 'set_data', data: { winner: '<b>bo' } });
  await waitTicks(10);
  await Promise.all([ada.close(), referee.close(), server.stop()]);
}

test('a served match', options, async (t) => {
  const log = join(scratch, 'served.jsonl');
  await serveMatch(log);
  await view([log], {
    tick: 10,
  });
  const lane = (name) => page.locator(`.lane[data-name=${name}]`);
  const noted = (wanted) =>
    linesOf(log)
      .map(JSON.parse)
      .find(({ inputs }) => inputs?.some(wanted)).tick;

  await t.test('shows a third jump, and why nothing came of it', async () => {
    await page
      .locator('#marks button', { hasText: 'bo: jump pressed; no jump: both jumps were used' })
      .click();
    await isAt(30);
    await shows('#remarks [aria-current=true]', /^30jump pressed; no jump: both jumps were used/);
    await shows('#remarks', '20jump pressed; first jump25jump pressed; second jump');
    assert.equal(
      await lane('jump').locator('.part0').getAttribute('d'),
      'M20 -1h1v2h-1zM25 -1h1v2h-1zM30 -1h1v2h-1z',
    );
    assert.equal(await lane('jump').locator('.eaten').getAttribute('d'), 'M30 -1h1v2h-1z');
    assert.deepEqual([await values('players.jumps'), await values('input.jump')], [['2'], ['true']]);
  });

  await t.test("shows the look, and a game's own buttons and axes, by a click on the timeline", async () => {
    const { width } = await lane('look').locator('svg').boundingBox();
    await lane('look')
      .locator('svg')
      .click({ position: { x: (width * 42.5) / 300, y: 4 } });
    await shows('.lane[data-name=speak] output', 'yes');
    assert.deepEqual(await lane('look').locator('output span').allTextContents(), ['0.01', '0']);
    assert.equal(await lane('lean').locator('output').textContent(), '-0.5');
  });

  await t.test('shows frames that were merged, held, missing and late', async () => {
    await page.locator('#player').selectOption({ label: '<i>ada' });
    const late = noted((note) => note.late);
    for (const [name, tick] of [
      ['Merged', noted((note) => note.merged)],
      ['Held', noted((note) => note.repeated && note.move)],
      ['Missing', late - 1],
      ['Late', late],
    ]) {
      await scrub(tick);
      await shows('#frame-note', `${name}:`);
      assert.notEqual(await lane(name.toLowerCase()).locator('output').textContent(), '');
    }
    await shows('#remarks [aria-current=true]', new RegExp(`jump pressed.*1 late, by ${late - 5} ticks`));
  });

  await t.test('lists messages, commands, events and prints, to filter and to jump through', async () => {
    for (const [kind, text] of Object.entries({
      message: /^\d+to all: <b>Well played$/,
      command: 'set_data, data {"winner":"<b>bo"}',
      event: 'bo: omen, amount 777006',
      print: 'said',
    }))
      await shows(`#marks .kind-${kind}`, text);
    await page.locator('#mark-filter').pressSequentially('said 7');
    await page.locator('#marks button').nth(1).waitFor({ state: 'detached' });
    await page.keyboard.press('Escape');
    await page.keyboard.press('KeyP');
    await isAt(40);
    await page.locator('#mark-filter').fill('');
    await page.locator('#show-event').uncheck();
    await page.locator('#show-frames').uncheck();
    await scrub(0);
    await page.keyboard.press('KeyN');
    await isAt(30);
    await page.locator('#bar-marks .kind-print').click();
    await isAt(40);
    assert.equal(await page.locator('#marks .kind-event').count(), 0);
  });

  await t.test("inspects hidden fields and the rules', and marks those that changed", async () => {
    await page.locator('#entities button', { hasText: 'bo (player' }).click();
    await shows('#selected', 'bo (player');
    assert.deepEqual(
      [await values('fields.fate'), await values('players.coyote_ticks')],
      [['777002'], ['0']],
    );
    assert.equal(await field('fields.hand').locator('.changed').getAttribute('title'), 'Was 3');
    assert.equal(await field('players.jumps').locator('.changed').count(), 0);
    await page.locator('#entities button', { hasText: 'The room' }).click();
    assert.deepEqual([await values('fields.seed'), await values('clock.tick')], [['777004'], ['40']]);
    assert.deepEqual(await values('fields.<i>leader'), ['4']);
    assert.equal(await page.locator('section b, .items i, #state i').count(), 0);
  });

  await t.test('picks an entity in the scene', async () => {
    await page.locator('#entity-filter').fill('wall');
    await page.locator('#entities button', { hasText: 'wall' }).click();
    await shows('#selected', 'wall');
    await page.locator('#look').click();
    await page.waitForFunction(() => document.querySelector('#camera').value === '0');
    await page.locator('#picture').click({ position: { x: 140, y: 2 } });
    await shows('#selected', 'The room');
    await page.locator('#picture').click();
    await shows('#selected', 'wall (static, id 1)');
  });

  await t.test('copies an address that gives the same picture', async () => {
    const picture = () =>
      page.evaluate(() => ({
        eye: Object.values(window.orrery.eye).flatMap((part) =>
          part.toArray().map((x) => Math.round(x * 100) + 0),
        ),
        texts: ['time', 'selected', 'fields', 'lane-rows', 'marks'].map(
          (id) => document.getElementById(id).textContent,
        ),
      }));
    await values('fields.damage');
    await page.locator('#copy').click();
    await shows('#done', 'The address is copied.');
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    const before = await picture();
    await page.goto(copied);
    await Promise.all([isAt(40), shows('#remarks', 'jump'), shows('#marks', 'said')]);
    assert.deepEqual(await picture(), before);
  });

  await t.test('saves a clip that verifies', async () => {
    await page.locator('#clip-from').fill('25');
    await page.locator('#clip-end').click();
    const [download] = await Promise.all([page.waitForEvent('download'), page.locator('#save-clip').click()]);
    assert.equal(download.suggestedFilename(), 'served-25-40.log.zst');
    const { verified, compared, hash } = verdict(await download.path());
    assert.deepEqual([verified, compared, hash], [true, 16, verdict(log, '--to', '40').hash]);
    await page.locator('#clip-from').fill('41');
    await page.locator('#save-clip').click();
    await shows('#done', 'No clip was saved: its start is after its end');
  });
});

test('one of thousands of entities is found by keyboard', options, async () => {
  const repeat = [{ count: 2000, position: [0, 1, 0] }];
  const post = { name: 'post', kind: 'static', shape: { box: [1, 1, 1] }, position: [0, 90, 0], repeat };
  await view([record('posts.jsonl', { planets: [{ radius: 60 }], entities: [post] }, 100)], { tick: 1 });
  await shows('#entity-pages', '1 to 50 of 2001');
  assert.equal(await page.locator('#entities button').count(), 50);
  await page.locator('#entity-filter').fill('id 2000');
  await page.locator('#entity-pages').waitFor({ state: 'hidden' });
  await page.keyboard.press('Tab');
  await page.keyboard.press('Space');
  assert.deepEqual(await values('statics.position[1]'), ['2089']);
  assert.equal(await page.locator('#pause').innerText(), 'Play');
});
