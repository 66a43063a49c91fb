/* The tabs, in order. Each is a folder whose index.tsx exports a `Tab`. */
import { allocations } from "./allocations";
import { compare } from "./compare";
import { cpu } from "./cpu";
import { details } from "./details";
import { heap } from "./heap";
import { overview } from "./overview";
import { query } from "./query";
import type { Tab } from "./tab";
import { timeline } from "./timeline";

export const TABS: readonly [Tab, ...Tab[]] = [overview, allocations, heap, cpu, timeline, compare, query, details];
