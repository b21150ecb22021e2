import type { PlanetDefinition } from 'orrery-client';
import { Group, Line3, type Material, type Mesh, Vector3 } from 'three';
import type { SimWorld } from '../sim.js';
import { type Biome, biomeOf, groundMaterial } from './ground.js';
import { buildPatch, PATCH_CELLS, type Square } from './patch.js';

/** A square is split while the eye is within this many of its widths. */
const SPLIT_DISTANCE = 1.6;
/** How long one frame may spend on meshing detail; the rest waits for later frames. */
const MESHING_MS = 6;

interface Node {
  square: Square;
  middle: Vector3;
  width: number;
  mesh?: Mesh;
  children?: Node[];
}

/** The planet whose surface is nearest. */
export function nearestPlanet(point: Vector3, planets: Planet[]): Planet | undefined {
  const altitude = ({ center, radius }: Planet): number => point.distanceTo(center) - radius;
  return [...planets].sort((a, b) => altitude(a) - altitude(b))[0];
}

export function upAt(point: Vector3, planets: Planet[]): Vector3 {
  const center = nearestPlanet(point, planets)?.center ?? new Vector3();
  return point.clone().sub(center).normalize();
}

/** A planet's ground: a quadtree on each face of a cube, finest near the eye. */
export class Planet {
  readonly group = new Group();
  readonly center: Vector3;
  readonly radius: number;
  readonly relief: number;
  readonly cells: number;
  readonly biome: Biome;
  readonly material: Material;
  /** Of the widest hills */
  readonly wavelength: number;
  private readonly fromEye = new Vector3();
  private readonly faces: Node[];

  constructor(
    definition: PlanetDefinition,
    private readonly index: number,
    private readonly world: SimWorld,
    toSun: Vector3,
  ) {
    const terrainCells = world.terrainCells(index);
    this.center = this.group.position.fromArray(definition.center);
    this.radius = definition.radius;
    this.relief = terrainCells > 0 ? (definition.terrain?.height ?? 0) : 0;
    this.cells = terrainCells || Math.max(2 * Math.ceil(this.radius), 2 * PATCH_CELLS);
    this.wavelength = definition.terrain?.type === 'noise' ? Number(definition.terrain.wavelength) : Infinity;
    this.biome = biomeOf(index, definition.color);
    this.material = groundMaterial(this.biome, this.radius, this.fromEye, toSun);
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
    this.fromEye.copy(local).negate();
    const deadline = performance.now() + MESHING_MS;
    for (const face of this.faces) this.refine(face, local, deadline);
  }

  dispose(): void {
    for (const face of this.faces) this.drop(face);
    this.group.removeFromParent();
    this.material.dispose();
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
