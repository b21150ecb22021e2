import { create, element, setText } from '../page.js';
import type { Focus, GoTo } from './focus.js';
import { changeDetector, input, Pager, setItems } from './widgets.js';

interface Mark {
  tick: number;
  kind: string;
  entity: number;
  text: string;
}

/** The answer to /marks, about one tick. */
interface Found {
  count: number;
  /** How many come before `marks` */
  first: number;
  marks: Mark[];
  previous?: Mark;
  next?: Mark;
  bar: Mark[];
}

/** As MARKS_IN_PAGE in the program. */
const PAGE_MARKS = 50;

/** What happened, as a list and as marks on the bar. The program filters them and sends a page at a time. */
export class Marks {
  private found?: Found;
  private loading = false;
  private isHeld = false;
  /** When `found` was asked for */
  private tick = 0;
  private readonly pages = new Pager('mark-pages', PAGE_MARKS);
  private readonly boxes: HTMLInputElement[];
  private filterChanged = changeDetector();
  private readonly readingChanged = changeDetector();
  private readonly listChanged = changeDetector();

  constructor(
    kinds: string[],
    private readonly goTo: GoTo,
    private readonly place: (tick: number) => string,
  ) {
    this.boxes = kinds.map((kind) => {
      const box = create('input', { type: 'checkbox', id: `show-${kind}`, defaultChecked: true });
      box.className = 'kept';
      element('mark-kinds')
        .appendChild(create('label', { className: `kind-${kind}` }))
        .append(box, kind);
      return box;
    });
  }

  /** Goes to the nearest tick before or after this one that has a mark. */
  async skip(focus: Focus, way: 'previous' | 'next'): Promise<void> {
    const mark = (await focus.log.ask<Found>('marks', { ...this.filter(focus), tick: focus.tick }))?.[way];
    if (mark) this.choose(mark);
  }

  show(focus: Focus): void {
    const { tick } = focus;
    const { marks = [] } = this.found ?? {};
    if (!this.loading) this.refresh(focus);
    if (!this.listChanged(this.found, tick)) return;
    const items = marks.map((mark) => ({
      cells: [String(mark.tick), mark.text],
      look: `kind-${mark.kind}`,
      isCurrent: mark.tick === tick,
      choose: () => this.choose(mark),
    }));
    setItems(
      'marks',
      items,
      marks.findIndex((mark) => mark.tick >= tick),
    );
  }

  /** The list follows the match. A page that was turned to stays until the match moves on. */
  private refresh(focus: Focus): void {
    const { tick, log } = focus;
    const { marks = [], first = 0, count = 0 } = this.found ?? {};
    const isBefore = first > 0 && tick < Math.min(marks[0]?.tick ?? 0, this.tick);
    const isAfter = first + marks.length < count && tick > Math.max(marks.at(-1)?.tick ?? 0, this.tick);
    const isTurned = this.pages.page !== first / PAGE_MARKS;
    const follows = this.filterChanged(log, JSON.stringify(this.filter(focus))) || isBefore || isAfter;
    const hasGrown = this.readingChanged(log.info.read_to, log.info.is_read);
    this.isHeld = !follows && (this.isHeld || isTurned);
    if (follows || isTurned || hasGrown)
      void this.load(focus, this.isHeld ? Math.max(this.pages.page, 0) + 1 : 0);
  }

  private choose({ tick, entity }: Mark): void {
    this.goTo(tick, input('only-selected').checked || !entity ? undefined : entity);
  }

  private filter({ selected }: Focus): Record<string, string | number> {
    return {
      text: input('mark-filter').value,
      hidden: this.boxes.reduce((bits, { checked }, i) => (checked ? bits : bits | (1 << i)), 0),
      entity: input('only-selected').checked ? selected : 0,
    };
  }

  /** Page 0 is the one that has the tick. */
  private async load(focus: Focus, page: number): Promise<void> {
    const { log, tick } = focus;
    const { is_read, read_to, earlier_revision, other_revision } = log.info;
    this.loading = true;
    const found = await log.ask<Found>('marks', { ...this.filter(focus), tick, page });
    this.loading = false;
    if (!found) return void (this.filterChanged = changeDetector());
    [this.found, this.tick, this.pages.page] = [found, tick, found.first / PAGE_MARKS];
    this.pages.show(found.count);
    const notes = [
      !is_read && `Still reading: listed up to tick ${read_to}.`,
      is_read && found.count === 0 && 'Nothing to list.',
      (earlier_revision || other_revision) &&
        "Events are worked out by today's physics, and may be a little off.",
    ];
    setText('marks-note', notes.filter(Boolean).join(' '));
    element('bar-marks').replaceChildren(...found.bar.map((mark) => this.drawPin(mark)));
  }

  private drawPin(mark: Mark): HTMLElement {
    const pin = create('i', { className: `kind-${mark.kind}`, title: `${mark.tick}: ${mark.text}` });
    pin.onclick = () => this.choose(mark);
    pin.style.left = this.place(mark.tick);
    return pin;
  }
}
