// The scenarios' directions are true: a player who knows nothing but the page's words and marker gets there.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from 'orrery-client/node';
import { Vector3 } from 'three';
import { start } from '../../typescript/tests/server.js';
import { importSource } from './browser.js';

const { Guide } = await importSource('guide');
const vector = (value) => new Vector3(...value);

/** It reads `delay` ticks late, heads for the marker, and jumps when told to or when something is in its way. */
async function follow(client, delay, stops) {
  const guide = new Guide(client.world);
  assert.deepEqual([guide.fault, guide.unknownNames()], ['', []]);
  const named = new Map([...client.world.definitions.values()].map(({ name, position }) => [name, position]));
  for (const { name, center } of client.world.scenario.planets) named.set(name, center);
  const read = [];
  let [frame, standing, airborne, stuck] = [{}, 0, 0, 0];
  for (let tick = 0; stops.length > 0; tick++) {
    const seq = client.input(frame);
    const { entities } = await client.next('snapshot', ({ ack }) => ack === seq);
    const { position, up, velocity, grounded } = client.me;
    read.push(guide.directionAt(position, new Map(entities.map((one) => [one.id, one]))));
    const { text = '', target } = read.at(-1 - delay) ?? {};
    assert.ok(tick < 60 * 90, `at ${position}, told "${text}", it has not reached ${stops[0][0]}`);
    if (vector(position).distanceTo(vector(named.get(stops[0][0]))) < stops[0][1]) stops.shift();

    const way = target?.clone().sub(vector(position)).projectOnPlane(vector(up));
    const walks = way?.length() > 0.3;
    standing = grounded ? standing + 1 : 0;
    airborne = grounded ? 0 : airborne + 1;
    stuck = walks && Math.hypot(...velocity) < 1 ? stuck + 1 : 0;
    const jump = grounded
      ? (standing > delay && /Jump/.test(text)) || stuck > 30
      : /twice/.test(read.at(-airborne - 1)?.text) && airborne === 20;
    frame = { jump: jump && !frame.jump, ...(walks && { aim: way.normalize().toArray(), move: [0, 1] }) };
  }
}

const TOURS = {
  default: {
    spawns: 8,
    stops: [
      ['moon', 5.1],
      ['home', 43],
    ],
  },
  galaxy: {
    spawns: 3,
    stops: [
      ['pebble', 4.6],
      ['log', 3],
      ['ceiling', 3],
      ['cube', 4.5],
      ['star', 1.4],
      ['meadow', 14],
    ],
  },
};

for (const [name, { spawns, stops }] of Object.entries(TOURS)) {
  test(`the guide of ${name}.json leads from every spawn to its end and back`, async (t) => {
    const server = await start('serve', `scenarios/${name}.json`, '--lockstep');
    t.after(server.stop);
    for (let spawn = 0; spawn < spawns; spawn++) {
      const client = await connect(server.address);
      await follow(client, [0, 8, 16][spawn % 3], [...stops]).finally(() => client.close());
    }
  });
}

test('a guide that is wrong says where', () => {
  const guideOf = (guide) =>
    new Guide({
      scenario: { planets: [{ name: 'a', center: [0, 0, 0] }], appearance: { guide } },
      definitions: new Map(),
    });
  const step = { near: 'a', within: 1, text: 'b' };
  assert.match(guideOf(step).fault, /must be a list/);
  assert.match(guideOf(Array(257).fill(step)).fault, /at most 256/);
  for (const wrong of [{ near: [1, 2] }, { within: '1' }, { text: 3 }, { target: 4 }, { traget: 'a' }])
    assert.match(guideOf([step, { ...step, ...wrong }]).fault, RegExp(`\\[1\\].*"${Object.keys(wrong)}"`));
  assert.match(guideOf([null]).fault, /\[0\] needs "near"/);
  assert.deepEqual(guideOf([{ ...step, target: 'mon' }]).unknownNames(), ['mon']);
});
