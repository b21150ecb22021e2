// Controls on the screen. Each keeps the pointer that pressed it, so any number work together.
import { create } from '../page.js';

/** The share of a stick's travel that does nothing. */
const DEAD_ZONE = 0.15;

/** `[right, up]`, no longer than 1 if it was not before. */
export function pastDeadZone(right: number, down: number): [number, number] {
  const length = Math.hypot(right, down);
  const scale = length > DEAD_ZONE ? (length - DEAD_ZONE) / (1 - DEAD_ZONE) / length : 0;
  return [right * scale, -down * scale];
}

/** A laptop with a touch screen gets the controls once it is touched. */
export function detectTouch(): void {
  document.body.classList.toggle('touch', matchMedia('(pointer: coarse)').matches);
  addEventListener('touchstart', () => document.body.classList.add('touch'));
}

export const usesTouch = (): boolean => document.body.classList.contains('touch');

/** Calls `held` as a pointer goes down on the control and as it moves, and with nothing when it lets go. */
function onHold(control: HTMLElement, held: (pointer?: PointerEvent) => void): void {
  let holder: number | undefined;
  const update = (pointer?: PointerEvent): void => {
    holder = pointer?.pointerId;
    control.classList.toggle('held', pointer !== undefined);
    held(pointer);
  };
  control.onpointerdown = (pointer) => {
    if (holder !== undefined) return;
    control.setPointerCapture(pointer.pointerId);
    update(pointer);
    // On the window, since the control may be replaced under the finger.
    const ended = new AbortController();
    const release = ({ pointerId }: PointerEvent): void => {
      if (pointerId !== holder) return;
      ended.abort();
      update();
    };
    addEventListener('pointerup', release, ended);
    addEventListener('pointercancel', release, ended);
  };
  control.onpointermove = (pointer) => void (pointer.pointerId === holder && update(pointer));
  control.oncontextmenu = () => false;
}

/** A button that holds a key, named as in `KeyboardEvent.code`. */
export function touchButton(label: string, code: string): HTMLElement {
  const button = create('div', { className: 'key', role: 'button' }, create('span', {}, label));
  let down = false;
  onHold(button, (pointer) => {
    if (down === Boolean(pointer)) return;
    down = !down;
    dispatchEvent(new KeyboardEvent(down ? 'keydown' : 'keyup', { code }));
  });
  return button;
}

/** A knob that springs back to the middle. One that is `flat` only goes sideways. */
export class Stick {
  /** `[right, up]` */
  value: [number, number] = [0, 0];

  constructor(
    readonly pad: HTMLElement,
    flat = false,
  ) {
    onHold(pad, (pointer) => {
      const { x, y, width, height } = pad.getBoundingClientRect();
      const travel = 0.35 * width || 1;
      let right = pointer ? (pointer.clientX - x - width / 2) / travel : 0;
      let down = pointer && !flat ? (pointer.clientY - y - height / 2) / travel : 0;
      const excess = Math.max(Math.hypot(right, down), 1);
      [right, down] = [right / excess, down / excess];
      pad.style.setProperty('--knob', `${right * travel}px ${down * travel}px`);
      this.value = pastDeadZone(right, down);
    });
  }
}
