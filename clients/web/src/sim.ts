// The client core and the simulation, compiled to WebAssembly: see clients/core/orrery_core.h.

// mk/web.mk links only what is named here. `at` is an address, and `session` one too.
interface Exports {
  memory: WebAssembly.Memory;
  __wasm_call_ctors(): void;
  malloc(size: number): number;
  free(at: number): void;
  orr_core_columns(): number;
  orr_core_column(name: number): number;
  orr_core_blend(from: number, to: number, share: number, seconds: number, row: number): void;
  orr_session_create(): number;
  orr_session_destroy(session: number): void;
  orr_session_error(session: number): number;
  orr_session_get(session: number, key: number): number;
  orr_session_set(session: number, key: number, value: number): number;
  orr_session_closed(session: number, now: number, code: number): number;
  orr_session_begin_welcome(session: number): void;
  orr_session_welcome_value(session: number, key: number, value: number): void;
  orr_session_add_layout(session: number, kind: number, mode: number): void;
  orr_session_add_layout_field(session: number, path: number, scale: number, count: number): void;
  orr_session_add_rule_field(session: number, ...description: number[]): void;
  orr_session_end_welcome(session: number, now: number, roundTrip: number): number;
  orr_session_take_image(session: number, ...part: number[]): number;
  orr_session_level_digest(session: number): number;
  orr_session_take_scenery(session: number, now: number, ...scenery: number[]): number;
  orr_session_begin_delta(session: number, tick: number, reset: number): void;
  orr_session_delta_remove(session: number, id: number): void;
  orr_session_delta_update(session: number, at: number, count: number): void;
  orr_session_delta_add(session: number, at: number, count: number): void;
  orr_session_delta_unset(session: number, id: number): void;
  orr_session_delta_set(session: number, id: number, field: number, at: number, count: number): void;
  orr_session_delta_pace(session: number, key: number, value: number): void;
  orr_session_end_delta(session: number, now: number, exact: number, size: number): number;
  orr_session_take_message(session: number, now: number, at: number, size: number): number;
  orr_session_take_datagram(session: number, now: number, at: number, size: number): number;
  orr_session_extra(session: number): number;
  orr_session_take_offer(session: number, now: number): void;
  orr_session_advice(session: number, now: number): number;
  orr_session_open_datagrams(session: number, now: number, ticket: number): void;
  orr_session_close_datagrams(session: number): void;
  orr_session_take_event(session: number, now: number, ...event: number[]): number;
  orr_session_next_event(session: number): number;
  orr_session_take_height(session: number, entity: number, height: number): void;
  orr_session_control(session: number, control: number, value: number): void;
  orr_session_turn(session: number, right: number, up: number): void;
  orr_session_due(session: number, now: number): number;
  orr_session_step(session: number): void;
  orr_session_next_message(session: number): number;
  orr_session_next_datagram(session: number, now: number): number;
  orr_session_output(session: number): number;
  orr_session_draw(session: number, now: number): number;
  orr_session_picture(session: number): number;
  orr_session_eye(session: number): number;
  orr_session_field(session: number, entity: number, field: number): number;
  orr_session_change_count(session: number): number;
  orr_session_changes(session: number): number;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** A view of its memory lasts only until the next call that may allocate. */
export class Sim {
  private readonly names = new Map<string, number>();

  private constructor(readonly exports: Exports) {
    exports.__wasm_call_ctors();
  }

  static async load(wasm: BufferSource): Promise<Sim> {
    // The core does no I/O; only a failed assertion would write.
    const fail = (): never => {
      throw new Error('An assertion failed in the simulation');
    };
    const wasi_snapshot_preview1 = { fd_write: fail, fd_seek: fail, fd_close: fail };
    const { instance } = await WebAssembly.instantiate(wasm, { wasi_snapshot_preview1 });
    return new Sim(instance.exports as unknown as Exports);
  }

  allocate(size: number): number {
    const at = this.exports.malloc(size) >>> 0;
    if (!at) throw new Error('The world does not fit in memory');
    return at;
  }

  bytes(at: number, size?: number): Uint8Array {
    return new Uint8Array(this.exports.memory.buffer, at >>> 0, size);
  }

  numbers(at: number, count: number): Float64Array {
    return new Float64Array(this.exports.memory.buffer, at >>> 0, count);
  }

  text(at: number, size = this.bytes(at).indexOf(0)): string {
    return decoder.decode(this.bytes(at, size));
  }

  /** The address of a word that comes again and again. It is never freed. */
  name(word: string): number {
    const at = this.names.get(word) ?? this.copy(encoder.encode(word));
    this.names.set(word, at);
    return at;
  }

  /** Calls `use` with the address and length of a copy, which a 0 follows. */
  lend<T>(items: string | Uint8Array | number[], use: (at: number, length: number) => T): T {
    const list = typeof items === 'string' ? encoder.encode(items) : items;
    const at = this.copy(Array.isArray(list) ? new Uint8Array(new Float64Array(list).buffer) : list);
    const result = use(at, list.length);
    this.exports.free(at);
    return result;
  }

  private copy(bytes: Uint8Array): number {
    const at = this.allocate(bytes.length + 1);
    const copy = this.bytes(at, bytes.length + 1);
    copy.set(bytes);
    copy[bytes.length] = 0;
    return at;
  }
}
