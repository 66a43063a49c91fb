import type { Fates } from "../../api/types";

/** What can become of a block, from the cheapest to the dearest. */
export const FATES = [
  {
    key: "died_young",
    label: "Died young",
    colour: "--series-3",
    hint: "Collected from the minor heap, which is cheap",
  },
  { key: "died_old", label: "Died old", colour: "--series-2", hint: "Reached the major heap, and was collected there" },
  {
    key: "never_collected",
    label: "Never collected",
    colour: "--series-4",
    hint: "Still live when the recording ended",
  },
] as const;

export function bytesOfFates(fates: Fates): number {
  return fates.died_young + fates.died_old + fates.never_collected;
}
