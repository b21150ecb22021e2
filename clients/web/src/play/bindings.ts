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
/** For each of the scenario's `axes` in order, the keys for -1 and 1. */
export const AXIS_KEYS = [
  ['KeyN', 'KeyM'],
  ['Comma', 'Period'],
  ['Semicolon', 'Quote'],
  ['BracketLeft', 'BracketRight'],
  ['Minus', 'Equal'],
  ['PageDown', 'PageUp'],
  ['Home', 'End'],
  ['Delete', 'Insert'],
];
const KEY_NAMES: Record<string, string> = {
  ...{ Mouse0: 'Click', Mouse2: 'Right click', ShiftLeft: 'Shift', Comma: ',', Period: '.', Semicolon: ';' },
  ...{ Quote: "'", BracketLeft: '[', BracketRight: ']', Minus: '-', Equal: '=' },
};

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

export function brakeKey(bindings: Binding[]): string {
  return bindings.some(({ codes }) => codes.includes('ShiftLeft')) ? 'ShiftRight' : 'ShiftLeft';
}

export function keyName(code: string): string {
  return KEY_NAMES[code] ?? code.replace('Key', '');
}
