import { DirectionalLight, Group, HemisphereLight, MathUtils, Vector3 } from 'three';
import type { Eye } from '../eye.js';

const SHADOW_PIXELS = 2048;
/** Shadows are drawn this far to each side of a point ahead of the eye. */
const SHADOW_METRES = 26;
const SUN_DISTANCE = 50;
const MIN_SUN_ELEVATION = 32 * MathUtils.DEG2RAD;

/** The sun stays put until it would set, and is then drawn along, so that no side of a planet is dark. */
export class Daylight {
  readonly group = new Group();
  readonly toSun = new Vector3();
  private readonly sun = new DirectionalLight(0xffefd2, 2.8);
  private readonly fill = new HemisphereLight(0xb4ceff, 0xd8d0d0, 1.6);
  /** From the eye, so that what stands against the sun keeps its colour. */
  private readonly lamp = new DirectionalLight(0xffffff, 0.6);

  constructor(shadows: boolean) {
    const { shadow } = this.sun;
    const reach = SHADOW_METRES;
    this.sun.castShadow = shadows;
    Object.assign(shadow.camera, {
      left: -reach,
      right: reach,
      top: reach,
      bottom: -reach,
      far: SUN_DISTANCE + reach,
    });
    Object.assign(shadow, { normalBias: 0.035, bias: -0.0002, radius: 2.2 });
    shadow.mapSize.setScalar(SHADOW_PIXELS);
    this.group.add(this.sun, this.sun.target, this.fill, this.lamp);
  }

  /** Lights are placed from the eye, like everything that is drawn. */
  update({ position, forward, up }: Eye): void {
    if (this.toSun.lengthSq() === 0) {
      // It starts high over the left shoulder.
      this.toSun
        .crossVectors(up, forward)
        .addScaledVector(up, 0.95)
        .addScaledVector(forward, -0.8)
        .normalize();
    }
    const lack = this.toSun.angleTo(up) - (Math.PI / 2 - MIN_SUN_ELEVATION);
    if (lack > 0) this.toSun.applyAxisAngle(this.toSun.clone().cross(up).normalize(), lack).normalize();
    this.fill.position.copy(up);
    this.lamp.position.copy(forward).negate();
    const focus = this.snapped(position.clone().addScaledVector(forward, 0.6 * SHADOW_METRES)).sub(position);
    this.sun.target.position.copy(focus);
    this.sun.position.copy(focus).addScaledVector(this.toSun, SUN_DISTANCE);
  }

  /** Keeping the shadow map's pixels fixed in the world stops edges from crawling as the eye moves. */
  private snapped(point: Vector3): Vector3 {
    const pixel = (2 * SHADOW_METRES) / SHADOW_PIXELS;
    const up = this.sun.shadow.camera.up.projectOnPlane(this.toSun).normalize();
    for (const axis of [up, up.clone().cross(this.toSun)]) {
      point.addScaledVector(axis, -MathUtils.euclideanModulo(point.dot(axis), pixel));
    }
    return point;
  }
}
