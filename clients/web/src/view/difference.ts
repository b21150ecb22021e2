import { element, setText } from '../page.js';
import type { GoTo } from './focus.js';
import { setItems } from './widgets.js';

export interface DifferingField {
  /** The first difference's, or that of the next keyframe if only that shows the field */
  tick: number;
  entity: number;
  /** As `diff` names it, with and without the entity */
  place: string;
  path: string;
  values: [string, string];
  ulps?: number;
}

export interface Difference {
  tick: number;
  cause: 'inputs' | 'state';
  fields: DifferingField[];
  /** What `diff` prints */
  report: string;
}

/** Fills the card that names where two logs part. */
export function showDifference(difference: Difference | undefined, isPartial: boolean, goTo: GoTo): void {
  element('difference').hidden = false;
  if (!difference) {
    element('report').hidden = true;
    return setText(
      'parting',
      `The logs agree on every tick that both have${isPartial ? ', up to the damage' : ''}.`,
    );
  }
  const { tick, cause, fields, report } = difference;
  const [first] = fields;
  const apart = first?.ulps ? ` (${first.ulps} ULP${first.ulps > 1 ? 's' : ''} apart)` : '';
  const values =
    first && `\nA ${first.values[0]}, B ${first.values[1]}${Number(first.ulps) < 1e6 ? apart : ''}`;
  setText('parting', `The ${cause === 'inputs' ? 'inputs part' : 'state parts'} first, at tick ${tick}.`);
  setText('report-text', report);
  setItems('first-difference', [
    {
      cells: [String(first?.tick ?? tick), first ? first.place + values : 'No keyframe shows the fields.'],
      choose: () => goTo(first?.tick ?? tick, first?.entity),
    },
  ]);
}
