/* What keeps the picture readable at every zoom: where labels go, and how arrows fade. All figures are pixels. */
import { fitStart } from "../../format/names";

export const LABEL_EDGE = 4;
export const FADED_LENGTH = 6000;
const LABEL_GAP = 6;
const NARROWEST_LABEL = 24;

/** Something on one row that wants a label from `from` on, and may use the room up to `to`. */
export interface Wish {
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

export type Label<Wanted extends Wish> = Wanted & { readonly x: number; readonly width: number };

/** Earlier wishes have the first choice. A label stays on the screen for as long as its room does; it is shortened to
 * fit, or left out, but never scaled and never laid over another. */
export function placeRowLabels<Wanted extends Wish>(
  wishes: readonly Wanted[],
  width: number,
  measure: (text: string) => number,
): Label<Wanted>[] {
  const labels: Label<Wanted>[] = [];
  for (const wish of wishes) {
    const from = Math.max(wish.from, LABEL_EDGE);
    let to = Math.min(wish.to - LABEL_GAP, width - LABEL_EDGE);
    if (to - from < NARROWEST_LABEL) continue;
    for (const other of labels) {
      if (other.x > from) to = Math.min(to, other.x - LABEL_GAP);
      else if (other.x + other.width + LABEL_GAP > from) to = from;
    }
    const text = to - from < NARROWEST_LABEL ? "" : fitStart(wish.text, to - from, measure);
    if (text) labels.push({ ...wish, text, x: from, width: measure(text) });
  }
  return labels;
}

/** An arrow whose ends are many screens apart would only be a stray line across this one. */
export function arrowOpacity(length: number): number {
  return Math.max(0, 1 - Math.abs(length) / FADED_LENGTH);
}
