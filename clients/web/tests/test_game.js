import assert from 'node:assert/strict';
import { test } from 'node:test';
import { relay } from '../../typescript/tests/server.js';
import { drawNothing, grass, launch, options, shareOfPixels, visit } from './browser.js';
import { at, serve, speed } from './scene.js';

const scenario = {
  planets: [{ radius: 40 }],
  car: { top_speed: 8 },
  spawns: [at(0, 0), at(8, -3)],
  entities: [
    { kind: 'car', ...at(0, 3) },
    { kind: 'body', shape: { box: [1, 1, 1] }, ...at(10, -9) },
    {
      name: 'gate',
      kind: 'zone',
      shape: { box: [6, 3, 1] },
      appearance: { style: 'gate', label: '<i>1' },
      ...at(12, 0),
    },
  ],
};

test('the game page', options, async (t) => {
  const server = await serve(t, scenario);
  const browser = await launch();
  t.after(() => browser.close());
  const link = await relay(server.address);
  const { page, close } = await visit(browser, link.address, { name: 'ada', graphics: 'plain' });
  await server.join({ name: '<b>x' });
  const { command } = server;
  const until = (accept) => server.until('ada', accept);
  const hold = async (key, accept) => {
    const done = until(accept);
    await page.keyboard.down(key);
    await done;
    await page.keyboard.up(key);
  };

  await t.test('draws the ground and the sky', async () => {
    assert.ok((await shareOfPixels(page, grass)) > 0.2);
    assert.ok((await shareOfPixels(page, (red, green, blue) => blue > red && blue > green)) > 0.1);
  });

  await t.test('shows a second player, whose name stays text', async () => {
    await page.locator('#labels span', { hasText: '<b>x' }).waitFor();
    assert.equal(await page.locator('b').count(), 0);
  });

  await t.test('redraws what a referee recolours', async () => {
    const magenta = (red, green, blue) => red > 2 * green + 30 && blue > 2 * green + 30;
    assert.equal(await shareOfPixels(page, magenta), 0);
    const { id: entity } = await until(() => true);
    await command('set_looks', { entity, color: '#f0f' });
    let share = 0;
    for (let picture = 0; picture < 50 && share === 0; picture++) share = await shareOfPixels(page, magenta);
    assert.ok(share > 0);
  });

  await page.evaluate(drawNothing);

  await t.test("shows a referee's data and messages as text, and the way to a target", async () => {
    const { id: entity } = await until(() => true);
    const shows = (id, text) =>
      page.waitForFunction(([id, text]) => document.getElementById(id).textContent === text, [id, text]);
    await page.locator('#labels span', { hasText: '<i>1' }).waitFor();
    await command('set_data', { data: { text: '1  <b>x\n2  ada' } });
    await shows('board', '1  <b>x\n2  ada');
    await command('set_data', { data: { score: 3 } });
    await shows('board', '{"score":3}');
    await command('set_data', { entity, data: { text: '<b>lap', target: 'gate' } });
    await shows('own', '<b>lap');
    await page.locator('#marker', { hasText: /^9 m$/ }).waitFor();
    // A message passes, so it is caught as it comes.
    await page.evaluate(() => {
      const note = (records) =>
        records.forEach(({ target }) => (window[`${target.id}Seen`] += target.textContent));
      new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
    });
    await command('message', { data: '<b>news' });
    await command('message', { data: { text: '<b>go', banner: true } });
    await page.waitForFunction(
      () => window.newsSeen?.includes('<b>news') && window.bannerSeen?.includes('<b>go'),
    );
    await command('set_data', { entity, data: null });
    await page.locator('#marker').waitFor({ state: 'hidden' });
  });

  await t.test('predicts with changed scenery, and does not ask for the level again', async () => {
    const { id: entity } = await until(() => true);
    await page.evaluate(() => {
      window.restarts = 0;
      window.orrery.client.on('scenery', ({ image }) => image && window.restarts++);
    });
    const predicts = (height) =>
      page.waitForFunction((height) => {
        const { own } = window.orrery.session;
        return own?.grounded && Math.abs(Math.hypot(...own.position) - height) < 2;
      }, height);
    const lift = { name: 'lift', kind: 'static', shape: { box: [4, 1, 4] } };
    await command('spawn', { entity: { ...lift, at: { lat_deg: 0, lon_deg: 0, height: 5 } } });
    await command('teleport', { entity, at: { lat_deg: 0, lon_deg: 0, height: 7 } });
    await predicts(47);
    await command('despawn', { entity: 'lift' });
    await predicts(41);
    assert.equal(await page.evaluate(() => window.restarts), 0);
  });

  await t.test('jumps', () => hold('Space', (me) => Math.hypot(...me.position) > 41.5));

  await t.test('drives', async () => {
    await page.locator('#prompt', { hasText: 'E: drive' }).waitFor();
    await until((me) => me.grounded);
    await hold('KeyE', (me) => me.mode === 'driving');
    await hold('KeyW', (me) => speed(me) > 4);
    await page.locator('#prompt', { hasText: 'km/h' }).waitFor();
    await hold('ShiftLeft', (me) => speed(me) < 0.1);
  });

  await t.test("shows the solver's wheel rays and friction circles", async () => {
    await page.keyboard.press('KeyG');
    await page.click('summary');
    await page.waitForFunction(() => window.orrery.session.snapshot.debug?.wheels.length === 4);
    assert.match(
      await page.locator('#panel').innerText(),
      /round trip\s+\d+ ms[^]*kB\/s[^]*hash\s+[0-9a-f]{16}/,
    );
    await page.click('summary');
    await page.keyboard.press('KeyG');
  });

  await t.test('gets out and walks', async () => {
    await hold('KeyE', (me) => me.mode === 'walking');
    // Out of the car's way, wherever that stopped
    await command('teleport', { entity: (await until(() => true)).id, at: { lat_deg: 0, lon_deg: 90 } });
    await hold('ArrowUp', (me) => me.grounded && speed(me) > 4.9);
    await until((me) => speed(me) < 0.01);
  });

  await t.test('turns 0.003 rad a pixel under pointer lock', async () => {
    await page.mouse.click(10, 100);
    await page.waitForFunction(() => document.pointerLockElement);
    const heading = ({ camera, up }) => {
      const rise = camera.forward.reduce((sum, part, i) => sum + part * up[i], 0);
      return camera.forward.map((part, i) => (part - rise * up[i]) / Math.sqrt(1 - rise * rise));
    };
    const before = heading(await until(() => true));
    const angle = (me) =>
      Math.acos(
        Math.min(
          heading(me).reduce((sum, part, i) => sum + part * before[i], 0),
          1,
        ),
      );
    await page.evaluate(() => document.dispatchEvent(new MouseEvent('mousemove', { movementX: 200 })));
    assert.ok(Math.abs(angle(await until((me) => angle(me) > 0.1)) - 0.6) < 0.005);
  });

  await t.test('walks at half speed on half a stick', async () => {
    await page.evaluate(
      () => (navigator.getGamepads = () => [{ connected: true, axes: [0, -0.575, 0, 0], buttons: [] }]),
    );
    await until((me) => Math.abs(speed(me) - 2.5) < 0.02);
    await page.evaluate(() => delete navigator.getGamepads);
  });

  await t.test('says when the connection is lost, and resumes', async () => {
    const { id } = await until(() => true);
    link.cut();
    await page.locator('#status', { hasText: 'Reconnecting' }).waitFor();
    link.mend();
    await page.locator('#status').waitFor({ state: 'hidden' });
    await hold('KeyW', (me) => me.id === id && speed(me) > 4.9);
  });

  await t.test('keeps sending frames when its timers stop, as in a hidden tab', async () => {
    await page.evaluate(() => {
      window.requestAnimationFrame = () => {};
      for (let timer = setTimeout(() => {}); timer > 0; timer--) clearTimeout(timer);
      const { client, session } = window.orrery;
      const first = session.core.get('frames');
      return client.next('text', () => session.core.get('frames') > first + 60).then(() => {});
    });
  });

  await close();
});
