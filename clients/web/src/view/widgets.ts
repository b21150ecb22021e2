// What the viewer's panels are made of. Text from a log only ever goes in as textContent.
import { create, element } from '../page.js';

export const input = (id: string): HTMLInputElement => element<HTMLInputElement>(id);

/** Says whether any of its arguments is not what it was the last time, so that a panel is filled only then. */
export function changeDetector(): (...values: unknown[]) => boolean {
  let last: unknown[] = [];
  return (...values) => {
    const changed = values.length !== last.length || values.some((value, i) => value !== last[i]);
    last = values;
    return changed;
  };
}

export interface Item {
  cells: string[];
  /** Its classes */
  look?: string;
  isCurrent?: boolean;
  choose: () => void;
}

/**
 * Fills a list of buttons, which are used again so that the focus stays where it is. The current one, or else
 * the one at `near`, is scrolled to, and Tab stops only there.
 */
export function setItems(id: string, items: Item[], near = -1): void {
  const list = element(id);
  const found = items.findIndex(({ isCurrent }) => isCurrent);
  const current = found < 0 ? near : found;
  while (list.childElementCount > items.length) list.lastElementChild?.remove();
  items.forEach(({ cells, look = '', isCurrent = false, choose }, i) => {
    const button = (list.children[i] ?? list.appendChild(create('button'))) as HTMLButtonElement;
    Object.assign(button, { className: look, onclick: choose, ariaCurrent: String(isCurrent) });
    button.tabIndex = i === Math.max(current, 0) ? 0 : -1;
    // A click is lost if what was pressed is replaced before it ends.
    if (button.textContent !== cells.join(''))
      button.replaceChildren(...cells.map((textContent) => create('span', { textContent })));
  });
  const shown = list.children[current];
  if (!(shown instanceof HTMLElement) || list.matches(':hover, :focus-within')) return;
  const { offsetTop, offsetHeight } = shown;
  list.scrollTop = Math.min(
    Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight),
    offsetTop,
  );
}

/** Turns the pages of a list that may be too long for the document. */
export class Pager {
  /** From 0 */
  page = 0;
  private readonly place = create('output');
  private readonly buttons = [-1, 1].map((by) =>
    create('button', {
      textContent: by < 0 ? '‹' : '›',
      ariaLabel: by < 0 ? 'Previous page' : 'Next page',
      onclick: () => (this.page += by),
    }),
  );

  constructor(
    private readonly id: string,
    readonly size: number,
  ) {
    element(id).append(this.place, ...this.buttons);
  }

  /** Of a list that the page holds whole. */
  slice<T>(all: T[]): T[] {
    this.show(all.length);
    return all.slice(this.page * this.size, (this.page + 1) * this.size);
  }

  show(count: number): void {
    const last = Math.max(Math.ceil(count / this.size) - 1, 0);
    this.page = Math.max(Math.min(this.page, last), 0);
    const first = this.page * this.size;
    this.place.textContent = `${first + 1} to ${Math.min(first + this.size, count)} of ${count}`;
    this.buttons.forEach((button, i) => (button.ariaDisabled = String(this.page === i * last)));
    element(this.id).hidden = last === 0;
  }
}

/** Lets a control that has the focus keep the keys that it needs, and a mouse leave it no focus. */
export function shareKeys(): void {
  let byPointer = false;
  const isTyped = (target: unknown): boolean =>
    target instanceof HTMLInputElement && ['search', 'number'].includes(target.type);
  addEventListener('pointerdown', () => (byPointer = true));
  for (const type of ['click', 'change']) {
    addEventListener(type, () => {
      const focused = document.activeElement;
      const isChosen = focused instanceof HTMLSelectElement === (type === 'change');
      if (byPointer && isChosen && focused instanceof HTMLElement && !isTyped(focused)) focused.blur();
    });
  }
  document.body.addEventListener('keydown', (event) => {
    const { target, code } = event;
    byPointer = false;
    if (!(target instanceof HTMLElement) || target === document.body) return;
    if (code === 'Escape') target.blur();
    const isPressed = code === 'Space' && target.matches('button, summary, [type=checkbox]');
    if (isTyped(target) || target instanceof HTMLSelectElement || isPressed || code.startsWith('Arrow'))
      event.stopPropagation();
    const next = { ArrowUp: target.previousElementSibling, ArrowDown: target.nextElementSibling }[code];
    if (!(next instanceof HTMLElement) || !target.matches('.items > *')) return;
    event.preventDefault();
    next.focus();
  });
}
