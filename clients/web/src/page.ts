// What the game and the viewer share of the document. Text from a server only ever goes in as textContent.

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}`);
  return found as T;
}

export function create<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setText(id: string, text: string): void {
  const target = element(id);
  if (target.textContent !== text) target.textContent = text;
}

/** A card with no text is hidden. */
export function setCard(id: string, text: string): void {
  setText(id, text);
  element(id).hidden = !text;
}

/** Says what is going on, in the middle of the page; nothing if `text` is empty. */
export function setStatus(text: string): void {
  setText('status', text);
}

/** Fills a description list, and touches only the cells that have changed. */
export function setRows(id: string, rows: [string, string][]): void {
  const list = element(id);
  while (list.childElementCount > 2 * rows.length) list.lastElementChild?.remove();
  rows.flat().forEach((text, i) => {
    const cell = list.children[i] ?? list.appendChild(document.createElement(i % 2 ? 'dd' : 'dt'));
    if (cell.textContent !== text) cell.textContent = text;
  });
}

/** A setting from the address. One after the `#` is never sent over HTTP, which suits a token. */
export function option(name: string): string | undefined {
  return new URLSearchParams(`${location.hash.slice(1)}&${location.search.slice(1)}`).get(name) ?? undefined;
}

export async function download(path: string): Promise<Response> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response;
}

/** Calls `draw` for each picture that the display shows, with the seconds since the last. */
export function everyPicture(draw: (elapsed: number) => void): void {
  let last = performance.now();
  const loop = (now: number): void => {
    draw(Math.max(now - last, 0) / 1000);
    last = now;
    requestAnimationFrame(loop);
  };
  requestAnimationFrame(loop);
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
