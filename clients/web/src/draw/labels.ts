import { type Camera, MathUtils, Vector2, type Vector3 } from 'three';

const MAX_DISTANCE = 70;
/** In a crowd only the nearest can be read. */
const MAX_LABELS = 24;
/** How far toward the picture's edge the marker may go. */
const MARKER_REACH = 0.8;

export interface Label {
  text: string;
  /** From the eye, in world axes */
  offset: Vector3;
}

/** Text over things. It is in elements, so any script is drawn well and a name is only ever text. */
export class Labels {
  private readonly marker: HTMLElement;
  private readonly spans: HTMLElement[] = [];

  constructor(
    private readonly parent: HTMLElement,
    private readonly camera: Camera,
  ) {
    this.marker = parent.appendChild(Object.assign(document.createElement('div'), { id: 'marker' }));
  }

  update(labels: Label[]): void {
    const shown = labels
      .filter(({ offset }) => offset.length() < MAX_DISTANCE)
      .sort((a, b) => a.offset.lengthSq() - b.offset.lengthSq())
      .map(({ text, offset }) => ({ text, spot: this.project(offset) }))
      .filter(({ spot }) => Math.max(Math.abs(spot.x), Math.abs(spot.y)) <= 1)
      .slice(0, MAX_LABELS)
      .reverse();
    for (const spare of this.spans.splice(shown.length)) spare.remove();
    shown.forEach(({ text, spot }, i) => {
      put((this.spans[i] ??= this.parent.appendChild(document.createElement('span'))), text, spot);
    });
  }

  /** The one label that stays in the picture, at the side to turn to if need be. */
  mark(label: Label | undefined): void {
    this.marker.hidden = !label;
    if (!label) return;
    const { x, y } = this.project(label.offset);
    const held = (value: number): number => MathUtils.clamp(value, -MARKER_REACH, MARKER_REACH);
    const aside = x !== held(x);
    this.marker.className = aside ? (x < 0 ? 'left' : 'right') : '';
    put(this.marker, label.text, new Vector2(held(x), aside ? 0 : held(y)));
  }

  /** From -1 to 1 across the picture. What is behind the eye is infinitely far to one side. */
  private project(offset: Vector3): Vector2 {
    const seen = offset.clone().applyMatrix4(this.camera.matrixWorldInverse);
    if (seen.z > -0.2) return new Vector2(seen.x < 0 ? -Infinity : Infinity, 0);
    return new Vector2().copy(seen.applyMatrix4(this.camera.projectionMatrix));
  }
}

function put(element: HTMLElement, text: string, { x, y }: Vector2): void {
  if (element.textContent !== text) element.textContent = text;
  const left = `clamp(0px, ${50 + 50 * x}cqw - 50%, 100cqw - 100%)`;
  element.style.transform = `translate(${left}, max(0px, ${50 - 50 * y}cqh - 100%))`;
}
