import type { ImagePart } from './messages.js';

/** A saved world, for `orr_create_predictor`. */
export interface WorldImage {
  tick: number;
  bytes: Uint8Array;
}

/** Changes to statics and zones, for `orr_import_scenery`. */
export interface Scenery extends WorldImage {
  /** The level's image, if they are changes to that rather than to the last scenery */
  image?: Uint8Array;
}

export function fromBase64(text: string): Uint8Array {
  const binary = atob(text);
  return new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
}

export class ImageReader {
  private bytes = new Uint8Array();

  /** Returns the image with its last part. */
  read({ tick, size, offset, data }: ImagePart): WorldImage | undefined {
    if (offset === 0) this.bytes = new Uint8Array(size);
    const part = fromBase64(data);
    this.bytes.set(part, offset);
    return offset + part.length === size ? { tick, bytes: this.bytes } : undefined;
  }
}
