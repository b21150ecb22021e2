// Meshes one square of a planet's surface.
import {
  BufferGeometry,
  Color,
  Float32BufferAttribute,
  type Material,
  MathUtils,
  Mesh,
  Vector3,
} from 'three';
import { PATTERN_PERIOD } from './ground.js';
import type { Planet } from './planet.js';

export const PATCH_CELLS = 32;

/** Slopes are lit as if this much steeper, since gentle hills would look flat. */
const SLOPE_EMPHASIS = 1.8;
const TUFTS_PER_SQUARE_METRE = 0.9;
const MAX_TUFTS = 1600;
const FLOWERS = [0xffffff, 0xffd84a, 0xff8fb1].map((hex) => new Color(hex));

/** Cells from (u, v) on one face of the planet's cube, taken `step` at a time. */
export interface Square {
  face: number;
  u: number;
  v: number;
  step: number;
}

interface Vertex {
  position: Vector3;
  normal: Vector3;
  color: Color;
}

/** Holds positions relative to `origin`, so that they fit floats on a planet of any size. */
class PatchBuilder {
  private readonly vertices: Vertex[] = [];
  private readonly indices = new Map<Vertex, number>();
  private readonly corners: number[] = [];

  constructor(private readonly origin: Vector3) {}

  triangle(...vertices: Vertex[]): void {
    for (const vertex of vertices) {
      const index = this.indices.get(vertex) ?? this.vertices.push(vertex) - 1;
      this.indices.set(vertex, index);
      this.corners.push(index);
    }
  }

  twoSided(a: Vertex, b: Vertex, c: Vertex): void {
    this.triangle(a, b, c, c, b, a);
  }

  mesh(material: Material): Mesh {
    const phase = this.origin.clone().divideScalar(PATTERN_PERIOD).round().multiplyScalar(PATTERN_PERIOD);
    const geometry = new BufferGeometry().setIndex(this.corners);
    const scratch = new Vector3();
    const attribute = (name: string, read: (vertex: Vertex) => Vector3 | Color): void => {
      const values = new Float32BufferAttribute(3 * this.vertices.length, 3);
      this.vertices.forEach((vertex, i) => read(vertex).toArray(values.array, 3 * i));
      geometry.setAttribute(name, values);
    };
    attribute('position', (vertex) => scratch.subVectors(vertex.position, this.origin));
    attribute('pattern', (vertex) => scratch.subVectors(vertex.position, phase));
    attribute('normal', (vertex) => vertex.normal);
    attribute('color', (vertex) => vertex.color);
    const mesh = new Mesh(geometry, material);
    mesh.position.copy(this.origin);
    mesh.receiveShadow = true;
    return mesh;
  }
}

/** `detail` falls from 1 to 0 as a patch gets too coarse for the hills, whose colours would then be only speckle. */
function groundColor(planet: Planet, position: Vector3, normal: Vector3, detail = 1): Color {
  const { low, high, rock } = planet.biome;
  const radius = position.length();
  const altitude = planet.relief > 0 ? detail * ((radius - planet.radius) / planet.relief - 0.5) : 0;
  const steepness = MathUtils.smoothstep(1 - normal.dot(position) / radius, 0.07, 0.18);
  return new Color().lerpColors(low, high, MathUtils.smoothstep(altitude, -0.24, 0.24)).lerp(rock, steepness);
}

/** Returns a function from a grid corner to its vertex, which samples each corner once. */
function cornerReader(planet: Planet, square: Square): (i: number, j: number) => Vertex {
  const once = <T>(make: (i: number, j: number) => T): ((i: number, j: number) => T) => {
    const made: T[] = [];
    return (i, j) => (made[(j + 1) * (PATCH_CELLS + 3) + i + 1] ??= make(i, j));
  };
  const along = (start: number, i: number): number => Math.min(start + i * square.step, planet.cells);
  const spacing = (2 * planet.radius * square.step) / planet.cells;
  const detail = 1 - MathUtils.smoothstep(spacing / planet.wavelength, 0.3, 1.5);
  const point = once((i, j) => planet.surface(square.face, along(square.u, i), along(square.v, j)));
  return once((i, j) => {
    const position = point(i, j);
    const across = new Vector3().subVectors(point(i + 1, j), point(i - 1, j));
    const upward = new Vector3().subVectors(point(i, j + 1), point(i, j - 1));
    const normal = (planet.relief > 0 ? across.cross(upward) : position.clone()).normalize();
    const color = groundColor(planet, position, normal, detail);
    return { position, normal: position.clone().normalize().lerp(normal, SLOPE_EMPHASIS).normalize(), color };
  });
}

