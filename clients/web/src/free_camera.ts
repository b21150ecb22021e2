import { MathUtils, Quaternion, Vector3 } from 'three';
import { onDrag } from './drag.js';
import { nearestPlanet, type Planet, upAt } from './draw/planet.js';
import type { Eye } from './eye.js';
import { Keys } from './keys.js';

const RADIANS_PER_PIXEL = 0.004;
const MAX_PITCH = 85 * MathUtils.DEG2RAD;
/** Metres a second at the ground. It flies faster higher up, so that any planet is quick to cross. */
const SLOWEST = 8;
const SHIFT_FACTOR = 4;
const UPRIGHTING_RATE = 4;

/** Above the first planet's north pole, where players start unless a scenario says otherwise. */
function overview([planet]: Planet[]): Eye {
  const height = planet ? planet.radius + planet.relief + 12 : 0;
  const position = new Vector3(0, height, 16).add(planet?.center ?? new Vector3());
  return { position, forward: new Vector3(0, -0.65, -0.76).normalize(), up: new Vector3(0, 1, 0) };
}

function look({ forward, up }: Eye, right: number, upward: number): void {
  const pitch = Math.PI / 2 - forward.angleTo(up);
  const allowed = MathUtils.clamp(pitch + upward, -MAX_PITCH, MAX_PITCH) - pitch;
  forward
    .applyAxisAngle(forward.clone().cross(up).normalize(), allowed)
    .applyAxisAngle(up, -right)
    .normalize();
}

/** Flies by WASD, Q and E, turns by dragging, and keeps upright over the nearest planet. */
export class FreeCamera {
  /** Set it to take over from another camera. */
  eye?: Eye;
  private readonly keys = new Keys();

  constructor(canvas: HTMLElement, dragged?: () => void) {
    onDrag(canvas, (right, down) => {
      dragged?.();
      if (this.eye) look(this.eye, right * RADIANS_PER_PIXEL, -down * RADIANS_PER_PIXEL);
    });
  }

  /** `stick` is `[right, forward]`, and adds to the keys. */
  fly(elapsed: number, planets: Planet[], stick: [number, number] = [0, 0]): Eye {
    const eye = (this.eye ??= overview(planets));
    const nearest = nearestPlanet(eye.position, planets);
    if (!nearest) return eye;
    const seconds = Math.min(elapsed, 0.25);
    const altitude = eye.position.distanceTo(nearest.center) - nearest.radius - nearest.relief;
    const speed = (SLOWEST + Math.max(altitude, 0)) * (this.keys.held('ShiftLeft') ? SHIFT_FACTOR : 1);
    eye.position.addScaledVector(this.heading(eye, stick), speed * seconds);
    const upright = new Quaternion().setFromUnitVectors(eye.up, upAt(eye.position, planets));
    const turn = new Quaternion().slerp(upright, 1 - Math.exp(-UPRIGHTING_RATE * seconds));
    eye.up.applyQuaternion(turn).normalize();
    eye.forward.applyQuaternion(turn).normalize();
    return eye;
  }

  private heading({ forward, up }: Eye, stick: [number, number]): Vector3 {
    const [right, ahead] = this.keys.direction();
    const rise = Number(this.keys.held('KeyE')) - Number(this.keys.held('KeyQ'));
    this.keys.forgetTaps();
    return forward
      .clone()
      .cross(up)
      .setLength(right + stick[0])
      .addScaledVector(forward, ahead + stick[1])
      .addScaledVector(up, rise);
  }
}
