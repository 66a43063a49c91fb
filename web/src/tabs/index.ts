/* The tabs, in order. Each is a folder whose index.tsx exports a `Tab`. */
import { allocations } from "./allocations";
import { details } from "./details";
import type { Tab } from "./tab";

export const TABS: readonly [Tab, ...Tab[]] = [allocations, details];
