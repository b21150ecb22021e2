// The clock, interpolation and smoothing, on made-up time.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const contents = ['clock', 'interpolation', 'smoothing']
  .map((name) => `export * from '../src/play/${name}.ts';`)
  .join('');
const stdin = { contents, resolveDir: fileURLToPath(new URL('.', import.meta.url)) };
const [bundle] = buildSync({ stdin, bundle: true, format: 'esm', write: false }).outputFiles;
const { Interpolation, PacedClock, Smoothing } = await import(
  `data:text/javascript,${encodeURIComponent(bundle.text)}`
);

const welcome = { tick_rate: 60, snapshot_rate: 20 };
const walker = (x, speed = 6) => ({
  id: 1,
  position: [x, 0, 0],
  rotation: [0, 0, 0, 1],
  velocity: [speed, 0, 0],
});

/** The x drawn in each of 600 pictures, when the snapshot of a tick comes at `arrival(tick)` and shows `x(tick)`. */
function watch(x, arrival) {
  const interpolation = new Interpolation(welcome);
  let tick = 0;
  return Array.from({ length: 600 }, (_, picture) => {
    for (; arrival(tick) <= picture / 60; tick += 3)
      interpolation.add(arrival(tick), { tick, entities: [walker(x(tick))] });
    return interpolation.sample(picture / 60).get(1)?.position[0];
  });
}

const steps = (places) => places.slice(1).map((place, i) => place - places[i]);

test('jitter does not show in a steady walk', () => {
  const places = watch(
    (tick) => tick / 10,
    (tick) => tick / 60 + 0.075 + 0.03 * Math.sin(tick),
  );
  for (const step of steps(places.slice(60))) assert.ok(Math.abs(step - 0.1) < 0.005, `${step}`);
});

test('a teleport is a cut, not a glide', () => {
  const places = watch(
    (tick) => (tick < 300 ? 0 : 50),
    (tick) => tick / 60,
  );
  assert.deepEqual([...new Set(places)], [0, 50]);
});

test('when snapshots stop, motion goes on for one interval and then holds', () => {
  const places = watch(
    (tick) => tick / 10,
    (tick) => (tick <= 300 ? tick / 60 : Infinity),
  );
  assert.ok(Math.abs(places.at(-1) - 30.3) < 1e-9);
});

test('the clock eases to cover jitter, and ignores a stall', () => {
  const clock = new PacedClock(60, 'ahead');
  clock.restart(0, 10);
  [10, 10, 13, 90].forEach((offset) => clock.ask(0, offset));
  assert.equal(clock.read(0.125), 7.5 + 11.5);
  assert.equal(clock.read(1), 60 + 13);
});

test('a correction starts unseen and fades, unless it is long', () => {
  const smoothing = new Smoothing();
  const drawn = (x) => smoothing.apply(walker(x)).position[0];
  smoothing.jump(1, walker(0), walker(1));
  assert.equal(drawn(1), 0);
  smoothing.fade(0.1);
  assert.ok(Math.abs(drawn(1) - (1 - 1 / Math.E)) < 1e-9);
  smoothing.jump(1, walker(1), walker(100));
  assert.equal(drawn(100), 100);
});
