/* What the numbers in a view's lines and arrows stand for. */
import type { State } from "../../api/types";

export const STATES: readonly State[] = ["pending", "resolved", "failed", "cancelled", "merged", "unresolved"];
export const ROLES = ["task", "labelled", "object", "span"] as const;
export const ARROW_KINDS = ["resolve", "read", "failure", "signal"] as const;
