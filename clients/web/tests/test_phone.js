// The game page on a phone, with real fingers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { launch, options, PHONE, playing, shows, visit } from './browser.js';
import { at, serve, speed } from './scene.js';

const LONG = 'open_the_very_heavy_door';
const scenario = {
  planets: [{ radius: 200 }],
  buttons: ['fire', 'sprint', ...Array.from({ length: 14 }, (_, i) => `${LONG}_${i}`)],
  axes: ['lean', ...Array.from({ length: 7 }, (_, i) => `a_long_axis_${i}`)],
  car: { top_speed: 8 },
  spawns: [at(0, 0)],
  entities: [{ name: 'car', kind: 'car', ...at(0, 20) }],
};

/** Any number at once, through the browser's own input. */
class Fingers {
  points = new Map();

  static async on(page) {
    return Object.assign(new Fingers(), { page, session: await page.context().newCDPSession(page) });
  }

  send(type, touchPoints = [...this.points.values()]) {
    return this.session.send('Input.dispatchTouchEvent', { type, touchPoints });
  }

  /** In the middle of an element, or a share of the way down it. */
  async press(id, selector, down = 0.5) {
    const { x, y, width, height } = await this.page.locator(selector).boundingBox();
    this.points.set(id, { id, x: x + width / 2, y: y + height * down });
    await this.send('touchStart');
  }

  async slide(id, right, down) {
    const { x, y } = this.points.get(id);
    this.points.set(id, { id, x: x + right, y: y + down });
    await this.send('touchMove');
  }

  async lift(...ids) {
    for (const id of ids) {
      await this.send('touchEnd', [this.points.get(id)]);
      this.points.delete(id);
    }
  }
}

