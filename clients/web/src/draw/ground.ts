// The colours and the material of a planet's ground.
import { Color, type Material, MeshLambertMaterial, type Vector3 } from 'three';
import { NOISE_SIDE, shaded } from './shading.js';

/** The ground's pattern repeats after this many metres, so its coordinates stay small on any planet. */
export const PATTERN_PERIOD = 32 * NOISE_SIDE;

export interface Biome {
  low: Color;
  high: Color;
  rock: Color;
  air: Color;
  /** With grass and clouds, or else with pebbles and craters */
  grassy: boolean;
}

function biome(low: number, high: number, rock: number, air: number, grassy: boolean): Biome {
  return { low: new Color(low), high: new Color(high), rock: new Color(rock), air: new Color(air), grassy };
}

const MEADOW = biome(0x2f8a55, 0x9cc451, 0x9a8468, 0x4fa4f5, true);
const MOON = biome(0x9d9bbd, 0xd3d0e6, 0x74718f, 0x574d96, false);
const DESERT = biome(0xc9683f, 0xeab070, 0x8a4a35, 0xa05f7c, false);
const LAGOON = biome(0x2f8f9a, 0x9fe0d0, 0x5d6f8a, 0x3fa0b8, true);

/** By the scenario's colour, where grass grows on green, or else by the planet's place in the list. */
export function biomeOf(index: number, css: string | undefined): Biome {
  if (!css) return (index > 0 && [LAGOON, MOON, DESERT][index % 3]) || MEADOW;
  const color = new Color(css);
  const grassy = color.g > 1.1 * Math.max(color.r, color.b);
  const low = color
    .clone()
    .offsetHSL(grassy ? 0.025 : 0, grassy ? 0.1 : 0, 0)
    .multiplyScalar(0.85);
  const high = color.clone().offsetHSL(grassy ? -0.05 : 0, grassy ? 0.1 : 0, 0.02);
  const { air } = grassy ? MEADOW : color.r > 1.5 * color.b ? DESERT : MOON;
  return { low, high, rock: low.clone().lerp(MEADOW.rock, 0.75), air, grassy };
}

// Patches at three scales, each fading before it gets finer than a pixel, show speed and distance.
const patches = `
  float pixel = length(fwidth(spot));
  float fine = mottle(spot * 4.0).r;
  float middle = mottle(spot / 2.0).g + 0.3 * mottle(spot.yzx * 1.5).b + 0.1 * fine;
  float edge = 0.008 + 0.3 * pixel;
  float patches = smoothstep(-edge, edge, middle - 0.13) - smoothstep(-edge, edge, -middle - 0.16);
  diffuseColor.rgb *= 1.0 + 0.12 * fine / (1.0 + 20.0 * pixel) + 0.35 * mottle(spot / 32.0).a / (1.0 + 0.1 * pixel);`;

const grass = `${patches}
  diffuseColor.rgb *= 1.0 + vec3(0.2, 0.11, 0.02) * patches / (1.0 + 2.0 * pixel);`;

const craters = `${patches}
  diffuseColor.rgb *= 1.0 + 0.04 * patches / (1.0 + pixel) + crater(2.0, pixel) + crater(4.0, pixel) + crater(32.0, pixel);`;

// A crater is where the ground cuts a ball, of which each cell of a grid holds one.
const fragmentHead = `
uniform vec3 air, center, sun;
uniform float clearDistance;
float crater(float size, float pixel) {
  vec3 at = spot / size + 0.5;
  vec4 random = mottle(floor(at) + size);
  vec3 away = (fract(at) - 0.5 - 0.3 * random.xyz) / (0.27 + 0.14 * random.w);
  float rise = dot(away, facing);
  away = (away - rise * facing) / sqrt(max(1.0 - rise * rise, 0.0001));
  float radial = length(away);
  float bowl = 1.0 - smoothstep(0.7, 0.8, radial);
  float rim = (1.0 - bowl) * (1.0 - smoothstep(0.82, 1.0, radial));
  float lit = dot(away, sun);
  return (bowl * (-0.26 - 0.36 * lit) + rim * (0.16 + 0.3 * lit)) / (1.0 + 12.0 * pixel / size);
}`;

// Haze grows with distance and toward the horizon, which sets each hill off from the next.
const haze = `
  float grazing = 1.0 - abs(dot(normalize(ray), normalize(ray - center)));
  float haze = (1.0 - exp(-max(length(ray) - 12.0, 0.0) / clearDistance)) * (0.1 + 0.55 * grazing * grazing * grazing);
  outgoingLight = mix(outgoingLight, air + vec3(0.32, 0.26, 0.0) * air.b, haze);`;

/** `center` is the planet's, from the eye, and `sun` is the way to the sun; the caller keeps both up to date. */
export function groundMaterial(biome: Biome, radius: number, center: Vector3, sun: Vector3): Material {
  return shaded(new MeshLambertMaterial({ vertexColors: true }), {
    uniforms: {
      air: { value: biome.air },
      center: { value: center },
      sun: { value: sun },
      clearDistance: { value: Math.min(60 + 0.6 * radius, 5000) },
    },
    vertexHead: 'attribute vec3 pattern;',
    vertex: 'spot = pattern;',
    fragmentHead,
    paint: biome.grassy ? grass : craters,
    finish: haze,
  });
}
