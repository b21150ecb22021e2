import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { start, writeJson } from '../../typescript/tests/server.js';
import { launch, options, shareOfPixels, visit } from './browser.js';

const level = (radius, color, crates) => ({
  planets: [{ radius, color }],
  entities: [
    {
      kind: 'body',
      shape: { box: [1, 1, 1] },
      at: { lat_deg: 80 },
      repeat: [{ count: crates, lon_deg: 60 }],
    },
  ],
});
const red = (red, green, blue) => red > 1.5 * green && red > 1.5 * blue;

async function untilRed(page, wanted) {
  while ((await shareOfPixels(page, red)) > 0.1 !== wanted);
}

test('the pages follow saves under --watch', options, async (t) => {
  const path = writeJson(level(40, '#4a4', 1));
  const server = await start('serve', path, '--watch', '--record', `${path}.log`);
  const browser = await launch();
  t.after(() => browser.close().then(server.stop));
  const game = await visit(browser, server.address, { graphics: 'plain' });
  const { page } = game;
  const self = () => page.waitForFunction(() => window.orrery.session.own).then((own) => own.jsonValue());
  const before = await self();
  await untilRed(page, false);

  writeFileSync(path, '{"planets": [{"<b>radius": 1}]}');
  await page.locator('#fault', { hasText: '<b>radius' }).waitFor();
  writeFileSync(path, JSON.stringify(level(60, '#c22', 5)));
  await page.locator('#fault').waitFor({ state: 'hidden' });
  await page.waitForFunction(() => Math.hypot(...(window.orrery.session.own?.position ?? [])) > 60);
  await untilRed(page, true);
  assert.equal((await self()).id, before.id);
  assert.equal(await page.evaluate(() => window.orrery.client.failure), undefined);
  const { tick } = await page.evaluate(() => window.orrery.session.snapshot);
  await game.close();
  await server.stop();

  const viewer = await start('view', `${path}.log`);
  t.after(viewer.stop);
  const replay = await visit(browser, viewer.address, { graphics: 'plain', tick });
  await untilRed(replay.page, true);
  await replay.page.evaluate((tick) => window.orrery.seek(tick), 0);
  await replay.page.waitForFunction(() => window.orrery.stage.planets[0].radius === 40);
  await replay.close();
});
