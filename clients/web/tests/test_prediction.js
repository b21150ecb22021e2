// Runs the benchmark briefly. A busy machine makes frames late, so only corrections that lateness can't explain count.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

const command = [`${process.env.ORRERY_WEB}/prediction.mjs`, '--seconds', '4', '--json'];
const trials = JSON.parse(execFileSync(process.execPath, command, { encoding: 'utf8', timeout: 300_000 }));

const byRules = ['sprinting', 'dashing', 'crouching', 'flying a jetpack', 'boosting a car'];
for (const name of ['walking', 'driving', 'riding a platform', 'changing planets', ...byRules]) {
  test(`${name} over a slow link needs no correction`, () => {
    assert.ok(trials[name].snapshots.doingIt >= 15, JSON.stringify(trials[name]));
    assert.equal(trials[name].snapshots.corrected, 0, JSON.stringify(trials[name]));
  });
}

test('being jostled does need corrections', () => {
  assert.ok(trials['being jostled'].snapshots.corrected > 0);
});

test('another player is drawn more smoothly than its snapshots come', () => {
  const row = trials['watching another'].jolts;
  assert.ok(row.drawn.mean < row.raw.mean, JSON.stringify(row));
});
