// Says what the picture is not, so that it is never taken for something else.
import type { Log } from './log.js';

function nameOf({ index, info }: Log, logs: Log[]): string {
  return logs.length > 1 ? `${'AB'[index]} (${info.name})` : info.name;
}

/** What holds for the whole of each log. */
export function warningsOf(logs: Log[]): string[] {
  const last = Math.max(...logs.map(({ info }) => info.last_tick));
  return logs.flatMap((log) => {
    const { first_tick, last_tick, complete, source, other_revision, warnings } = log.info;
    const name = nameOf(log, logs);
    const origin = source ? `starts from a state in ${source}` : 'is a clip';
    const damage = log.damage.map(({ after, resumes, why }) => {
      const lost =
        resumes > last_tick ? `all after tick ${after} is` : `ticks ${after + 1} to ${resumes - 1} are`;
      return `${name} is damaged, and ${lost} missing: ${why}`;
    });
    return [
      ...damage,
      !complete &&
        `${name} was cut short, or is still being written: all after tick ${last_tick} is missing.`,
      (first_tick > 0 || source) && `${name} ${origin}: it has nothing before tick ${first_tick}.`,
      last_tick < last && `${name} is the shorter log: it ends at tick ${last_tick}.`,
      other_revision && `${name} has other physics, so it is exact only at its keyframes.`,
      ...warnings.map((warning) => `${name}: ${warning}`),
    ].filter((line) => typeof line === 'string');
  });
}

function lackOf(log: Log, tick: number): string | undefined {
  const { first_tick, last_tick } = log.info;
  if (log.damageAt(tick)) return 'is damaged here';
  if (tick < first_tick) return `starts only at tick ${first_tick}`;
  return tick > last_tick ? `ended at tick ${last_tick}` : undefined;
}

/** What holds for this tick alone. */
export function noticesAt(logs: Log[], tick: number): string[] {
  return logs.flatMap((log) => {
    const { first_tick, last_tick, complete } = log.info;
    const name = nameOf(log, logs);
    const lack = lackOf(log, tick);
    if (lack)
      return `${name} ${lack}, so ${log.index ? 'there are no ghosts' : `it stands still at tick ${log.nearest(tick)}`}.`;
    if (tick === first_tick && tick > 0)
      return `This is the first tick of ${name}, and not of the match. It is a saved state, with no inputs or events.`;
    return tick === last_tick && !complete ? `${name} breaks off here. The match may have gone on.` : [];
  });
}
