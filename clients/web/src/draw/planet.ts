import type { PlanetDefinition } from 'orrery-client';
import { Group, Line3, type Material, type Mesh, Vector3 } from 'three';
import { type Biome, biomeOf, groundMaterial } from './ground.js';
import type { Ground } from './mesher.js';
import { Tufts } from './tufts.js';

/** The planet whose surface is nearest. */
export function nearestPlanet(point: Vector3, planets: Planet[]): Planet | undefined {
  const altitude = ({ center, radius }: Planet): number => point.distanceTo(center) - radius;
  return [...planets].sort((a, b) => altitude(a) - altitude(b))[0];
}

export function upAt(point: Vector3, planets: Planet[]): Vector3 {
  const center = nearestPlanet(point, planets)?.center ?? new Vector3();
  return point.clone().sub(center).normalize();
}

/** A planet's looks. Its group holds its patches and tufts. */
export class Planet {
  readonly group = new Group();
  readonly center: Vector3;
  readonly radius: number;
  readonly relief: number;
  readonly biome: Biome;
  readonly material: Material;
  /** Of the widest hills */
  readonly wavelength: number;
  private readonly fromEye = new Vector3();
  private readonly tufts = new Tufts(this);

  constructor(
    definition: PlanetDefinition,
    private readonly index: number,
    private readonly ground: Ground,
    toSun: Vector3,
  ) {
    this.center = this.group.position.fromArray(definition.center);
    this.radius = definition.radius;
    this.relief = definition.terrain?.height ?? 0;
    this.wavelength = definition.terrain?.type === 'noise' ? Number(definition.terrain.wavelength) : Infinity;
    this.biome = biomeOf(index, definition.color);
    this.material = groundMaterial(this.biome, this.radius, this.fromEye, toSun);
  }

  /** The ground along a direction, from the planet's centre. */
  surface(direction: Vector3): Vector3 {
    return direction.clone().setLength(this.ground.radius(this.index, direction));
  }

  hides(eye: Vector3, point: Vector3): boolean {
    const nearest = new Line3(eye, point).closestPointToPoint(this.center, true, new Vector3());
    return nearest.distanceTo(this.center) < this.radius;
  }

  lookFrom(eye: Vector3): void {
    this.fromEye.subVectors(this.center, eye);
  }

  /** False if none were lacking. */
  growTufts(eye: Vector3): boolean {
    return this.tufts.grow(eye.clone().sub(this.center));
  }

  dispose(): void {
    for (const mesh of this.group.children) (mesh as Mesh).geometry.dispose();
    this.group.removeFromParent();
    this.material.dispose();
  }
}
