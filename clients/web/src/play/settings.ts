import { element, option, setText } from '../page.js';
import type { Controls } from './controls.js';

const NAMES = [
  'Comet',
  'Nova',
  'Quasar',
  'Pulsar',
  'Vega',
  'Rigel',
  'Lyra',
  'Orion',
  'Titan',
  'Io',
  'Ceres',
  'Mira',
];

/** A browser may refuse storage; settings then last as long as the page. */
function stored(key: string, value?: string): string | undefined {
  try {
    if (value !== undefined) localStorage.setItem(`orrery.${key}`, value);
    return localStorage.getItem(`orrery.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

function anyName(): string {
  return `${NAMES[Math.floor(Math.random() * NAMES.length)]} ${10 + Math.floor(Math.random() * 90)}`;
}

/** Brings the menu to life, and returns the name to join with. */
export function bindSettings(controls: Controls, rename: (name: string) => void): string {
  const slider = element<HTMLInputElement>('sensitivity');
  const adjust = (): void => {
    controls.sensitivity = slider.valueAsNumber;
    setText('sensitivity-value', `${slider.value} rad/px`);
    stored('sensitivity', slider.value);
  };
  slider.value = stored('sensitivity') ?? String(controls.sensitivity);
  slider.oninput = adjust;
  slider.onpointerup = () => slider.blur(); // or the arrows would move it as well as the player
  adjust();

  const name = element<HTMLInputElement>('name');
  name.value = option('name') ?? stored('name') ?? anyName();
  name.onchange = () => {
    stored('name', name.value);
    rename(name.value);
  };
  element('menu').onsubmit = (event) => {
    event.preventDefault();
    name.blur();
  };
  document.onpointerlockchange = () =>
    document.body.classList.toggle('locked', document.pointerLockElement !== null);
  return name.value;
}
