// Paints the core's patches of ground.
import { BufferAttribute, type BufferGeometry, Color, MathUtils, Mesh, Vector3 } from 'three';
import { type Biome, PATTERN_PERIOD } from './ground.js';
import type { Patch } from './mesher.js';
import type { Planet } from './planet.js';

/** Slopes are lit as if this much steeper, since gentle hills would look flat. */
const SLOPE_EMPHASIS = 1.8;

/** `altitude` runs from -0.5 to 0.5, and `steepness` is 1 - cos(slope). */
export function groundColor({ low, high, rock }: Biome, altitude: number, steepness: number): Color {
  return new Color()
    .lerpColors(low, high, MathUtils.smoothstep(altitude, -0.24, 0.24))
    .lerp(rock, MathUtils.smoothstep(steepness, 0.07, 0.18));
}

/** In the planet's material. `origin` is the geometry's, from the planet's centre. */
export function groundMesh(planet: Planet, geometry: BufferGeometry, origin: Vector3): Mesh {
  const phase = origin
    .clone()
    .divideScalar(PATTERN_PERIOD)
    .round()
    .multiplyScalar(-PATTERN_PERIOD)
    .add(origin);
  const pattern = geometry
    .getAttribute('position')
    .array.map((value, i) => value + phase.getComponent(i % 3));
  const mesh = new Mesh(geometry.setAttribute('pattern', new BufferAttribute(pattern, 3)), planet.material);
  mesh.position.copy(origin);
  mesh.receiveShadow = true;
  return mesh;
}

export function paintPatch(planet: Planet, { geometry, position, spacing }: Patch): Mesh {
  const origin = position.clone().sub(planet.center);
  const [points, normals] = [geometry.getAttribute('position'), geometry.getAttribute('normal')];
  const relief = geometry.getAttribute('relief');
  const colors = new Float32Array(3 * points.count);
  // In a patch that is too coarse for the hills, their colours would be only speckle.
  const detail = planet.relief > 0 ? 1 - MathUtils.smoothstep(spacing / planet.wavelength, 0.3, 1.5) : 0;
  const [up, normal] = [new Vector3(), new Vector3()];
  for (let i = 0; i < points.count; i++) {
    groundColor(planet.biome, detail * (relief.getX(i) - 0.5), relief.getY(i)).toArray(colors, 3 * i);
    up.fromBufferAttribute(points, i).add(origin).normalize();
    up.lerp(normal.fromBufferAttribute(normals, i), SLOPE_EMPHASIS)
      .normalize()
      .toArray(normals.array, 3 * i);
  }
  geometry.deleteAttribute('relief').setAttribute('color', new BufferAttribute(colors, 3));
  return groundMesh(planet, geometry, origin);
}