/** Runs in the page: whatever is off the screen, covers something else, cuts its text or is too small to press. */
function misfits() {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const name = (one) => one.id || one.textContent;
  const faults = [];
  const cards = shown('#hud > :not(#extras, #thumb, #game), #game > .card, .key, .slider, #notice');
  const open = document.querySelector('#menu[open]');
  for (const one of cards) {
    const a = one.getBoundingClientRect();
    if (a.left < 0 || a.top < 0 || a.right > innerWidth || a.bottom > innerHeight)
      faults.push(`${name(one)} is off`);
    if (one.parentElement.id === 'game' && a.bottom > one.parentElement.getBoundingClientRect().bottom + 1)
      faults.push(`${name(one)} is cut`);
    if (one.matches('.key, .slider') && Math.min(a.width, a.height) < 44)
      faults.push(`${name(one)} is small`);
    for (const other of open ? [] : cards) {
      const b = other.getBoundingClientRect();
      if (one !== other && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
        faults.push(`${name(one)} covers ${name(other)}`);
    }
  }
  for (const one of shown('#hud :is(.card, .key, span, button, #players), #notice'))
    if (
      one.clientWidth &&
      (one.scrollWidth > one.clientWidth + 1 ||
        (!one.matches('#menu, #players') && one.scrollHeight > one.clientHeight + 1))
    )
      faults.push(`${name(one)} is cut`);
  return faults;
}

test('the game page on a phone', options, async (t) => {
  const { address, join, referee, command, until } = await serve(t, scenario);
  const browser = await launch();
  t.after(() => browser.close());
  const { page, close } = await visit(browser, address, { name: 'ada' }, { ...PHONE, blind: true });
  const fingers = await Fingers.on(page);
  const { id: entity } = await until('ada');
  await join({ name: 'W'.repeat(128) });
  const key = (text) => `.key:has-text("${text}")`;

  for (const [way, width, height] of [
    ['upright', 390, 844],
    ['sideways', 844, 390],
  ]) {
    await t.test(`${way}, five fingers walk, look, jump, press a button and hold an axis`, async () => {
      await page.setViewportSize({ width, height });
      await command('teleport', { entity, ...at(10, 0) });
      const before = await until('ada', (me) => me.grounded);
      await fingers.press(1, '#stick');
      await fingers.slide(1, 0, -90);
      await fingers.press(2, '#picture', 0.25);
      await fingers.press(3, key('door 13'));
      await fingers.press(4, '.slider:has-text("lean")');
      await fingers.slide(4, -60, 0);
      await fingers.slide(2, 100, 0);
      await until('ada', (me) => me.grounded && speed(me) > 4.9);
      const turn = ({ camera }) =>
        Math.acos(camera.forward.reduce((sum, part, i) => sum + part * before.camera.forward[i], 0));
      const all = until(
        'ada',
        (me, { move, jump, buttons, axes }) =>
          !me.grounded &&
          turn(me) > 0.4 &&
          jump &&
          move?.[1] === 1 &&
          axes?.lean === -1 &&
          `${buttons}` === `${LONG}_13`,
      );
      await fingers.press(5, '#jump');
      await all;
      await fingers.lift(3, 4, 5);
      await until(
        'ada',
        (me, { move, jump, buttons, axes }) => move?.[1] === 1 && !jump && !buttons && !axes,
      );
      await fingers.lift(1, 2);
      await until('ada', (me) => speed(me) < 0.01);
    });

    await t.test(`${way}, all text fits`, async () => {
      await command('set_data', {
        data: { text: ` 1 ${'Bartholomew'.padEnd(12)} lap 1/3   12.00\n`.repeat(4) },
      });
      await command('set_data', {
        entity,
        data: { text: 'Walk round the cube to the star, which flies you home' },
      });
      await shows(page, '#own', 'Walk');
      await shows(page, '#head-count', '2 players');
      assert.deepEqual(await page.evaluate(misfits), []);
      await page.tap('summary');
      await shows(page, '#players span', 'WWW');
      assert.deepEqual(await page.evaluate(misfits), []);
      await page.tap('summary');
    });
  }

  await t.test('a tap shorter than a tick is a press', async () => {
    const pressed = referee.next('event', ({ button }) => button === 'fire');
    await page.tap(key('fire'));
    await pressed;
  });

  await t.test('a touch that the system takes away lets go', async () => {
    await fingers.press(1, '#stick');
    await fingers.slide(1, 90, 0);
    await until('ada', (me) => speed(me) > 1);
    await fingers.send('touchCancel', []);
    fingers.points.clear();
    await until('ada', (me) => speed(me) < 0.01);
  });

  await t.test('gets into a car, drives, brakes and gets out', async () => {
    await command('teleport', { entity, ...at(0, 19.3) });
    await page.tap(key('drive'));
    await shows(page, '#prompt', /^\d+ km\/h$/);
    assert.deepEqual(await page.evaluate(misfits), []);
    await fingers.press(1, '#go');
    await fingers.press(2, '#stick');
    await fingers.slide(2, 90, 0);
    await until('ada', (me, { move }) => speed(me) > 3 && `${move}` === '1,1');
    await fingers.lift(1, 2);
    await fingers.press(1, '#brake');
    await fingers.press(2, key('hand brake'));
    await until('ada', (me, { brake, handbrake }) => speed(me) < 0.1 && brake === 1 && handbrake);
    await fingers.lift(1, 2);
    await page.tap(key('get out'));
    await until('ada', (me) => me.mode === 'walking');
  });

  await t.test('a spectator follows a player, and flies away, by touch', async () => {
    await page.tap('summary');
    await Promise.all([page.waitForEvent('load'), page.tap('#role')]);
    await playing(page);
    await page.tap('#players button');
    await shows(page, '#prompt', 'Following WWW');
    assert.deepEqual(await page.evaluate(misfits), []);
    const { position, forward, up } = (await until('W'.repeat(128), (me) => me.grounded)).camera;
    const eyeIs = (check, ...args) => page.waitForFunction(check, { position, forward, up, args });
    await eyeIs(({ position }) =>
      window.orrery.eye.position.toArray().every((x, i) => Math.abs(x - position[i]) < 0.1),
    );
    await fingers.press(1, '#stick');
    await fingers.slide(1, 0, -90);
    await fingers.press(2, key('up'));
    await fingers.press(3, '#picture', 0.25);
    await fingers.slide(3, 150, 0);
    await eyeIs(({ position, forward: [x, y, z] }) => {
      const { eye } = window.orrery;
      return (
        eye.position.length() > 208 &&
        eye.forward.dot({ x, y, z }) < 0.9 &&
        Math.hypot(eye.position.x - position[0], eye.position.y - position[1]) > 5
      );
    });
    await page.locator('#prompt').waitFor({ state: 'hidden' });
  });

  await close();
});
