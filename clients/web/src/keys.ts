function typing({ target }: KeyboardEvent): boolean {
  return target instanceof HTMLInputElement && target.type === 'text';
}

/** Calls an action when its key, named by position as in `KeyboardEvent.code`, goes down. */
export function bindKeys(actions: Record<string, () => void>): void {
  addEventListener('keydown', (event) => {
    const action = actions[event.code];
    if (!action || typing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/** The keys and mouse buttons that are down. One that was tapped counts until `forgetTaps`, so a short press is never lost. */
export class Keys {
  private readonly down = new Set<string>();
  private readonly tapped = new Set<string>();

  constructor() {
    addEventListener('keydown', (event) => {
      if (typing(event) || event.ctrlKey || event.metaKey) return;
      this.down.add(event.code);
      this.tapped.add(event.code);
    });
    addEventListener('keyup', ({ code }) => this.down.delete(code));
    // Only once the pointer is locked, so that the click that locks it presses nothing.
    addEventListener('mousedown', ({ button }) => {
      if (!document.pointerLockElement) return;
      this.down.add(`Mouse${button}`);
      this.tapped.add(`Mouse${button}`);
    });
    addEventListener('mouseup', ({ button }) => this.down.delete(`Mouse${button}`));
    addEventListener('blur', () => this.down.clear());
  }

  held(...codes: string[]): boolean {
    return codes.some((code) => this.down.has(code) || this.tapped.has(code));
  }

  /** `[right, forward]`, from WASD and the arrows. */
  direction(): [number, number] {
    const axis = (more: string[], less: string[]): number =>
      Number(this.held(...more)) - Number(this.held(...less));
    return [
      axis(['KeyD', 'ArrowRight'], ['KeyA', 'ArrowLeft']),
      axis(['KeyW', 'ArrowUp'], ['KeyS', 'ArrowDown']),
    ];
  }

  forgetTaps(): void {
    this.tapped.clear();
  }
}
