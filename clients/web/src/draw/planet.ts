import type { PlanetDefinition } from 'orrery-client';
import { Color, Group, Line3, type Mesh, Vector3 } from 'three';
import type { SimWorld } from '../sim.js';
import { buildPatch, PATCH_CELLS, type Square } from './patch.js';

export interface Biome {
  low: Color;
  high: Color;
  rock: Color;
  air: Color;
  grassy: boolean;
}

/** A square is split while the eye is within this many of its widths. */
const SPLIT_DISTANCE = 1.6;
/** How long one frame may spend on meshing detail; the rest waits for later frames. */
const MESHING_MS = 6;

function biomeOf(index: number): Biome {
  const biome = (low: number, high: number, rock: number, air: number, grassy: boolean): Biome => {
    return { low: new Color(low), high: new Color(high), rock: new Color(rock), air: new Color(air), grassy };
  };
  if (index === 0) return biome(0x3f9451, 0x8fbf54, 0x9a8468, 0x4f9df0, true);
  if (index % 3 === 1) return biome(0x9d9bbd, 0xd3d0e6, 0x74718f, 0x6a5fae, false);
  if (index % 3 === 2) return biome(0xc9683f, 0xeab070, 0x8a4a35, 0xb0688a, false);
  return biome(0x2f8f9a, 0x9fe0d0, 0x5d6f8a, 0x3fa0b8, true);
}

/** Ground in a scenario's own colour. Grass grows on green. */
function tinted({ air }: Biome, color: Color): Biome {
  const low = color.clone().multiplyScalar(0.75);
  const high = color.clone().offsetHSL(-0.04, 0, 0.06);
  const rock = low.clone().lerp(new Color(0x8a7a68), 0.7);
  return { low, high, rock, air, grassy: color.g > 1.1 * Math.max(color.r, color.b) };
}

interface Node {
  square: Square;
  middle: Vector3;
  width: number;
  mesh?: Mesh;
  children?: Node[];
}

/** A planet's ground: a quadtree on each face of a cube, finest near the eye. */
export class Planet {
  readonly group = new Group();
  readonly center: Vector3;
  readonly radius: number;
  readonly relief: number;
  readonly cells: number;
  readonly biome: Biome;
  private readonly faces: Node[];

  constructor(
    definition: PlanetDefinition,
    private readonly index: number,
    private readonly world: SimWorld,
  ) {
    const terrainCells = world.terrainCells(index);
    this.center = this.group.position.fromArray(definition.center);
    this.radius = definition.radius;
    this.relief = terrainCells > 0 ? (definition.terrain?.height ?? 0) : 0;
    this.cells = terrainCells || Math.max(2 * Math.ceil(this.radius), 2 * PATCH_CELLS);
    this.biome = definition.color ? tinted(biomeOf(index), new Color(definition.color)) : biomeOf(index);
    const step = 2 ** Math.max(Math.ceil(Math.log2(this.cells / PATCH_CELLS)), 0);
    this.faces = [0, 1, 2, 3, 4, 5].map((face) => this.node({ face, u: 0, v: 0, step }));
  }

  /** The ground at a grid coordinate of a face, from the planet's centre. */
  surface(face: number, u: number, v: number): Vector3 {
    const half = this.cells / 2;
    const axis = face >> 1;
    const outward = face & 1 ? -1 : 1;
    const direction = new Vector3().setComponent(axis, outward * half);
    // Swapping u and v on the far faces keeps triangles counter-clockwise from outside.
    direction.setComponent((axis + 1) % 3, (outward > 0 ? u : v) - half);
    direction.setComponent((axis + 2) % 3, (outward > 0 ? v : u) - half);
    return direction.setLength(this.world.surfaceRadius(this.index, direction));
  }

  hides(eye: Vector3, point: Vector3): boolean {
    const nearest = new Line3(eye, point).closestPointToPoint(this.center, true, new Vector3());
    return nearest.distanceTo(this.center) < this.radius;
  }

  update(eye: Vector3): void {
    const local = eye.clone().sub(this.center);
    const deadline = performance.now() + MESHING_MS;
    for (const face of this.faces) this.refine(face, local, deadline);
  }

  dispose(): void {
    for (const face of this.faces) this.drop(face);
    this.group.removeFromParent();
  }

  private node(square: Square): Node {
    const span = square.step * PATCH_CELLS;
    const middle = (start: number): number => (start + Math.min(start + span, this.cells)) / 2;
    const width = (2 * this.radius * Math.min(span, this.cells)) / this.cells;
    return { square, middle: this.surface(square.face, middle(square.u), middle(square.v)), width };
  }

  private split({ face, u, v, step }: Square): Node[] {
    const starts = (start: number): number[] =>
      [start, start + (step / 2) * PATCH_CELLS].filter((cell) => cell < this.cells);
    return starts(u).flatMap((left) =>
      starts(v).map((top) => this.node({ face, u: left, v: top, step: step / 2 })),
    );
  }

  private refine(node: Node, eye: Vector3, deadline: number): void {
    const widths = node.middle.distanceTo(eye) / node.width;
    // Merging farther out than splitting stops a patch from flickering between the two.
    const near = node.square.step > 1 && widths < SPLIT_DISTANCE * (node.children ? 1.2 : 1);
    const underfoot = widths < 0.75;
    if (near && !node.children && (underfoot || performance.now() < deadline)) {
      this.drop(node);
      node.children = this.split(node.square);
    }
    if (near && node.children) {
      for (const child of node.children) this.refine(child, eye, deadline);
    } else if (!node.mesh) {
      this.drop(node);
      node.mesh = buildPatch(this, node.square);
      this.group.add(node.mesh);
    }
  }

  private drop(node: Node): void {
    node.mesh?.removeFromParent().geometry.dispose();
    for (const child of node.children ?? []) this.drop(child);
    node.mesh = node.children = undefined;
  }
}
