import { linkToTab } from "../../../state/navigation";
import type { Changes } from "../../../state/place";

/** `value` is a block's id, or a name as `holdfast inspect` takes it. */
export function inspecting(value: number | string): Changes {
  const name = typeof value === "number" ? `@${value}` : value;
  return { view: "inspect", value: name, offset: undefined, tree: undefined };
}

/** From any tab. `changes` may choose the snapshot. */
export function linkToInspector(value: number | string, changes: Changes = {}): string {
  return linkToTab("heap", { ...inspecting(value), ...changes });
}
