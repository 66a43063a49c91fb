/* A chain of references from a root, drawn as boxes and arrows. */
import type { DominatorNode, PathStep, Root } from "../../api/types";
import { formatCount } from "../../format/units";
import { CodeName } from "../../ui/layout";

const ROOT_KINDS: Readonly<Record<string, string>> = {
  global: "A value at the top level of a module",
  stack: "A variable of a function that has not returned",
  "c-root": "A value that C code has registered with the collector",
  finaliser: "A finaliser that has not run",
  "domain-local": "A domain's or a thread's own state",
  "stable-ptr": "A stable pointer that has not been freed",
  caf: "A top-level value that has been evaluated",
  weak: "A weak pointer whose key is alive",
  runtime: "The runtime's own data",
  shared: "Several roots hold this, so removing one of them frees none of it",
  module: "Many small values at the top level of one module",
  outside: "A buffer outside the collected heap",
};

export type Link = Partial<PathStep & Root> & { name: string; figure?: string; href?: string | undefined };

export function KindTag({ kind }: { kind: string | undefined }) {
  const meaning = kind && ROOT_KINDS[kind];
  return meaning ? (
    <span class="tag" title={meaning}>
      {kind}
    </span>
  ) : null;
}

/** The heap's reports put a site's position after its name and two spaces. */
export function SiteName({ site }: { site: string }) {
  const [name = "", ...position] = site.split("  ");
  return <CodeName name={name} position={position.join("  ")} />;
}

export function GroupName({ name, detail, kind, count = 1, linked, leads_back, file, line }: Link | DominatorNode) {
  return (
    <>
      <CodeName name={name} position={file ? `${file}:${line}` : detail} />
      <KindTag kind={kind} />
      {count > 1 && <span class="muted members">× {formatCount(count)}</span>}
      {linked && (
        <span class="tag" title="These blocks point to each other, as in a list or a tree, and are shown as one">
          linked
        </span>
      )}
      {leads_back && (
        <span class="tag" title="These blocks point on to more of the step before, so the two steps repeat as a pair">
          and back
        </span>
      )}
    </>
  );
}

function arrowLabel({ fields = [], field_names, indirect }: Link): string {
  if (indirect) return "through others";
  if (field_names) return field_names.join(", ");
  if (fields.length === 0) return "";
  return fields.length === 1 ? `field ${fields[0]}` : `fields ${fields.join(", ")}`;
}

export function Path({ links, across }: { links: readonly Link[]; across?: boolean }) {
  return (
    <ol class={across ? "path across" : "path"} aria-label="Path from the root">
      {links.map((link, index) => (
        <li key={index}>
          {index > 0 && <span class={link.indirect ? "arrow indirect" : "arrow"}>{arrowLabel(link)}</span>}
          <a href={link.href}>
            <GroupName {...link} />
            {link.figure && <b>{link.figure}</b>}
          </a>
        </li>
      ))}
    </ol>
  );
}
