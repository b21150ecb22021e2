import { element, setText } from '../page.js';
import type { Controls } from './controls.js';

/** Sets it if given a value. A browser may refuse storage; settings then last as long as the page. */
export function stored(
  key: string,
  value?: string,
  store: 'localStorage' | 'sessionStorage' = 'localStorage',
): string | undefined {
  try {
    if (value !== undefined) window[store].setItem(`orrery.${key}`, value);
    return window[store].getItem(`orrery.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function bindSettings(controls: Controls): void {
  const slider = element<HTMLInputElement>('sensitivity');
  const adjust = (): void => {
    controls.sensitivity = slider.valueAsNumber;
    setText('sensitivity-value', `${slider.value} rad/px`);
    stored('sensitivity', slider.value);
  };
  slider.value = stored('sensitivity') ?? String(controls.sensitivity);
  slider.oninput = adjust;
  adjust();

  const guided = element<HTMLInputElement>('guided');
  guided.checked = stored('guided') !== 'false';
  guided.onchange = () => stored('guided', String(guided.checked));

  // Or the keys would work the menu as well as the player. A click with no `detail` came from a key.
  element('menu').onclick = ({ detail }) => {
    if (detail && !document.activeElement?.matches('[type=text]'))
      (document.activeElement as HTMLElement).blur();
  };
}
