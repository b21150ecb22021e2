/** Calls `moved` with the pixels right and down that a finger, or a mouse with a button held, has gone. */
export function onDrag(target: HTMLElement, moved: (right: number, down: number) => void): void {
  // Not every browser gives a finger's `movementX`.
  const last = new Map<number, PointerEvent>();
  target.addEventListener('pointerdown', (event) => last.set(event.pointerId, event));
  target.addEventListener('pointermove', (event) => {
    const before = last.get(event.pointerId);
    if (!before || !event.buttons) return;
    last.set(event.pointerId, event);
    moved(event.clientX - before.clientX, event.clientY - before.clientY);
  });
  for (const end of ['pointerup', 'pointercancel'] as const)
    addEventListener(end, ({ pointerId }) => last.delete(pointerId));
}
