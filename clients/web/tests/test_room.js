// The game page's room: who is in it, who the tab is, and what it says when it is turned away.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { test } from 'node:test';
import { startWithUdpRelay, writeJson } from '../../typescript/tests/server.js';
import { launch, open, options, playing, shows, visit } from './browser.js';
import { at, serve, token } from './scene.js';

const DESKTOP = { viewport: { width: 1000, height: 600 }, blind: true };
const plain = { planets: [{ radius: 200 }] };
const browser = await launch();

const entityOf = (page) => page.evaluate(() => window.orrery.client.welcome.entity);
const lists = (page, names) =>
  page.waitForFunction(
    (names) => `${[...document.getElementById('players').children].map((one) => one.textContent)}` === names,
    `${names}`,
  );
/** Each way on loads the page again. */
const choose = (page, label) =>
  Promise.all([page.waitForEvent('load'), page.click(`button:text-is("${label}")`)]);

async function answer(page, field, text) {
  await page.fill(field, text);
  await page.press(field, 'Enter');
}

function expiredToken() {
  const signed = [{ alg: 'HS256' }, { room: '*', exp: 1 }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${signed}.${createHmac('sha256', process.env.ORRERY_SECRET).update(signed).digest('base64url')}`;
}

async function keepsItsPlayer(t) {
  const { address, referee, until } = await serve(t, plain, '--grace', '600');
  const { page, close } = await visit(browser, address, { name: 'ada' }, DESKTOP);
  const id = await entityOf(page);
  const players = () => [...referee.world.definitions.values()].map(({ id, name }) => [id, name]);

  await t.test('through a change of name, which others see', async () => {
    await answer(page, '#name', '<b>Lovelace');
    await until('<b>Lovelace');
    await lists(page, ['<b>Lovelace']);
    assert.deepEqual(players(), [[id, '<b>Lovelace']]);
  });

  await t.test('through a reload', async () => {
    await page.reload();
    await playing(page);
    assert.deepEqual([await entityOf(page), await page.inputValue('#name')], [id, '<b>Lovelace']);
    await until('<b>Lovelace');
    assert.deepEqual(players(), [[id, '<b>Lovelace']]);
  });

  await t.test('through a new name in the address', async () => {
    await page.goto(`http://${address}/?name=bo`);
    await until('bo');
    assert.deepEqual(players(), [[id, 'bo']]);
  });

  await t.test('through a name that the server refuses', async () => {
    await answer(page, '#name', 'a\tb');
    await shows(page, '#news', 'control characters');
    await page.reload();
    await playing(page);
    assert.deepEqual([await entityOf(page), await page.inputValue('#name')], [id, 'bo']);
  });

  await t.test('a duplicate is another player, who asks for a short grace when it closes', async () => {
    // A window that a page opens gets a copy of its storage, as a duplicated tab does.
    const [twin] = await Promise.all([page.waitForEvent('popup'), page.evaluate(() => void open(location))]);
    await playing(twin);
    const other = await entityOf(twin);
    assert.deepEqual(players(), [
      [id, 'bo'],
      [other, 'bo'],
    ]);
    const left = referee.next('event', ({ kind }) => kind === 'leave');
    await twin.close({ runBeforeUnload: true });
    await page.goto('about:blank').then(() => page.goBack());
    await playing(page);
    assert.equal(await entityOf(page), id);
    await close();
    assert.equal((await left).entity, other); // long before the server's own 600 s
  });
}

