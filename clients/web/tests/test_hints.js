// What the game page tells a player about aiming and seats.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from 'orrery-client/node';
import { run, start, writeJson } from '../../typescript/tests/server.js';
import { launch, options, visit } from './browser.js';

const seats = [-0.4, 0.4].map((x) => [x, 0.4, 0]);
const scenario = writeJson({
  buttons: ['fire'],
  planets: [{ radius: 60 }],
  spawns: [{ position: [0, 60.6, 0] }],
  entities: [
    { name: 'bo', kind: 'player', position: [9, 60, 0] },
    { name: 'cy', kind: 'player', position: [-9, 60, 0] },
    { name: 'car', kind: 'car', position: [2.2, 60.8, 0], driver: 'bo', tuning: { seats } },
  ],
});
process.env.ORRERY_SECRET = run('token', '--new-secret').trim();

test("the game page's hints", options, async (t) => {
  const server = await start('serve', scenario, '--allow-guests');
  const browser = await launch();
  t.after(() => browser.close().then(server.stop));
  const { page, close } = await visit(browser, server.address, { name: 'ada', graphics: 'plain' });
  const token = run('token', '--role', 'referee').trim();
  const referee = await connect(server.address, { role: 'referee', token });
  t.after(() => referee.close());
  const seat = async (entity, car) =>
    assert.ok((await referee.request({ type: 'command', command: 'seat', entity, car })).ok);

  await t.test('a game that shoots has a crosshair in the middle', async () => {
    await page.locator('#crosshair').waitFor();
    const middleOf = async (selector) => {
      const { x, y, width, height } = await page.locator(selector).boundingBox();
      return [x + width / 2, y + height / 2].map(Math.round);
    };
    assert.deepEqual(await middleOf('#crosshair'), await middleOf('#picture'));
  });

  await t.test("a passenger's seat is offered while it is free", async () => {
    await page.locator('#prompt', { hasText: 'E: ride' }).waitFor();
    await seat('cy', 'car');
    await page.locator('#prompt').waitFor({ state: 'hidden' });
    await seat('bo', null);
    await page.locator('#prompt', { hasText: 'E: drive' }).waitFor();
  });
  await close();
});
