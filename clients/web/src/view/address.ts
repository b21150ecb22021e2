// The page's address holds all that decides the picture. Controls of the class `kept` go in by their ids.
import { Vector3 } from 'three';
import type { Eye } from '../eye.js';
import { option, setText } from '../page.js';

/** Browsers refuse to change the address many times a second. */
const REWRITE_MS = 400;

type Control = HTMLInputElement | HTMLSelectElement;

const controls = (): Control[] => [...document.querySelectorAll<Control>('.kept')];
const isBox = (control: Control): control is HTMLInputElement => control.type === 'checkbox';
const valueOf = (control: Control): string => (isBox(control) ? String(+control.checked) : control.value);

/** Undefined unless the address has a whole number by that name. */
export function wholeOption(name: string): number | undefined {
  return /^\d{1,15}$/.test(option(name) ?? '') ? Number(option(name)) : undefined;
}

export function eyeText({ position, forward, up }: Eye): string {
  return [position, forward, up].flatMap((part) => part.toArray().map((x) => +x.toFixed(5))).join('_');
}

export function eyeOption(): Eye | undefined {
  const numbers = option('eye')?.split('_').map(Number) ?? [];
  if (numbers.length !== 9 || !numbers.every((number) => Math.abs(number) < 1e12)) return undefined;
  const part = (at: number): Vector3 => new Vector3().fromArray(numbers, at);
  const eye = { position: part(0), forward: part(3).normalize(), up: part(6).normalize() };
  return eye.forward.clone().cross(eye.up).length() > 1e-3 ? eye : undefined;
}

export class Address {
  private readonly defaults = new Map(controls().map((control) => [control, valueOf(control)]));

  /** Sets the controls from the address, and from then on the address from them and from `state`. */
  constructor(private readonly state: () => Record<string, string | number | undefined> | undefined) {
    for (const [control, fallback] of this.defaults) {
      const value = option(control.id) ?? fallback;
      if (isBox(control)) control.checked = value === '1';
      else control.value = value;
      if (control instanceof HTMLSelectElement && control.selectedIndex < 0) control.value = fallback;
    }
    setInterval(() => this.rewrite(), REWRITE_MS);
  }

  /** A page that is neither local nor secure has no clipboard. */
  async copy(): Promise<void> {
    this.rewrite();
    try {
      await navigator.clipboard.writeText(location.href);
      setText('done', 'The address is copied.');
    } catch {
      prompt('Copy this address:', location.href);
    }
  }

  private rewrite(): void {
    const state = this.state();
    if (!state) return;
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries({ ...state, graphics: option('graphics') }))
      if (value !== undefined) query.set(name, String(value));
    for (const [control, fallback] of this.defaults)
      if (valueOf(control) !== fallback) query.set(control.id, valueOf(control));
    const search = `?${query.toString()}`;
    if (search !== location.search) history.replaceState(null, '', search);
  }
}
