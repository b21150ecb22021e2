// The example race as `make race` runs it, seen from the page while its programs die.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { scratch, start } from '../../typescript/tests/server.js';
import { launch, options, shows, visit } from './browser.js';

async function play(address) {
  const env = { ...process.env, BOTS: '1', STATE: scratch };
  const stdio = ['ignore', 'pipe', 'ignore'];
  const script = spawn('examples/race/play.sh', ['--listen', address, '--grace', '120'], {
    env,
    stdio,
    detached: true,
  });
  const closed = once(script, 'close');
  await once(createInterface(script.stdout), 'line');
  const kill = (pattern) =>
    process.kill(Number(execFileSync('pgrep', ['-g', script.pid, '-f', pattern])), 'SIGKILL');
  let stopped;
  return { kill, ctrlC: () => (stopped ??= process.kill(-script.pid, 'SIGINT') && closed) };
}

test('the race goes on, with its times', options, async (t) => {
  const { address, stop } = await start('serve'); // to find a port that each server can take
  await stop();
  let game = await play(address);
  const browser = await launch();
  t.after(() => Promise.all([browser.close(), game.ctrlC()]));
  const { page, close } = await visit(browser, address, { name: 'ada' }, { blind: true });
  const id = await page.evaluate(() => window.orrery.client.welcome.entity);

  /** Once the bot has passed more gates than this. */
  async function raceAfter(gates) {
    const found = await page.waitForFunction((gates) => {
      const { status, world, welcome } = window.orrery.client;
      const { start, racers = [] } = world.data;
      const bot = racers.find(({ name }) => name === 'bot 1');
      return (
        status === 'open' &&
        racers.length === 2 &&
        bot?.passed > gates && { start, me: welcome.entity, ...bot }
      );
    }, gates);
    return found.jsonValue();
  }

  let last = await raceAfter(0);
  const goesOn = async () => {
    const next = await raceAfter(last.passed + 1); // the very next may have been on its way
    assert.deepEqual([next.start, next.id, next.me], [last.start, last.id, id]);
    assert.ok(next.time > last.time);
    await shows(page, '#board', /bot 1 +lap \d\/3 +[1-9]\d*\.\d\d/);
    await shows(page, '#own', 'Place 2');
    last = next;
  };

  await t.test('after its referee and its bot are killed', async () => {
    game.kill('referee.py');
    game.kill('bot.py');
    await goesOn();
  });

  await t.test('after its server is killed', async () => {
    game.kill(' serve ');
    await goesOn();
  });

  await t.test('after Ctrl-C and another start', async () => {
    await game.ctrlC();
    await shows(page, '#status', 'Reconnecting');
    game = await play(address);
    await goesOn();
  });

  await t.test('after a reload and a change of name', async () => {
    await page.goto(`http://${address}/?name=Lovelace`);
    await shows(page, '#board', '2 Lovelace');
    assert.equal((await raceAfter(0)).start, last.start);
  });
  await close();
});
