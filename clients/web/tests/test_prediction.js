// Runs the benchmark briefly. A busy machine makes frames late, so only corrections that lateness can't explain count.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

const command = [`${process.env.ORRERY_WEB}/prediction.mjs`, '--seconds', '4', '--json'];
const { snapshots, jolts } = JSON.parse(
  execFileSync(process.execPath, command, { encoding: 'utf8', timeout: 300_000 }),
);

const byRules = ['sprinting', 'dashing', 'crouching', 'flying a jetpack', 'boosting a car'];
for (const name of ['walking', 'driving', 'riding a platform', 'changing planets', ...byRules]) {
  test(`${name} over a slow link needs no correction`, () => {
    assert.ok(snapshots[name]['doing it'] >= 15, JSON.stringify(snapshots[name]));
    assert.equal(snapshots[name].corrected, 0, JSON.stringify(snapshots[name]));
  });
}

test('being jostled does need corrections', () => {
  assert.ok(snapshots['being jostled'].corrected > 0);
});

test('another player is drawn more smoothly than its snapshots come', () => {
  const row = jolts['watching another'];
  assert.ok(row['drawn mean'] < row['raw mean'], JSON.stringify(row));
});
