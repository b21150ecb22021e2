// TLS from Node, and WebTransport from Chromium with no game on top: the server sends a ticket back.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { launch, options } from '../../web/tests/browser.js';
import { Client, connect, tcp } from '../dist/node.js';
import { metric, scratch, start, startWithUdpRelay, writeJson } from './server.js';

const world = writeJson({ planets: [{ radius: 50 }] });
const browser = await launch();
after(() => browser.close());

const [cert, key] = ['site.pem', 'site.key'].map((name) => join(scratch, name));
const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=site -addext subjectAltName=DNS:localhost';
execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'pipe' });

/** Runs in the page. */
function addHelpers(source) {
  const library = import(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })));
  window.getOffer = () =>
    new Promise((resolve) => {
      const socket = new WebSocket(location.origin.replace('http', 'ws'));
      socket.onopen = () => socket.send('{"type":"hello","protocol":1,"datagrams":true,"snapshots":false}');
      socket.onmessage = ({ data }) => JSON.parse(data).type === 'datagrams' && resolve(JSON.parse(data));
      window.socket = socket;
    });
  window.dial = async (offer) => {
    const { openDatagrams } = await library;
    const [opened, closed] = [Promise.withResolvers(), Promise.withResolvers()];
    let heard = () => {};
    const carrier = openDatagrams(offer, location.origin, {
      open: () => opened.resolve(true),
      message: (bytes) => heard(new TextDecoder().decode(bytes)),
      closed: () => (opened.resolve(false), closed.resolve()),
    });
    const echo = () => {
      const timer = setInterval(() => carrier.send(new TextEncoder().encode(offer.ticket)), 50);
      return new Promise((resolve) => (heard = resolve)).finally(() => clearInterval(timer));
    };
    window.path = { echo, closed: closed.promise, close: carrier.close };
    return opened.promise;
  };
}

async function open(t, origin) {
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  t.after(() => page.close());
  await page.goto(`${origin}/healthz`);
  await page.evaluate(addHelpers, readFileSync(new URL('../dist/datagrams.js', import.meta.url), 'utf8'));
  return {
    page,
    offer: () => page.evaluate(() => window.getOffer()),
    dial: (offer) => page.evaluate((given) => window.dial(given), offer),
    echo: () => page.evaluate(() => window.path.echo()),
  };
}

async function until(condition) {
  while (!(await condition())) await new Promise((resolve) => setTimeout(resolve, 20));
}

const SESSIONS = 'orrery_datagram_sessions{transport="webtransport"}';
const dropped = (server, cause) => metric(server.address, `orrery_dropped_packets_total{cause="${cause}"}`);

test('Node joins over TLS, and only with a certificate that it trusts', options, async (t) => {
  const server = await start('serve', world, '--tls-cert', cert, '--tls-key', key, '--require-tls');
  t.after(server.stop);
  const trust = { ca: readFileSync(cert), servername: 'localhost' };
  const client = await new Client(tcp(`tls://${server.address}`, trust)).ready();
  const seq = client.input({ move: [0, 1] });
  await client.next('snapshot', ({ ack }) => ack === seq);
  client.close();
  await assert.rejects(connect(`tls://${server.address}`), /self.signed/);
  await assert.rejects(connect(server.address), { code: 'tls_required' });
});

test('a page from https and localhost has a session until either side ends it', options, async (t) => {
  const server = await start('serve', world, '--datagrams', '--tls-cert', cert, '--tls-key', key);
  t.after(server.stop);
  const peer = await open(t, `https://${server.address.replace('127.0.0.1', 'localhost')}`);
  const offer = await peer.offer();
  assert.ok(await peer.dial(offer));
  assert.equal(await peer.echo(), offer.ticket);
  assert.equal(await metric(server.address, SESSIONS), 1);
  assert.equal(await dropped(server, 'repeated'), 0, 'a hello in two packets is no repeat');
  await peer.page.evaluate(() => window.path.close());
  await until(async () => (await metric(server.address, SESSIONS)) === 0);
  assert.ok(await peer.dial(offer));
  await peer.page.evaluate(() => (window.socket.close(), window.path.closed));
});

test('a session needs the ticket, the certificate and an origin that may connect', options, async (t) => {
  const server = await start('serve', world, '--datagrams');
  const elsewhere = await start('serve', world);
  t.after(() => Promise.all([server.stop(), elsewhere.stop()]));
  const peer = await open(t, `http://${server.address}`);
  const offer = await peer.offer();
  assert.equal(await peer.dial({ ...offer, ticket: '0'.repeat(32) }), false);
  assert.equal(await dropped(server, 'bad_ticket'), 1);
  assert.equal(await peer.dial({ ...offer, sha256: '0'.repeat(64) }), false);
  assert.equal(await (await open(t, `http://${elsewhere.address}`)).dial(offer), false);
  assert.equal(await metric(server.address, 'orrery_refusals_total{code="bad_origin"}'), 1);
  assert.equal(await metric(server.address, SESSIONS), 0);
});

test('a session outlasts new addresses, and forged, repeated and truncated packets', options, async (t) => {
  const server = await startWithUdpRelay(world);
  t.after(server.stop);
  const peer = await open(t, `http://${server.address}`);
  const offer = await peer.offer();
  assert.ok(await peer.dial(offer));
  for (let move = 0; move < 6; move++) {
    await peer.echo();
    server.udp.rebind();
    await peer.echo();
  }
  const faults = {
    forged: (packet) => packet.map((byte, i) => (i === packet.length - 1 ? byte ^ 1 : byte)),
    repeated: (packet) => packet,
    malformed: (packet) => packet.subarray(0, 20),
    unknown: (packet) => packet.map((byte, i) => (i === 1 ? byte ^ 1 : byte)),
  };
  for (const [cause, spoil] of Object.entries(faults)) {
    const before = await dropped(server, cause);
    let spoiled = 0;
    server.udp.alter = (packet) => (spoiled++, [packet, spoil(packet)]);
    assert.equal(await peer.echo(), offer.ticket);
    server.udp.alter = (packet) => [packet];
    await until(async () => (await dropped(server, cause)) >= before + spoiled);
  }
  assert.equal(await peer.echo(), offer.ticket);
  assert.equal(await metric(server.address, 'orrery_datagram_sessions_begun_total'), 1);
});
