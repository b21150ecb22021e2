import type { Log } from './log.js';

/** What the panels show, and how they steer the viewer. */
export interface Focus {
  /** Whole */
  tick: number;
  /** The log that the timeline, the marks and a clip are of */
  log: Log;
  /** 0 is the room. */
  selected: number;
  /** False while the program is busy with a seek, or the match plays too fast to read */
  mayLoad: boolean;
}

/** Pauses at a tick. Given an entity, it selects that and looks at it. */
export type GoTo = (tick: number, entity?: number) => void;
