import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { metric, run, scratch, startWithUdpRelay, writeJson } from '../../typescript/tests/server.js';
import { launch, options } from './browser.js';
import { walk } from './player.js';

test('the page plays over WebTransport, falls back while UDP is blocked, and returns', options, async (t) => {
  const log = join(scratch, 'match.log');
  const server = await startWithUdpRelay(writeJson({ planets: [{ radius: 50 }] }), '--record', log);
  const browser = await launch();
  t.after(() => browser.close().then(server.stop));
  const count = (name) => metric(server.address, name);
  const lines = () => count('orrery_received_messages_total');

  server.udp.blocked = true;
  const player = await walk(browser, `http://${server.address}`);
  const playsOver = async (transport) => {
    await player.movesTo(transport);
    const [frames, linesBefore] = [await count('orrery_frames_total'), await lines()];
    const snapshots = await player.page.evaluate(() => window.orrery.session.core.get('snapshots'));
    await player.until((goal) => window.orrery.session.core.get('snapshots') > goal, snapshots + 10);
    while ((await count('orrery_frames_total')) < frames + 60) await player.page.waitForTimeout(50);
    return (await lines()) - linesBefore;
  };
  // A starved page may itself fall silent for a moment, so it gets more tries.
  const playsOverDatagrams = async () => {
    while ((await playsOver('datagrams')) > 20);
    assert.equal(await count('orrery_datagram_sessions{transport="webtransport"}'), 1);
  };

  assert.ok((await playsOver('stream')) > 30);
  server.udp.blocked = false;
  await playsOverDatagrams();
  server.udp.rebind();
  await playsOverDatagrams();
  server.udp.blocked = true;
  assert.ok((await playsOver('stream')) > 30);
  assert.ok((await count('orrery_datagram_fallbacks_total')) > 0);
  server.udp.blocked = false;
  await playsOverDatagrams();

  assert.ok((await count('orrery_round_trip_seconds_count')) > 0);
  assert.deepEqual([await count('orrery_resumes_total'), await count('orrery_bad_messages_total')], [0, 0]);
  await server.stop();
  assert.ok(JSON.parse(run('replay', log, '--json')).identical);
});
