// Runs the benchmark briefly. A busy machine makes frames late, so only corrections that lateness can't explain count.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

const command = [`${process.env.ORRERY_WEB}/prediction.mjs`, '--seconds', '5', '--json'];
const table = JSON.parse(execFileSync(process.execPath, command, { encoding: 'utf8', timeout: 120_000 }));

for (const name of ['walking', 'driving', 'riding a platform', 'changing planets']) {
  test(`${name} over a slow link needs no correction`, () => {
    assert.ok(table[name]['doing it %'] >= 15, JSON.stringify(table[name]));
    assert.equal(table[name]['with frames in time'], 0);
  });
}

test('being jostled does need corrections', () => {
  assert.ok(table['being jostled']['with frames in time'] > 0);
});

test('another player is drawn more smoothly than its snapshots come', () => {
  const row = table['watching another'];
  assert.ok(row['drawn jolt mm'] < row['raw jolt mm'], JSON.stringify(row));
});
