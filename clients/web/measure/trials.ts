import { fileURLToPath } from 'node:url';
import type { Entity, Frame, Vec3 } from 'orrery-client';
import { vector } from '../src/blend.js';
import type { Drawn } from '../src/play/picture.js';

export interface Trial {
  scenario: object;
  /** The measured player's nth frame. Keys change often, since a steady key is predicted too easily. */
  frame: (n: number) => Frame;
  /** Whether the player is doing what the trial is about */
  shows: (me: Drawn, corrected: boolean, car?: Drawn) => boolean;
  /** A second player on a fast link, and whose motion is measured. */
  other?: { frame: (n: number, toPlayer: Vec3) => Frame; measured: 'self' | 'other' };
}

const wave = (n: number, period: number): number =>
  Math.round(1000 * Math.sin((2 * Math.PI * n) / period)) / 1000;
const speed = ({ velocity }: Entity): number => Math.hypot(...velocity);
const hills = [{ radius: 80, terrain: { type: 'noise', height: 3, wavelength: 40 } }];
const at = (lat_deg: number, heading_deg = 0): object => ({ at: { lat_deg, lon_deg: 0, heading_deg } });

const crates = (lat_deg: number): object[] =>
  [0, 1, 2, 3, 4, 5].map((i) => ({
    kind: 'body',
    shape: { box: [0.8, 0.8, 0.8] },
    at: { lat_deg, lon_deg: 3 * (i >> 1), height: 0.82 * (i & 1) },
  }));

/** tests/rules/athlete.c, which `make` builds. */
const athlete = {
  planets: hills,
  rules: fileURLToPath(new URL('../rules/athlete.wasm', import.meta.url)),
  buttons: ['sprint', 'dash', 'crouch', 'jet'],
};
const holding = (button: string, held: boolean): Frame => (held ? { buttons: [button] } : {});
const weaving = (n: number): Frame => ({ move: [wave(n, 70) / 2, 1], look: [wave(n, 110) / 50, 0] });
const isSpent = (gauge: unknown): boolean => typeof gauge === 'number' && gauge < 1;

/** Whether the player is that far from where it was last asked. A dash is no part of its velocity. */
function leaps(metres: number): Trial['shows'] {
  let last: Vec3 | undefined;
  return ({ position }) => {
    const distance = vector(position).distanceTo(vector(last ?? position));
    last = position;
    return distance > metres;
  };
}

export const trials: Record<string, Trial> = {
  walking: {
    scenario: { planets: hills },
    frame: (n) => ({
      move: [wave(n, 70), 1],
      look: [wave(n, 110) / 50, wave(n, 50) / 100],
      jump: n % 80 < 5,
    }),
    shows: (me) => speed(me) > 3,
  },
  driving: {
    scenario: {
      planets: hills,
      car: { air_righting: true },
      spawns: [at(0)],
      entities: [{ kind: 'car', at: { lat_deg: 0, lon_deg: 1.5 } }],
    },
    frame: (n) =>
      n < 40 ? { interact: n > 10 } : { move: [wave(n, 130) / 2, 0.8], handbrake: n % 200 > 185 },
    shows: (me) => me.mode === 'driving' && speed(me) > 3,
  },
  'riding a platform': {
    scenario: {
      planets: [{ radius: 200 }],
      spawns: [{ position: [0, 204, 0] }],
      entities: [
        {
          kind: 'platform',
          shape: { box: [40, 0.5, 40] },
          position: [0, 203, 0],
          speed: 3,
          path: 'back_and_forth',
          waypoints: [{ position: [4, 205, 0] }, { position: [-4, 203, 0] }],
        },
      ],
    },
    frame: (n) => ({ move: [wave(n, 60) / 2, wave(n + 15, 60) / 2], jump: n % 150 === 100 }),
    shows: (me) => Boolean(me.ground),
  },
  'changing planets': {
    scenario: { planets: [{ radius: 6 }, { radius: 6, center: [0, 15.5, 0] }] },
    frame: (n) => ({ move: [wave(n, 20) / 10, 0], jump: n % 100 === 20 || n % 100 === 40 }),
    shows: ({ position: [, y] }) => y > 7 && y < 8.5,
  },
  // Each gauge is held for longer than it lasts.
  sprinting: {
    scenario: athlete,
    frame: (n) => ({ ...weaving(n), ...holding('sprint', n % 170 < 80 || n % 170 > 150) }),
    shows: (me) => speed(me) > 7 && isSpent(me.fields?.stamina),
  },
  dashing: {
    scenario: athlete,
    frame: (n) => ({
      move: [wave(n, 70) / 10, 0],
      look: [wave(n, 110) / 50, 0],
      ...holding('dash', n % 25 < 4),
    }),
    shows: leaps(0.7),
  },
  crouching: {
    scenario: athlete,
    frame: (n) => ({ ...weaving(n), jump: n % 130 < 5, ...holding('crouch', n % 45 < 25) }),
    shows: (me) => Math.abs((me.height ?? 0) - 0.6) < 1e-9,
  },
  'flying a jetpack': {
    scenario: athlete,
    frame: (n) => ({ ...weaving(n), ...holding('jet', n % 200 < 90 && n % 30 < 25) }),
    shows: (me) => !me.grounded && isSpent(me.fields?.fuel),
  },
  'boosting a car': {
    scenario: {
      ...athlete,
      car: { air_righting: true, top_speed: 12 },
      spawns: [at(0)],
      entities: [{ kind: 'car', at: { lat_deg: 0, lon_deg: 1.5 } }],
    },
    frame: (n) =>
      n < 40 ? { interact: n > 10 } : { move: [wave(n, 130) / 4, 1], ...holding('sprint', n % 170 < 80) },
    shows: (me, _, car) => speed(me) > 3 && isSpent(car?.fields?.boost),
  },
  'ramming crates': {
    scenario: {
      planets: [{ radius: 40 }],
      car: { air_righting: true, top_speed: 12 },
      spawns: [at(0)],
      entities: [
        { kind: 'car', at: { lat_deg: 0, lon_deg: 3 } },
        ...[20, 35, 50, 65, -20, -35, -50, -65].flatMap(crates),
      ],
    },
    frame: (n) => (n < 40 ? { interact: n > 10 } : { move: [wave(n, 30) / 20, 1] }),
    shows: (me) => me.mode === 'driving' && speed(me) > 3,
  },
  'being jostled': {
    scenario: { planets: [{ radius: 200 }], spawns: [at(0), at(0.5, 180)] },
    frame: (n) => ({ move: [0, n % 100 < 70 ? 0.5 : -0.5] }),
    shows: (me, corrected) => corrected && me.grounded === true,
    other: { frame: (n, aim) => ({ aim, move: [0, n % 60 < 45 ? 1 : -0.5] }), measured: 'self' },
  },
  'watching another': {
    scenario: { planets: [{ radius: 200 }], spawns: [at(0), at(4)] },
    frame: () => ({}),
    shows: (me) => me.grounded === true,
    other: { frame: () => ({ move: [0, 1], look: [0.03, 0] }), measured: 'other' },
  },
};
