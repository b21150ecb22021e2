import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Client, connect, DeltaReader, findRoom, tcp } from 'orrery-client/node';
import { relay, run, scratch, start, writeJson } from './server.js';

const options = { timeout: 60_000 };
const scenario = writeJson({
  planets: [{ radius: 30 }],
  car: { wheel_radius: 0.41 },
  entities: [
    { name: 'bo', kind: 'player', position: [0, 30.6, 6] },
    { name: 'dummy', kind: 'player', position: [-4, 30.6, 0] },
    { name: 'car', kind: 'car', position: [8, 30, 0], driver: 'bo', tuning: { mass: 900 } },
    { name: 'crate', kind: 'body', shape: { box: [1, 1, 1] }, position: [3, 34, 3] },
  ],
  script: [
    { tick: 1, entity: 'bo', move: [0.4, 1] },
    { tick: 20, command: 'knock_down', entity: 'dummy' },
    { tick: 40, command: 'despawn', entity: 'crate' },
  ],
});

async function serve(t, ...args) {
  const server = await start('serve', scenario, ...args);
  t.after(server.stop);
  return server;
}

async function enter(t, { address }, hello) {
  const client = await connect(address, hello);
  t.after(() => client.close());
  return client;
}

test('deltas rebuild exactly the snapshots that another client is sent', options, async (t) => {
  const server = await serve(t, '--lockstep');
  const watchers = [await enter(t, server, { role: 'spectator' })];
  watchers.push(await enter(t, server, { role: 'spectator', deltas: false }));
  const player = await enter(t, server, { name: 'ada' });
  const modes = new Set();
  for (let tick = 1; tick <= 90; tick++) {
    player.input({ move: [0, 1], jump: tick === 30 });
    const [rebuilt, whole] = await Promise.all(watchers.map((watcher) => watcher.next('snapshot')));
    assert.deepEqual(rebuilt.entities, whole.entities);
    for (const { mode } of whole.entities) if (mode) modes.add(mode);
  }
  assert.deepEqual([...modes].sort(), ['driving', 'ragdoll', 'walking']);
  assert.ok(watchers[0].traffic.received < watchers[1].traffic.received / 2);
});

test('a delta about an unknown entity or layout is an error', () => {
  assert.throws(() => new DeltaReader([]).read({ update: [[4, 1]] }), /entity 4/);
  assert.throws(() => new DeltaReader([]).read({ add: [[4, 2, null]] }), /layout 2/);
});

test('a dropped player resumes its entity and misses no event', options, async (t) => {
  const server = await serve(t, '--lockstep');
  const link = await relay(server.address);
  const client = await enter(t, link, { name: 'ada' });
  const { entity, event_seq } = client.welcome;
  const events = [];
  client.on('event', (event) => events.push(event));
  link.cut();
  await client.next('status', (status) => status === 'reconnecting');
  const other = await enter(t, server, { name: 'cy' });
  other.input({});
  await other.next('snapshot');
  link.mend();
  await client.ready();
  assert.deepEqual([client.welcome.resumed, client.welcome.entity], [true, entity]);
  for (const member of [client, other]) member.input({});
  await client.next('snapshot');
  assert.equal(events.filter(({ kind, name }) => kind === 'join' && name === 'cy').length, 1);
  assert.deepEqual(
    events.map(({ seq }) => seq),
    events.map((_, i) => event_seq + 1 + i),
  );
});

test('a level and its image come once, and definitions are whole', options, async (t) => {
  const shape = {
    mesh: {
      points: [
        [0, 0, 0],
        [1, 0, 0],
        [0, 0, 1],
      ],
      triangles: [[0, 1, 2]],
    },
  };
  const level = writeJson({
    planets: [{ radius: 30 }],
    entities: ['wall', 'door', 'gate'].map((name) => ({ name, kind: 'static', shape, position: [0, 90, 0] })),
    script: [
      { tick: 1, command: 'despawn', entity: 'door' },
      { tick: 1, command: 'teleport', entity: 'gate', position: [0, 80, 0] },
    ],
  });
  const server = await start('serve', level, '--lockstep');
  t.after(server.stop);
  const link = await relay(server.address);
  const client = new Client(tcp(link.address), { image: 'level' });
  t.after(() => client.close());
  const { image } = await client.next('scenery');
  assert.ok(image.length > 0);
  client.input({});
  const [change, teleport] = await Promise.all([
    client.next('scenery'),
    client.next('event', ({ kind }) => kind === 'teleport'),
  ]);
  assert.deepEqual([change.image, teleport.definition.shape], [undefined, shape]);

  link.cut();
  link.mend();
  assert.equal((await client.next('scenery')).image, image);
  const given = await connect(server.address, { role: 'spectator' }, client.level);
  t.after(() => given.close());
  for (const { welcome } of [client, given]) {
    assert.equal(welcome.level.scenario, undefined);
    const statics = welcome.scenario.entities.filter(({ kind }) => kind === 'static');
    assert.deepEqual(
      statics.map((entity) => [entity.name, entity.position[1], entity.shape]),
      [
        ['wall', 90, shape],
        ['gate', 80, shape],
      ],
    );
  }
});

