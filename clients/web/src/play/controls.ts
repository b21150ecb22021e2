import type { Frame, Scenario } from 'orrery-client';
import { onDrag } from '../drag.js';
import { words } from '../fields.js';
import { Keys } from '../keys.js';
import { create, element } from '../page.js';
import { AXIS_KEYS, bindButtons, type Binding, brakeKey } from './bindings.js';
import { showBindings } from './hud.js';
import { pastDeadZone, Stick, usesTouch } from './touch.js';

/** Radians a second, at a full stick. */
const STICK_TURN_RATE = 3;
/** A finger has less room than a mouse. */
const TOUCH_TURN_FACTOR = 2;
/** Buttons of the W3C's standard gamepad. */
const PAD = { jump: 0, handbrake: 1, interact: 2, brake: 4, reverse: 6, throttle: 7 };

function stick(pad: Gamepad | undefined, firstAxis: number): [number, number] {
  const [x = 0, y = 0] = pad?.axes.slice(firstAxis) ?? [];
  return pastDeadZone(x, y);
}

// Gamepads are absent from pages that a browser thinks insecure.
const gamepad = (): Gamepad | undefined =>
  navigator.getGamepads?.().find((pad) => pad?.connected) ?? undefined;

/** The keyboard, mouse, gamepad and touch screen, as frames. */
export class Controls {
  /** Radians a pixel. */
  sensitivity = 0.003;
  /** `[right, up]`: the turn that no frame has taken yet. The view shows it at once. */
  readonly turn: [number, number] = [0, 0];
  readonly stick = new Stick(element('stick'));
  private readonly keys = new Keys();
  private bindings: Binding[] = [];
  private sliders: Stick[] = [];

  constructor(canvas: HTMLCanvasElement) {
    const look = (right: number, down: number): void => {
      this.turn[0] += right * this.sensitivity;
      this.turn[1] -= down * this.sensitivity;
    };
    const locked = (): boolean => document.pointerLockElement === canvas;
    canvas.addEventListener('pointerup', ({ pointerType }) => {
      if (pointerType !== 'mouse' || document.body.classList.contains('watching')) return;
      // A refusal, as just after Esc, is cured by the next click.
      Promise.resolve(canvas.requestPointerLock()).catch(() => undefined);
    });
    document.onpointerlockchange = () => document.body.classList.toggle('locked', locked());
    document.addEventListener('mousemove', (event) => locked() && look(event.movementX, event.movementY));
    onDrag(canvas, (right, down) => usesTouch() && look(TOUCH_TURN_FACTOR * right, TOUCH_TURN_FACTOR * down));
  }

  /** Gives the scenario's own buttons and axes their keys, and their places on the screen. */
  bind({ buttons, axes = [] }: Scenario): void {
    this.bindings = bindButtons(buttons);
    const pads = axes.map((axis) => create('div', { className: 'slider' }, create('span', {}, words(axis))));
    this.sliders = pads.map((pad) => new Stick(pad, true));
    showBindings(this.bindings, axes, pads);
  }

  /** Call once for each picture, with the seconds since the last. */
  poll(elapsed: number): void {
    const [right, up] = stick(gamepad(), 2);
    this.turn[0] += right * STICK_TURN_RATE * elapsed;
    this.turn[1] += up * STICK_TURN_RATE * elapsed;
  }

  /** The next frame. */
  take(driving: boolean): Frame {
    const pad = gamepad();
    const pedal = (button: number): number => pad?.buttons[button]?.value ?? 0;
    const held = (code: string, button: number): true | undefined =>
      this.keys.held(code) || pedal(button) > 0.5 || undefined;
    const [right, forward] = stick(pad, 0);
    const triggers = pedal(PAD.throttle) - pedal(PAD.reverse);
    const throttle = driving ? triggers : 0;
    const [touchRight, touchForward] = this.stick.value;
    const [keyRight, keyForward] = this.keys.direction();
    const named = this.bindings
      .filter(({ codes, pad: button = -1 }) => codes.some((code) => held(code, button)))
      .map(({ button }) => button);
    const axes = this.sliders.map(({ value: [slid] }, i) => {
      const [less = 0, more = 0] = AXIS_KEYS[i]?.map((code) => Number(this.keys.held(code))) ?? [];
      return slid + more - less + (i === 0 && !driving ? triggers : 0);
    });
    const frame: Frame = {
      move: [right + keyRight + touchRight, (throttle || forward) + keyForward + touchForward],
      look: [...this.turn],
      interact: held('KeyE', PAD.interact),
      jump: driving ? undefined : held('Space', PAD.jump),
      handbrake: driving ? held('Space', PAD.handbrake) : undefined,
      brake: driving && held(brakeKey(this.bindings), PAD.brake) ? 1 : undefined,
      buttons: named.length > 0 ? named : undefined,
      axes: axes.some(Boolean) ? axes : undefined,
    };
    this.turn.fill(0);
    this.keys.forgetTaps();
    return frame;
  }
}
