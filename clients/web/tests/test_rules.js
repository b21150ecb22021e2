// The pages with a game that they know nothing of: tests/rules/herald.c.
import assert from 'node:assert/strict';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect } from 'orrery-client/node';
import { scratch, start, writeJson } from '../../typescript/tests/server.js';
import { launch, options, shows, visit } from './browser.js';

const built = readFileSync(join(process.env.ORRERY_WEB, '../rules/herald.wasm'), 'latin1');
const rules = join(scratch, 'herald.wasm');
writeFileSync(rules, built, 'latin1');
const scenario = writeJson({
  ...JSON.parse(readFileSync('tests/rules/herald.json', 'utf8')),
  rules,
});

test("a game's rules on the pages", options, async (t) => {
  const log = join(scratch, 'rules.jsonl');
  const server = await start('serve', scenario, '--record', log, '--watch');
  const browser = await launch();
  t.after(() => browser.close().then(server.stop));
  const { page, close } = await visit(
    browser,
    server.address,
    { name: 'ada', graphics: 'plain' },
    { blind: true },
  );
  const friend = await connect(server.address, { name: 'bo' });
  t.after(() => friend.close());

  await t.test('says which keys hold its buttons', () => shows(page, '#buttons', 'Q speak F mend C crouch'));

  await t.test('shows fields and events as text', async () => {
    const cheer = friend.next('game');
    await shows(page, '#own-fields', 'team<b>redreadyno');
    await page.keyboard.press('KeyQ');
    await shows(page, '#news p', '<b>Hurrah');
    await shows(page, '#news p', 'ada: hint (4)');
    await shows(page, '#own-fields', 'readyyeshome1, 0.1, -3hand4');
    await shows(page, '#room-fields', /^score0, 1<i>leaderada$/);
    await shows(page, '#labels span', 'bo blue');
    await shows(page, '#labels span', 'damage 0.25');
    assert.equal(await page.locator('b, i').count(), 0);
    assert.deepEqual([(await cheer).event, (await cheer).vector], ['cheer', [1, 2, 3]]);
    assert.deepEqual((await friend.next('snapshot')).statics, [{ id: 1, fields: { damage: 0.25 } }]);
  });

  await t.test('the page and the library say what they saw', async () => {
    await shows(page, '#own-fields', /lag([2-9]|10)/);
    friend.input({});
    await friend.next('snapshot', () => friend.me.fields.lag > 0);
  });

  await t.test('a crouching player is lower, for itself and for others', async () => {
    const isLow = (id) => page.waitForFunction((id) => window.orrery.entities.get(id)?.height === 0.6, id);
    await page.keyboard.down('KeyC');
    await isLow(await page.evaluate(() => window.orrery.client.welcome.entity));
    await page.keyboard.up('KeyC');
    const crouching = setInterval(() => friend.input({ buttons: ['crouch'] }), 100);
    await isLow(friend.welcome.entity).finally(() => clearInterval(crouching));
  });

  await t.test('predicts with a module that is swapped in', async () => {
    writeFileSync(`${rules}.new`, built.replace('hand\0', 'deck\0'), 'latin1');
    renameSync(`${rules}.new`, rules);
    await page.waitForFunction(() => window.orrery.session.own?.fields?.deck === 3);
    await page.keyboard.press('KeyQ');
    await shows(page, '#own-fields', 'deck4');
  });

  await t.test("shows its car's fields", async () => {
    await page.keyboard.press('KeyE');
    await shows(page, '#own-fields', 'car tank1');
  });

  await t.test('the viewer shows them too', async () => {
    const { tick } = await friend.next('snapshot');
    await close();
    await server.stop();
    const viewer = await start('view', log);
    t.after(viewer.stop);
    const replay = await visit(browser, viewer.address, { tick, graphics: 'plain' }, { blind: true });
    await shows(replay.page, '#room-fields', 'score0, 2');
    await shows(replay.page, '#own-fields', 'deck4');
    await replay.close();
  });
});