test('after a restart that forgot it, a player joins afresh', options, async (t) => {
  const first = await serve(t);
  const client = await enter(t, first, { name: 'ada' });
  await first.stop();
  const welcomed = client.next('welcome');
  await serve(t, '--listen', first.address);
  assert.equal((await welcomed).resumed, false);
  await client.next('snapshot');
  assert.equal(client.me.name, 'ada');
});

test("a referee's commands are answered, and the world follows their events", options, async (t) => {
  const secret = join(scratch, 'secret');
  writeFileSync(secret, 'a secret that is at least thirty-two bytes long');
  const server = await serve(t, '--secret-file', secret);
  const token = run('token', '--secret-file', secret, '--role', 'referee').trim();
  const referee = await enter(t, server, { role: 'referee', token });
  const named = (name) => [...referee.world.definitions.values()].find((entity) => entity.name === name);
  const command = async (kind, fields) => {
    const event = referee.next('event', (event) => event.kind === kind && event.name === 'wall');
    assert.equal((await referee.request({ type: 'command', command: kind, ...fields })).ok, true);
    await event;
  };
  assert.deepEqual([named('car').tuning.mass, named('car').tuning.wheel_radius], [900, 0.41]);
  await command('spawn', {
    entity: { name: 'wall', kind: 'static', shape: { sphere: 1 }, position: [0, 50, 0] },
  });
  await command('teleport', { entity: 'wall', position: [0, 60, 0] });
  await command('retune', { entity: 'wall', shape: { sphere: 2 } });
  assert.deepEqual([named('wall').shape, named('wall').position], [{ sphere: 2 }, [0, 60, 0]]);
  await command('despawn', { entity: 'wall' });
  assert.equal(named('wall'), undefined);
  assert.equal((await referee.request({ type: 'command', command: 'despawn', entity: 'wall' })).ok, false);
});

test('a referee reconnects after its token has expired', options, async (t) => {
  const secret = join(scratch, 'short-lived');
  writeFileSync(secret, run('token', '--new-secret'));
  const link = await relay((await serve(t, '--secret-file', secret)).address);
  const token = run('token', '--secret-file', secret, '--role', 'referee', '--lifetime', '3').trim();
  const referee = await enter(t, link, { token });
  await new Promise((resolve) => setTimeout(resolve, 3100));
  link.cut();
  await referee.next('status', (status) => status === 'reconnecting');
  link.mend();
  assert.equal((await referee.ready()).welcome.role, 'referee');
});

test('a failed join says why', options, async (t) => {
  const server = await serve(t);
  await assert.rejects(connect(server.address, { role: 'referee' }), { code: 'unauthorized' });
  await assert.rejects(connect('nowhere'), /is not HOST:PORT/);
  await server.stop();
  await assert.rejects(connect(server.address), { code: 'disconnected', message: /ECONNREFUSED/ });
});

test('a message cut short by a close is a lost connection, not a malformed one', options, async (t) => {
  const server = createServer((socket) => socket.resume().end('{"type":"welc'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  await assert.rejects(connect(`127.0.0.1:${server.address().port}`), { code: 'disconnected' });
});

test('the packed library installs and runs its example', options, async (t) => {
  const library = fileURLToPath(new URL('..', import.meta.url));
  const cwd = join(scratch, 'game');
  const shell = (...words) =>
    execFileSync(words[0], words.slice(1), { cwd, encoding: 'utf8', stdio: 'pipe' });
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{"type":"module"}');
  copyFileSync(join(library, 'example.js'), join(cwd, 'example.js'));
  shell('npm', 'install', '--offline', shell('npm', 'pack', '--silent', library).trim());
  assert.match(shell('node', 'example.js', (await serve(t)).address), /walked to/);
});

test('a referee takes turns in a room from the lobby, and tells a player a secret', options, async (t) => {
  const secret = join(scratch, 'lobby-secret');
  writeFileSync(secret, run('token', '--new-secret'));
  const token = (...args) => run('token', '--secret-file', secret, '--room', '*', ...args).trim();
  const server = await serve(t, '--lockstep', '--secret-file', secret);
  await assert.rejects(findRoom(server.address), { code: 'unauthorized' });
  const { name: room } = await findRoom(`ws://${server.address}/`, { max_players: 2 }, token());
  const referee = await enter(t, server, { room, token: token('--role', 'referee'), turns: true });
  referee.onTurn = async (tick) => {
    await referee.request({ type: 'query', query: 'overlap', center: [0, 0, 0], radius: 1 });
    for (const { entity, subject } of referee.players.values())
      await referee.request({ type: 'command', command: 'set_private', entity, data: [subject, tick] });
  };
  const player = await enter(t, server, { room, token: token('--subject', 'user-7') });
  for (let tick = 1; tick <= 3; tick++) {
    player.input({});
    await player.next('snapshot');
  }
  assert.deepEqual(player.private.data, ['user-7', 3]);
});
