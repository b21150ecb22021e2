// The game page passes the cases that all clients share: see tests/clients/README.md.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { test } from 'node:test';
import { start } from '../../typescript/tests/server.js';
import { launch, newContext, options } from './browser.js';

/** Runs in the page. It works the page's own controls, and reports only what a player is shown. */
function drive({ next_token }) {
  const element = (id) => document.getElementById(id);
  const report = (...words) => console.log(['<', ...words].join(' '));
  let start, walked;

  function look({ client, session, entities, eye }) {
    const here = eye && client.status === 'open' && entities.get(client.welcome.entity)?.position;
    const how = element('unpredicted').checkVisibility() ? 'unpredicted' : session.own && 'predicted';
    if (
      !here ||
      walked ||
      session.predicting === 'loading' ||
      (how === 'predicted') !== (session.predicting === 'on')
    )
      return;
    start ??= here;
    walked = how && Math.hypot(...here.map((value, axis) => value - start[axis])) > 1;
    if (walked) report('walked', how);
  }

  function readNotice({ client }) {
    if (element('notice').hidden) return;
    if (client.status === 'closed') return report('closed', client.failure.code);
    if (next_token !== undefined) report('token');
    element('answer').value = next_token ?? '';
    element('notice').requestSubmit();
  }

  function begin(game) {
    game.client.on('welcome', ({ resumed }) => {
      start = walked = undefined;
      report('welcome', resumed ? 'resumed' : 'new');
    });
    new MutationObserver((changes) => {
      for (const { textContent } of changes.flatMap(({ addedNodes }) => [...addedNodes])) {
        const name = /^(.*) joined$/.exec(textContent)?.[1];
        if (name && name !== 'ada') report('joined', name);
      }
    }).observe(element('news'), { childList: true });
    new MutationObserver(() => readNotice(game)).observe(element('notice'), { attributes: true });
    setInterval(() => look(game), 50);
    dispatchEvent(new KeyboardEvent('keydown', { code: 'KeyW' }));
  }
  Object.defineProperty(window, 'orrery', { set: begin });
}

/** An earlier release would serve its own page, so only the WebSocket goes to the case's server. */
async function split(site, game) {
  const door = createServer((near) =>
    near
      .on('error', () => {})
      .once('data', (head) => {
        const [host, port] = (/upgrade: websocket/i.test(head) ? game : site).split(':');
        near.unshift(head);
        pipeline(near, createConnection(port, host).setNoDelay(), near.setNoDelay(), () => {});
      }),
  );
  await once(door.listen(0, '127.0.0.1').unref(), 'listening');
  return `127.0.0.1:${door.address().port}`;
}

async function playCase(context, site, link) {
  const gone = new Promise((resolve) => link.on('error', () => {}).on('close', resolve));
  const settings = JSON.parse(await once(createInterface(link), 'line'));
  const page = await context.newPage();
  page.on('pageerror', (error) => link.write(`< ${error}\n`));
  page.on('console', (line) =>
    link[line.text().startsWith('< closed') ? 'end' : 'write'](`${line.text()}\n`),
  );
  await page.addInitScript(drive, settings);
  const { address, rejoin, token } = settings;
  const query = new URLSearchParams({ name: 'ada', rejoin, ...(token && { token }) });
  await page.goto(`http://${await split(site, address)}/?${query}`);
  await gone;
  await page.close();
}

test('the shared cases', options, async (t) => {
  const site = await start('serve', '--lockstep');
  const browser = await launch();
  const context = await newContext(browser, { blind: true });
  const plays = [];
  const pages = createServer((link) => plays.push(playCase(context, site.address, link)));
  await once(pages.listen(0, '127.0.0.1'), 'listening');
  t.after(() => Promise.all([browser.close(), pages.close(), site.stop()]));
  const env = { ...process.env, PAGE_PORT: pages.address().port };
  const runner = spawn(process.env.PYTHON ?? 'python3', ['-m', 'unittest', 'tests.clients.page'], {
    env,
    stdio: 'inherit',
  });
  assert.deepEqual(await once(runner, 'close'), [0, null]);
  await Promise.all(plays);
});
