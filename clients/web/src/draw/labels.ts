import type { Camera, Vector3 } from 'three';

const MAX_DISTANCE = 70;

export interface Label {
  id: number;
  text: string;
  /** From the eye, in world axes */
  offset: Vector3;
}

/** Names over heads. They are elements, so any script is drawn well and a name is only ever text. */
export class Labels {
  private readonly elements = new Map<number, HTMLElement>();

  constructor(private readonly parent: HTMLElement) {}

  update(labels: Label[], camera: Camera): void {
    const stale = new Set(this.elements.keys());
    for (const { id, text, offset } of labels) {
      const { x, y } = offset.clone().project(camera);
      const depth = -offset.clone().applyMatrix4(camera.matrixWorldInverse).z;
      if (depth < 0.2 || depth > MAX_DISTANCE || Math.max(Math.abs(x), Math.abs(y)) > 1) continue;
      const element = this.elements.get(id) ?? this.parent.appendChild(document.createElement('span'));
      this.elements.set(id, element);
      stale.delete(id);
      if (element.textContent !== text) element.textContent = text;
      element.style.transform = `translate(${50 + 50 * x}vw, ${50 - 50 * y}vh) translate(-50%, -100%)`;
    }
    for (const id of stale) {
      this.elements.get(id)?.remove();
      this.elements.delete(id);
    }
  }
}
