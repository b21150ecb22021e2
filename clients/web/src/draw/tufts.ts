// Grass, flowers and pebbles round the eye, which show speed and size.
import { BufferGeometry, Color, Float32BufferAttribute, MathUtils, type Mesh, Vector3 } from 'three';
import { groundColor, groundMesh } from './patch.js';
import type { Planet } from './planet.js';

const TUFTS_PER_SQUARE_METRE = 0.9;
const FLOWERS = [0xffffff, 0xffd84a, 0xff8fb1].map((hex) => new Color(hex));
/** Tufts are sown in square plots on a cube about the planet, up to REACH from the eye. */
const PLOT = 24;
const REACH = 44;
const SURVEY_STEP = 11;

type Plot = [axis: number, sign: number, column: number, row: number];
type Corner = [Vector3, Color];

/** A few blades of grass, sometimes a flower, or a pebble where nothing grows. */
function tuft(grassy: boolean, up: Vector3, color: Color, random: () => number): Corner[] {
  const side = new Vector3(random() - 0.5, random() - 0.5, random() - 0.5).cross(up).normalize();
  const size = 0.6 + 0.8 * random();
  const at = (out: number, turn: number, rise: number, paint: Color): Corner => [
    side.clone().applyAxisAngle(up, turn).multiplyScalar(out).addScaledVector(up, rise).multiplyScalar(size),
    paint,
  ];
  const shade = (factor: number): Color => color.clone().multiplyScalar(factor);
  const twoSided = (...corners: Corner[]): Corner[] => [...corners, ...[...corners].reverse()];
  const flower = FLOWERS[Math.floor(random() * 14)];
  return [0, 1, 2, 3, 4].flatMap((blade) => {
    const turn = (blade * 2 * Math.PI) / 5;
    if (!grassy) {
      const face = shade(0.45 + 0.15 * blade);
      return [at(0.08, turn, -0.01, face), at(0.08, turn + 1.26, -0.01, face), at(0, 0, 0.05, face)];
    }
    if (flower)
      return twoSided(
        at(0, 0, 0.03, flower),
        at(0.06, turn, 0.08, flower),
        at(0.06, turn + 0.9, 0.08, flower),
      );
    const tip = at(0.09, turn, 0.1 + 0.1 * random(), shade(1.7));
    return twoSided(at(0.03, turn - 0.9, -0.01, shade(0.7)), at(0.03, turn + 0.9, -0.01, shade(0.7)), tip);
  });
}

function plotUnder(point: Vector3, radius: number): Plot {
  const sizes = point.toArray().map(Math.abs);
  const out = Math.max(...sizes);
  const axis = sizes.indexOf(out);
  const index = (next: number): number =>
    Math.floor((point.getComponent((axis + next) % 3) * radius) / out / PLOT);
  return [axis, Math.sign(point.getComponent(axis)), index(1), index(2)];
}

function sow(planet: Planet, [axis, sign, column, row]: Plot): Mesh {
  const { radius, relief, biome } = planet;
  const onCube = (across: number, along: number): Vector3 =>
    new Vector3()
      .setComponent(axis, sign * radius)
      .setComponent((axis + 1) % 3, (column + across) * PLOT)
      .setComponent((axis + 2) % 3, (row + along) * PLOT);
  MathUtils.seededRandom((2 * axis + sign + 7 * column + 7919 * row) | 0);
  const random = (): number => MathUtils.seededRandom();
  const origin = planet.surface(onCube(0.5, 0.5));
  const [positions, normals, colors]: [number[], number[], number[]] = [[], [], []];
  for (let left = PLOT * PLOT * TUFTS_PER_SQUARE_METRE; left >= 1; left--) {
    const spot = onCube(random(), random());
    // Toward the cube's corners a plot covers less ground.
    if (Math.max(...spot.toArray().map(Math.abs)) > radius || random() > (radius / spot.length()) ** 3)
      continue;
    const root = planet.surface(spot);
    const up = spot.normalize();
    const color = groundColor(biome, relief > 0 ? (root.length() - radius) / relief - 0.5 : 0, 0);
    for (const [offset, { r, g, b }] of tuft(biome.grassy, up, color, random)) {
      positions.push(
        root.x - origin.x + offset.x,
        root.y - origin.y + offset.y,
        root.z - origin.z + offset.z,
      );
      normals.push(up.x, up.y, up.z);
      colors.push(r, g, b);
    }
  }
  const geometry = new BufferGeometry()
    .setAttribute('position', new Float32BufferAttribute(positions, 3))
    .setAttribute('normal', new Float32BufferAttribute(normals, 3))
    .setAttribute('color', new Float32BufferAttribute(colors, 3));
  return groundMesh(planet, geometry, origin);
}

export class Tufts {
  private readonly plots = new Map<string, Mesh>();

  constructor(private readonly planet: Planet) {}

  /** Sows the nearest plot that is bare, and is false if there is none. `eye` is from the planet's centre. */
  grow(eye: Vector3): boolean {
    const plot = this.plotsNear(eye).find((one) => !this.plots.has(one.join()));
    if (!plot) return false;
    for (const [key, mesh] of this.plots) {
      if (mesh.position.angleTo(eye) * this.planet.radius > 3 * REACH && this.plots.delete(key))
        mesh.removeFromParent().geometry.dispose();
    }
    const mesh = sow(this.planet, plot);
    this.plots.set(plot.join(), mesh);
    this.planet.group.add(mesh);
    return true;
  }

  private plotsNear(eye: Vector3): Plot[] {
    const foot = this.planet.surface(eye);
    if (foot.distanceTo(eye) > REACH) return [];
    const east = new Vector3(1, 2, 3).cross(foot).normalize();
    const north = foot.clone().cross(east).normalize();
    const steps = [0, 1, -1, 2, -2, 3, -3, 4, -4].map((step) => step * SURVEY_STEP);
    return steps.flatMap((x) =>
      steps.map((y) =>
        plotUnder(foot.clone().addScaledVector(east, x).addScaledVector(north, y), this.planet.radius),
      ),
    );
  }
}
