// The client core's meshes as three.js geometry: see clients/core/mesh/orrery_mesh.h.
import { fromBase64, type PlanetDefinition, type Shape } from 'orrery-client';
import { BufferAttribute, BufferGeometry, Vector3 } from 'three';

interface Exports {
  memory: WebAssembly.Memory;
  malloc(size: number): number;
  free(address: number): void;
  orr_mesh_create(convention: number, level: number): number;
  orr_mesh_destroy(mesh: number): void;
  orr_mesh_add(mesh: number, solid: number, ...lists: number[]): number;
  orr_mesh_vertex_count(mesh: number): number;
  orr_mesh_positions(mesh: number): number;
  orr_mesh_normals(mesh: number): number;
  orr_mesh_relief(mesh: number): number;
  orr_mesh_index_count(mesh: number): number;
  orr_mesh_indices(mesh: number): number;
  orr_mesh_distance(mesh: number): number;
  orr_ground_create(convention: number, seed: number): number;
  orr_ground_destroy(ground: number): void;
  orr_ground_add_planet(ground: number, ...lists: number[]): number;
  orr_ground_radius(ground: number, planet: number, x: number, y: number, z: number): number;
  orr_ground_update(ground: number, x: number, y: number, z: number, budget: number): number;
  orr_ground_patch(ground: number, change: number): number;
  orr_ground_planet(ground: number, change: number): number;
  orr_ground_mesh(ground: number, change: number): number;
  orr_ground_position(ground: number, change: number): number;
  orr_ground_spacing(ground: number, change: number): number;
}

const FOR_OPENGL = 0;
const SOLIDS = ['box', 'sphere', 'capsule', 'hull', 'mesh'] as const;
const TERRAIN_KEYS = ['height', 'cell_size', 'seed', 'octaves', 'wavelength', 'roughness'];
export const MESH_LEVELS = 4;

type List = Float64Array | Uint32Array | Uint8Array;

export interface Patch {
  /** With the attribute `relief` */
  geometry: BufferGeometry;
  position: Vector3;
  spacing: number;
}

/** With no `patch`, that one is to be removed. */
export interface PatchChange {
  id: number;
  planet: number;
  patch?: Patch;
}

function made(address: number): number {
  if (!address) throw new Error('The world does not fit in memory');
  return address >>> 0;
}

/** Calls with the address and length of a copy of each list, and throws the refusal that the call returns. */
function lend(api: Exports, lists: List[], call: (...lent: number[]) => number): void {
  const lent = lists.map((list) => {
    const address = list.length && made(api.malloc(list.byteLength));
    new Uint8Array(api.memory.buffer).set(
      new Uint8Array(list.buffer, list.byteOffset, list.byteLength),
      address,
    );
    return [address, list.length] as const;
  });
  const refusal = call(...lent.flat());
  for (const [address] of lent) api.free(address);
  if (!refusal) return;
  const text = new Uint8Array(api.memory.buffer, refusal);
  throw new Error(
    `The world cannot be drawn: ${new TextDecoder().decode(text.subarray(0, text.indexOf(0)))}`,
  );
}

function floats(api: Exports, mesh: number, address: number, size: number): BufferAttribute {
  const count = size * api.orr_mesh_vertex_count(mesh);
  return new BufferAttribute(new Float32Array(api.memory.buffer, address >>> 0, count).slice(), size);
}

function copyMesh(api: Exports, mesh: number): BufferGeometry {
  const indices = new Uint32Array(
    api.memory.buffer,
    api.orr_mesh_indices(mesh) >>> 0,
    api.orr_mesh_index_count(mesh),
  );
  return new BufferGeometry()
    .setIndex(new BufferAttribute(indices.slice(), 1))
    .setAttribute('position', floats(api, mesh, api.orr_mesh_positions(mesh), 3))
    .setAttribute('normal', floats(api, mesh, api.orr_mesh_normals(mesh), 3));
}

/** Every planet's patches. */
export class Ground {
  private readonly ground: number;

  constructor(
    private readonly api: Exports,
    seed: number,
    planets: PlanetDefinition[],
  ) {
    this.ground = made(api.orr_ground_create(FOR_OPENGL, seed));
    for (const { center, radius, terrain } of planets) {
      const map = terrain?.height_map as { columns: number; samples: string } | undefined;
      const hills = terrain ? [...TERRAIN_KEYS.map((key) => Number(terrain[key])), map?.columns ?? 0] : [];
      const lists = [Float64Array.of(...center, radius, ...hills), fromBase64(map?.samples ?? '')];
      lend(api, lists, (...lent) => api.orr_ground_add_planet(this.ground, ...lent));
    }
  }

  radius(planet: number, { x, y, z }: Vector3): number {
    return this.api.orr_ground_radius(this.ground, planet, x, y, z);
  }

  update({ x, y, z }: Vector3, budget: number): PatchChange[] {
    const { api, ground } = this;
    return Array.from({ length: api.orr_ground_update(ground, x, y, z, budget) }, (_, change) => ({
      id: api.orr_ground_patch(ground, change),
      planet: api.orr_ground_planet(ground, change),
      patch: this.patchOf(change),
    }));
  }

  dispose(): void {
    this.api.orr_ground_destroy(this.ground);
  }

  private patchOf(change: number): Patch | undefined {
    const { api, ground } = this;
    const mesh = api.orr_ground_mesh(ground, change);
    if (!mesh) return undefined;
    const place = new Float64Array(api.memory.buffer, api.orr_ground_position(ground, change) >>> 0, 3);
    return {
      geometry: copyMesh(api, mesh).setAttribute('relief', floats(api, mesh, api.orr_mesh_relief(mesh), 2)),
      position: new Vector3().fromArray(place),
      spacing: api.orr_ground_spacing(ground, change),
    };
  }
}

export class Mesher {
  private readonly api: Exports;

  constructor({ exports }: { exports: object }) {
    this.api = exports as Exports;
  }

  /** The surface that a shape collides with, and the distance from which this level of it will do. */
  shape(shape: Shape, level = 0): { geometry: BufferGeometry; distance: number } {
    const mesh = made(this.api.orr_mesh_create(FOR_OPENGL, level));
    try {
      this.add(mesh, shape, []);
      for (const part of shape.compound ?? [])
        this.add(mesh, part.shape, [...part.position, ...part.rotation]);
      return { geometry: copyMesh(this.api, mesh), distance: this.api.orr_mesh_distance(mesh) };
    } finally {
      this.api.orr_mesh_destroy(mesh);
    }
  }

  ground(seed: number, planets: PlanetDefinition[]): Ground {
    return new Ground(this.api, seed, planets);
  }

  private add(mesh: number, shape: Shape, pose: number[]): void {
    SOLIDS.forEach((key, solid) => {
      const numbers = key === 'mesh' ? shape.mesh?.points : shape[key];
      if (!numbers) return;
      const corners = Uint32Array.from(shape.mesh?.triangles.flat() ?? []);
      const lists = [Float64Array.from([numbers].flat(2)), corners, Float64Array.from(pose)];
      lend(this.api, lists, (...lent) => this.api.orr_mesh_add(mesh, solid, ...lent));
    });
  }
}
