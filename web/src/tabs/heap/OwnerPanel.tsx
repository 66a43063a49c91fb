/* For a node of the tree of owners: what its owner is, who else holds that data, and who allocated it. */
import type { Asked } from "../../api/client";
import type { Selection } from "../../api/types";
import { formatBytes, formatCount } from "../../format/units";
import { go, linkHere, usePlace } from "../../state/navigation";
import { type Changes, without } from "../../state/place";
import { Answered } from "../../ui/Answered";
import { Chip, Toolbar } from "../../ui/controls";
import { CodeName, Panel } from "../../ui/layout";
import { GroupName } from "./Path";
import { Origins, SelectedPath } from "./SelectionPanel";
import { demotedIn, type TreeQuery } from "./tree";

type Owner = NonNullable<Selection["owner"]>;

/** Other owners give the tree's nodes other numbers. */
function demoting(patterns: readonly string[]): Changes {
  return { ...without(["node", "picked", "open", "owner"]), view: "owners", demote: patterns.join("\n") };
}

export function Demotions() {
  const patterns = demotedIn(usePlace().settings);
  return (
    <>
      {patterns.map((pattern) => (
        <Chip key={pattern} onRemove={() => go(demoting(patterns.filter((other) => other !== pattern)))}>
          {`Demoted: ${pattern.replace(/^\^\\Q|\\E\$$/g, "")}`}
        </Chip>
      ))}
    </>
  );
}

function CoHolders({ also_held_by, other_holders }: Owner) {
  return (
    <>
      <h3>Also held by</h3>
      <ul class="sites" aria-label="Also held by">
        {also_held_by.map((holder) => (
          <li key={holder.name}>
            <GroupName {...holder} />
            <b>{formatBytes(holder.bytes)}</b>
          </li>
        ))}
      </ul>
      {other_holders > 0 && <p class="hint">And {formatCount(other_holders)} more.</p>}
    </>
  );
}

function OwnerFacts({ owner }: { owner: Owner }) {
  const patterns = demotedIn(usePlace().settings);
  const [root, ...aliases] = owner.roots;
  const tableBy = (by: string) => linkHere({ view: "table", by, under: owner.selector, picked: undefined });
  return (
    <>
      <p>
        <output aria-label="Owner">
          <CodeName name={owner.name} /> owns <b>{formatBytes(owner.bytes)}</b>
          {owner.what && `: ${owner.what}${owner.inferred ? " (inferred)" : ""}`}. It holds{" "}
          <b>{formatBytes(owner.exclusive_bytes)}</b> alone, and reaches <b>{formatBytes(owner.reachable_bytes)}</b>.
        </output>
      </p>
      {aliases.length > 0 && !owner.part_of && (
        <p class="hint">The same value is in {aliases.map(({ name }) => name).join(", ")}.</p>
      )}
      <Toolbar>
        <a class="button" href={tableBy("type")}>
          By type
        </a>
        <a class="button" href={tableBy("site")}>
          By site
        </a>
        {root && owner.also_held_by.length > 0 && (
          <a
            class="button"
            title="Let it own only what no other root reaches"
            href={linkHere(demoting([...patterns, `^\\Q${root.name}\\E$`]))}
          >
            Demote
          </a>
        )}
      </Toolbar>
      {owner.also_held_by.length > 0 && <CoHolders {...owner} />}
    </>
  );
}

export function OwnerPanel({ query, asked }: { query: TreeQuery; asked: Asked<Selection> }) {
  return (
    <Panel title="Selection" hint="From its owner to the selected blocks." fills>
      <Answered asked={asked}>
        {(selection) => (
          <div class="panel-body">
            <SelectedPath query={query} selection={selection} />
            {selection.owner && <OwnerFacts owner={selection.owner} />}
            <h3>Allocated by</h3>
            <Origins query={query} selection={selection} />
          </div>
        )}
      </Answered>
    </Panel>
  );
}
