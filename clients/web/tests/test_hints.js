// What the game page tells a player about axes, aiming and seats.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { launch, options, shows, visit } from './browser.js';
import { serve } from './scene.js';

const seats = [-0.4, 0.4].map((x) => [x, 0.4, 0]);
const scenario = {
  buttons: ['fire'],
  axes: ['lean', 'lift'],
  planets: [{ radius: 60 }],
  spawns: [{ position: [0, 60.6, 0] }],
  entities: [
    { name: 'bo', kind: 'player', position: [9, 60, 0] },
    { name: 'cy', kind: 'player', position: [-9, 60, 0] },
    { name: 'car', kind: 'car', position: [2.2, 60.8, 0], driver: 'bo', tuning: { seats } },
  ],
};

test("the game page's hints", options, async (t) => {
  const { address, command, until } = await serve(t, scenario);
  const browser = await launch();
  t.after(() => browser.close());
  const { page, close } = await visit(browser, address, { name: 'ada' }, { blind: true });
  const seat = (entity, car) => command('seat', { entity, car });

  await t.test('each axis has two keys', async () => {
    await shows(page, '#buttons', 'NM lean ,. lift');
    for (const key of ['KeyM', 'Comma']) await page.keyboard.down(key);
    await until('ada', (me, { axes }) => axes?.lean === 1 && axes.lift === -1);
  });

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
