import type { Frame } from "../api/types";
import { formatCounted } from "../format/units";
import { CodeName } from "../ui/layout";
import { positionOfSite } from "./sites";
import "./stack.css";

interface StackListProps {
  /** Innermost first. */
  frames: readonly Frame[];
  /** How many callers are left out. */
  further?: number;
  linkOf(name: string): string | undefined;
}

export function StackList({ frames, further = 0, linkOf }: StackListProps) {
  return (
    <ol class="stack-list" aria-label="Stack">
      {frames.map((frame, index) => (
        <li key={index}>
          <a href={linkOf(frame.name)}>
            <CodeName name={frame.name} position={positionOfSite(frame)} />
          </a>
        </li>
      ))}
      {further > 0 && <li class="muted">and {formatCounted(further, "more caller")}</li>}
    </ol>
  );
}
