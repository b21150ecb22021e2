/** What holds one of the scenario's `buttons`. */
export interface Binding {
  button: string;
  /** As in `KeyboardEvent.code`, or `Mouse0`. The page names the first. */
  codes: string[];
  /** Of the W3C's standard gamepad */
  pad?: number;
}

/** Where players expect to find a button of this name. */
const CUSTOMARY: Record<string, string[]> = {
  Mouse0: ['fire', 'shoot', 'attack'],
  Mouse2: ['aim', 'zoom', 'block'],
  ShiftLeft: ['sprint', 'run', 'boost'],
  KeyC: ['crouch'],
  KeyR: ['reload'],
};
/** Near WASD, and not taken by the page. */
const SPARE_KEYS = [...'QFRCXZVTBYUIOPJK'].map((letter) => `Key${letter}`);
const SPARE_PAD_BUTTONS = [5, 3, 10, 11, 12, 13, 14, 15];
const KEY_NAMES: Record<string, string> = { Mouse0: 'Click', Mouse2: 'Right click', ShiftLeft: 'Shift' };

export function bindButtons(buttons: string[] = []): Binding[] {
  const keys = new Map<string, string>();
  for (const [code, names] of Object.entries(CUSTOMARY)) {
    const button = buttons.find((name) => names.includes(name));
    if (button) keys.set(button, code);
  }
  const spare = SPARE_KEYS.filter((code) => ![...keys.values()].includes(code));
  return buttons.map((button, i) => ({
    button,
    codes: [keys.get(button) ?? spare.shift() ?? '', ...(i < 9 ? [`Digit${i + 1}`] : [])],
    pad: SPARE_PAD_BUTTONS[i],
  }));
}

export function keyName({ codes: [code = ''] }: Binding): string {
  return KEY_NAMES[code] ?? code.replace('Key', '');
}
