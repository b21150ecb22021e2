import type { Debug, DebugWheel } from 'orrery-client';
import {
  BufferGeometry,
  Color,
  Float32BufferAttribute,
  LineBasicMaterial,
  LineSegments,
  Vector3,
} from 'three';
import { type Entities, vector } from '../blend.js';

const METRES_PER_NEWTON = 1 / 12000;
const CIRCLE_SEGMENTS = 24;
const COLORS = {
  contact: 0xff2d55,
  ray: 0xffe600,
  missed: 0x9aa3b5,
  circle: 0x00f0ff,
  force: 0xff8a00,
  asleep: 0x3355ff,
  awake: 0xffffff,
};

/** Draws what the solver saw, over everything else. */
export class DebugLayer {
  readonly lines = new LineSegments(
    new BufferGeometry(),
    new LineBasicMaterial({ vertexColors: true, depthTest: false, transparent: true, toneMapped: false }),
  );
  private positions: number[] = [];
  private colors: number[] = [];

  update(debug: Debug | undefined, entities: Entities, eye: Vector3): void {
    this.lines.visible = debug !== undefined;
    if (!debug) return;
    this.lines.position.copy(eye);
    this.positions = [];
    this.colors = [];
    for (const { position, normal } of debug.contacts) {
      this.cross(vector(position), 0.04, COLORS.contact);
      this.line(vector(position), vector(position).addScaledVector(vector(normal), 0.25), COLORS.contact);
    }
    for (const wheel of debug.wheels) this.wheel(wheel);
    for (const { kind, asleep, position } of entities.values()) {
      if (kind === 'body' || kind === 'car')
        this.cross(vector(position), 0.2, asleep ? COLORS.asleep : COLORS.awake);
    }
    this.lines.geometry.dispose();
    this.lines.geometry = new BufferGeometry()
      .setAttribute('position', new Float32BufferAttribute(this.positions, 3))
      .setAttribute('color', new Float32BufferAttribute(this.colors, 3));
  }

  private line(from: Vector3, to: Vector3, color: number): void {
    for (const end of [from, to]) {
      this.positions.push(...end.clone().sub(this.lines.position).toArray());
      this.colors.push(...new Color(color).toArray());
    }
  }

  private cross(center: Vector3, size: number, color: number): void {
    for (const axis of [0, 1, 2]) {
      const arm = new Vector3().setComponent(axis, size);
      this.line(center.clone().sub(arm), center.clone().add(arm), color);
    }
  }

  private wheel(wheel: DebugWheel): void {
    const end = vector(wheel.ray_end);
    this.line(vector(wheel.ray_origin), end, wheel.contact ? COLORS.ray : COLORS.missed);
    if (!wheel.contact) return;
    const forward = vector(wheel.forward);
    const right = forward.clone().cross(vector(wheel.normal));
    const at = (ahead: number, aside: number): Vector3 =>
      end
        .clone()
        .addScaledVector(forward, ahead * METRES_PER_NEWTON)
        .addScaledVector(right, aside * METRES_PER_NEWTON);
    const rim = (i: number): Vector3 => {
      const angle = (2 * Math.PI * i) / CIRCLE_SEGMENTS;
      return at(wheel.grip * Math.cos(angle), wheel.grip * Math.sin(angle));
    };
    for (let i = 0; i < CIRCLE_SEGMENTS; i++) this.line(rim(i), rim(i + 1), COLORS.circle);
    this.line(end, at(...wheel.force), COLORS.force);
  }
}
