import type { Frame } from 'orrery-client';
import { Keys } from '../keys.js';
import type { Binding } from './bindings.js';

const DEAD_ZONE = 0.15;
/** Radians a second, at a full stick. */
const STICK_TURN_RATE = 3;
/** Buttons of the W3C's standard gamepad. */
const PAD = { jump: 0, handbrake: 1, interact: 2, brake: 4, reverse: 6, throttle: 7 };

function stick(pad: Gamepad | undefined, firstAxis: number): [number, number] {
  const [x = 0, y = 0] = pad?.axes.slice(firstAxis) ?? [];
  const length = Math.hypot(x, y);
  const scale = length > DEAD_ZONE ? (length - DEAD_ZONE) / (1 - DEAD_ZONE) / length : 0;
  return [x * scale, -y * scale];
}

// Gamepads are absent from pages that a browser thinks insecure.
const gamepad = (): Gamepad | undefined =>
  navigator.getGamepads?.().find((pad) => pad?.connected) ?? undefined;

/** The keyboard, mouse and gamepad, as frames. */
export class Controls {
  /** Radians a pixel. */
  sensitivity = 0.003;
  /** `[right, up]`: the turn that no frame has taken yet. The view shows it at once. */
  readonly turn: [number, number] = [0, 0];
  private readonly keys = new Keys();

  constructor(canvas: HTMLCanvasElement) {
    // A refusal, as just after Esc, is cured by the next click.
    canvas.addEventListener(
      'click',
      () => void Promise.resolve(canvas.requestPointerLock()).catch(() => undefined),
    );
    document.addEventListener('mousemove', ({ movementX, movementY }) => {
      if (document.pointerLockElement !== canvas) return;
      this.turn[0] += movementX * this.sensitivity;
      this.turn[1] -= movementY * this.sensitivity;
    });
  }

  /** Call once for each picture, with the seconds since the last. */
  poll(elapsed: number): void {
    const [right, up] = stick(gamepad(), 2);
    this.turn[0] += right * STICK_TURN_RATE * elapsed;
    this.turn[1] += up * STICK_TURN_RATE * elapsed;
  }

  /** The next frame. */
  take(driving: boolean, bindings: Binding[]): Frame {
    const pad = gamepad();
    const pedal = (button: number): number => pad?.buttons[button]?.value ?? 0;
    const held = (code: string, button: number): true | undefined =>
      this.keys.held(code) || pedal(button) > 0.5 || undefined;
    const [right, forward] = stick(pad, 0);
    const throttle = driving ? pedal(PAD.throttle) - pedal(PAD.reverse) : 0;
    const [keyRight, keyForward] = this.keys.direction();
    const named = bindings
      .filter(({ codes, pad: button = -1 }) => codes.some((code) => held(code, button)))
      .map(({ button }) => button);
    const brakeKey = bindings.some(({ codes }) => codes.includes('ShiftLeft')) ? 'ShiftRight' : 'ShiftLeft';
    const frame: Frame = {
      move: [right + keyRight, (throttle || forward) + keyForward],
      look: [...this.turn],
      interact: held('KeyE', PAD.interact),
      jump: driving ? undefined : held('Space', PAD.jump),
      handbrake: driving ? held('Space', PAD.handbrake) : undefined,
      brake: driving && held(brakeKey, PAD.brake) ? 1 : undefined,
      buttons: named.length > 0 ? named : undefined,
    };
    this.turn.fill(0);
    this.keys.forgetTaps();
    return frame;
  }
}