async function showsTheRoom(t) {
  const flags = ['--scenario', 'scenarios/galaxy.json', '--max-players', '2', '--grace', '600'];
  const { address, join, command, referee } = await serve(t, 'scenarios/default.json', ...flags);
  const { page, close } = await open(browser, address, { room: 'blue', scenario: 'galxy' }, DESKTOP);
  const load = (rest) => page.goto(`http://${address}/?${rest}`);

  await t.test('a wrong scenario offers the right ones', async () => {
    await shows(page, '#notice', 'no scenario named “galxy”');
    await choose(page, 'Play galaxy');
    await shows(page, 'summary', 'Room blue · 2 players');
    await shows(page, '#own', 'launch star');
    assert.equal(await page.inputValue('#link'), `http://${address}/?room=blue&scenario=galaxy`);
  });

  await t.test('a room that plays another scenario says so', async () => {
    await load('scenario=galaxy&name=ada');
    await shows(page, '#notice', /not playing “galaxy”.*“default”/s);
    await page.click('text=Stay here');
    await shows(page, 'summary', 'Room main · only you');
    await page.locator('#empty').waitFor();
    const id = await entityOf(page);
    await page.goto(await page.inputValue('#link'));
    await playing(page);
    assert.equal(await entityOf(page), id);
  });

  await t.test('shows the way to the moon and back, until told not to', async () => {
    await shows(page, '#own', 'To the moon');
    await shows(page, '#marker', /^1\d m$/);
    const entity = await entityOf(page);
    await command('teleport', { entity, ...at(13.97, -11.52) });
    await shows(page, '#own', 'You are on the moon');
    await page.uncheck('#guided');
    await page.locator('#own').waitFor({ state: 'hidden' });
    await page.locator('#marker').waitFor({ state: 'hidden' });
  });

  await t.test('lists those who come and go', async () => {
    const friend = await join({ name: '<i>bo' });
    await lists(page, ['ada', '<i>bo']);
    friend.close();
    await lists(page, ['ada']);
  });

  await t.test('a wrong room name can be typed again, and leaves nobody behind', async () => {
    const left = referee.next('event', ({ kind }) => kind === 'leave');
    await answer(page, '#room', 'my room');
    await shows(page, '#notice', /no room named “my room”.*A-Z/s);
    assert.equal((await left).reason, 'left');
    await answer(page, '#answer', 'my-room');
    await shows(page, 'summary', 'Room my-room · only you');
  });

  await t.test('a wrong or expired token can be replaced, and no link holds it', async () => {
    await load('room=red&token=nonsense');
    await shows(page, '#notice', 'Your token was not accepted');
    await answer(page, '#answer', expiredToken());
    await shows(page, '#notice', 'Your token has expired');
    await answer(page, '#answer', `http://${address}/#token=${token('--room', 'red', '--name', 'Countess')}`);
    await lists(page, ['Countess']);
    await page.context().grantPermissions(['clipboard-read']);
    await page.click('#invite');
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), `http://${address}/?room=red`);
    await answer(page, '#name', 'eve');
    await page.waitForFunction(() => document.getElementById('name').value === 'Countess');
  });

  await t.test('a full room can be watched', async () => {
    for (const name of ['cy', 'di']) await join({ name });
    await load('');
    await shows(page, '#notice', 'This room is full');
    await choose(page, 'Watch');
    await lists(page, ['cy', 'di']);
  });
  await close();
}

async function followsAnyone(t) {
  const crates = {
    kind: 'body',
    shape: { box: [1, 1, 1] },
    ...at(80, 0),
    repeat: [{ count: 6, lon_deg: 60 }],
  };
  const world = { ...plain, spawns: [at(-90, 0), at(0, 0)], entities: [crates] };
  const { address, join, until } = await serve(t, world, '--view-limit', '4');
  const [ada, bo] = [await join({ name: 'ada' }), await join({ name: 'bo' })];
  const { page, close } = await visit(browser, address, { role: 'spectator' }, DESKTOP);
  const looksThrough = async ({ welcome }, name) => {
    const { camera } = await until(name, (me) => me.grounded);
    await shows(page, '#prompt', `Following ${name}`);
    await page.waitForFunction(
      ([id, [x, y, z]]) =>
        window.orrery.entities.has(id) && window.orrery.eye.position.distanceTo({ x, y, z }) < 0.1,
      [welcome.entity, camera.position],
    );
  };
  await lists(page, ['ada', 'bo']);
  assert.equal(await page.evaluate((id) => window.orrery.entities.has(id), ada.welcome.entity), false);
  await page.click('#players >> text=ada');
  await looksThrough(ada, 'ada');
  await page.keyboard.press('KeyC');
  await looksThrough(bo, 'bo');
  bo.close();
  await page.locator('#prompt').waitFor({ state: 'hidden' });
  await close();
}

async function leavesOutAName(t) {
  const { address } = await serve(t, plain);
  const { page, close } = await open(browser, address, { name: 'x'.repeat(129) }, DESKTOP);
  await choose(page, 'Leave it out');
  await playing(page);
  await close();
}

async function namesItsTransport(t) {
  const { address, stop, udp } = await startWithUdpRelay(writeJson(plain), '--allow-guests');
  t.after(stop);
  const { page, close } = await visit(browser, address, {}, DESKTOP);
  await shows(page, '#panel', 'datagrams (WebTransport)');
  udp.blocked = true;
  await shows(page, '#panel', 'stream (WebSocket)');
  await close();
}

// Side by side, since the first ends by waiting for a grace period.
test('the game page', { ...options, concurrency: 2 }, async (t) => {
  t.after(() => browser.close());
  await Promise.all([
    t.test('a tab keeps its player', keepsItsPlayer),
    t.test('the room', showsTheRoom),
    t.test("a spectator follows a player who is beyond the view's limit", followsAnyone),
    t.test('a name in the address that is too long can be left out', leavesOutAName),
    t.test('it says which transport it is on', namesItsTransport),
  ]);
});
