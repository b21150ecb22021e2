// The replay viewer on a match that was really served.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { connect } from 'orrery-client/node';
import { run, scratch, start, writeJson } from '../../typescript/tests/server.js';
import { launch, options } from './browser.js';
import { linesOf, openViewer, verdict, view } from './viewer.js';

const browser = await launch();
after(() => browser.close());

const presses = (entity, ...ticks) =>
  ticks.flatMap((tick) => [true, false].map((jump, i) => ({ tick: tick + i, entity, jump })));

/** Plays herald.c with a third jump, and with frames that are late, merged, held and missing. */
async function serveMatch(log) {
  const herald = JSON.parse(readFileSync('tests/rules/herald.json', 'utf8'));
  herald.rules = join(process.env.ORRERY_WEB, '../rules/herald.wasm');
  herald.axes = ['lean'];
  herald.entities.push(
    { name: 'bo', kind: 'player', position: [-2, 60.5, 3] },
    {
      name: 'post',
      kind: 'static',
      shape: { sphere: 0.1 },
      position: [0, 90, 0],
      repeat: [{ count: 2000, position: [0, 1, 0] }],
    },
  );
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
  const { address, page, close, shows, isAt, scrub, field, values } = await view(t, browser, [log], {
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

  await t.test('finds one of thousands of entities by keyboard', async () => {
    assert.equal(await page.locator('#entities button').count(), 50);
    await page.locator('#entity-filter').fill('id 2004');
    await page.locator('#entity-pages').waitFor({ state: 'hidden' });
    await page.keyboard.press('Tab');
    await page.keyboard.press('Space');
    assert.deepEqual(await values('statics.position[1]'), ['2089']);
    assert.equal(await page.locator('#pause').innerText(), 'Play');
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
    const picture = (page) =>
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
    const copied = new URL(await page.evaluate(() => navigator.clipboard.readText()));
    const other = await openViewer(browser, address, Object.fromEntries(copied.searchParams));
    await Promise.all([other.isAt(40), other.shows('#remarks', 'jump'), other.shows('#marks', 'said')]);
    assert.deepEqual(await picture(other.page), await picture(page));
    await other.close();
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

  await close();
});
