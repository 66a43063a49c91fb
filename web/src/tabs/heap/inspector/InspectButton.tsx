import { exported } from "../../../api/client";
import { linkHere } from "../../../state/navigation";
import type { TreeQuery } from "../tree";
import { inspecting } from "./link";

/** An exported page has no graph to look into. */
export function InspectButton({ name, tree }: { name: string; tree?: TreeQuery["by"] }) {
  return exported ? null : (
    <a class="button" href={linkHere({ ...inspecting(name), tree })} title="Its largest entries, fields or blocks">
      Inspect
    </a>
  );
}