/** Hangs a strip below an edge, which hides the crack beside a coarser patch. */
function addSkirt(builder: PatchBuilder, a: Vertex, b: Vertex): void {
  const depth = a.position.distanceTo(b.position);
  const lowered = (vertex: Vertex): Vertex => ({
    ...vertex,
    position: vertex.position.clone().setLength(vertex.position.length() - depth),
  });
  const corner = lowered(a);
  builder.triangle(b, a, corner, b, corner, lowered(b));
}

/** Adds a few blades of grass, sometimes with a flower, or a pebble where nothing grows. */
function addTuft(builder: PatchBuilder, planet: Planet, root: Vertex, random: () => number): void {
  const { normal } = root;
  const side = new Vector3(random() - 0.5, random() - 0.5, random() - 0.5).cross(normal).normalize();
  const size = 0.6 + 0.8 * random();
  const at = (out: number, turn: number, up: number, color: Color): Vertex => {
    const offset = side.clone().applyAxisAngle(normal, turn).multiplyScalar(out).addScaledVector(normal, up);
    return { position: offset.multiplyScalar(size).add(root.position), normal, color };
  };
  const shade = (factor: number): Color => root.color.clone().multiplyScalar(factor);
  const flower = FLOWERS[Math.floor(random() * 14)];
  for (let blade = 0; blade < 5; blade++) {
    const turn = (blade * 2 * Math.PI) / 5;
    if (!planet.biome.grassy) {
      const face = shade(0.45 + 0.15 * blade);
      builder.triangle(at(0.08, turn, -0.01, face), at(0.08, turn + 1.26, -0.01, face), at(0, 0, 0.05, face));
    } else if (flower) {
      builder.twoSided(
        at(0, 0, 0.03, flower),
        at(0.06, turn, 0.08, flower),
        at(0.06, turn + 0.9, 0.08, flower),
      );
    } else {
      const tip = at(0.09, turn, 0.1 + 0.1 * random(), shade(1.7));
      builder.twoSided(at(0.03, turn - 0.9, -0.01, shade(0.7)), at(0.03, turn + 0.9, -0.01, shade(0.7)), tip);
    }
  }
}

function addTufts(
  builder: PatchBuilder,
  planet: Planet,
  square: Square,
  columns: number,
  rows: number,
): void {
  MathUtils.seededRandom((square.face + 7 * square.u + 7919 * square.v) | 0);
  const random = (): number => MathUtils.seededRandom();
  const area = columns * rows * ((1.5 * planet.radius) / planet.cells) ** 2;
  for (let left = Math.min(area * TUFTS_PER_SQUARE_METRE, MAX_TUFTS); left >= 1; left--) {
    const position = planet.surface(square.face, square.u + random() * columns, square.v + random() * rows);
    const normal = position.clone().normalize();
    addTuft(builder, planet, { position, normal, color: groundColor(planet, position, normal) }, random);
  }
}

/** The mesh's position is relative to the planet's centre. At a step of 1 it is the surface that the solver uses. */
export function buildPatch(planet: Planet, square: Square): Mesh {
  const corner = cornerReader(planet, square);
  const count = (start: number): number =>
    Math.min(Math.ceil((planet.cells - start) / square.step), PATCH_CELLS);
  const columns = count(square.u);
  const rows = count(square.v);
  const builder = new PatchBuilder(corner(columns >> 1, rows >> 1).position);
  for (let j = 0; j < rows; j++) {
    for (let i = 0; i < columns; i++) {
      const [a, b, c, d] = [corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)];
      builder.triangle(a, b, c, a, c, d);
      if (j === 0) addSkirt(builder, a, b);
      if (i === columns - 1) addSkirt(builder, b, c);
      if (j === rows - 1) addSkirt(builder, c, d);
      if (i === 0) addSkirt(builder, d, a);
    }
  }
  if (square.step === 1) addTufts(builder, planet, square, columns, rows);
  return builder.mesh(planet.material);
}
