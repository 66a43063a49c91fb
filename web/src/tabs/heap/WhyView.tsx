import { useAnswer } from "../../api/client";
import type { SnapshotQuery, Why } from "../../api/types";
import { exactPattern, readablePattern, sourceSpelling } from "../../format/names";
import { formatBytes, formatCounted, formatShare } from "../../format/units";
import { go, linkHere, usePlace } from "../../state/navigation";
import { oneOf } from "../../state/place";
import { Answered } from "../../ui/Answered";
import { Segments, TextField } from "../../ui/controls";
import { Empty, Panel } from "../../ui/layout";
import { InspectButton } from "./inspector/InspectButton";
import { Path } from "./Path";
import { useLinkToAllocations } from "./SelectionPanel";
import { demotedIn, isOutsideNotable, picking, weightOf } from "./tree";

const WAYS = [
  {
    id: "holders",
    label: "Holders",
    hint: "Each step alone keeps the next alive. Click one to find it in the dominator tree.",
  },
  { id: "why", label: "Pointers", hint: "The pointers that lead from a root to the blocks." },
] as const;

function Paths({ paths, rest, exact, total_bytes, total_blocks, total_outside_bytes, outside_estimated }: Why) {
  const linkOf = (picked: number | undefined) => (picked === undefined ? undefined : linkHere(picking({}, picked)));
  const whole = total_bytes + total_outside_bytes;
  return (
    <div class="panel-body">
      <p>
        <output aria-label="Found">
          {exact ? "Exactly" : "About"} <b>{formatBytes(total_bytes)}</b> in {formatCounted(total_blocks, "block")}
          {total_outside_bytes > 0 &&
            `, and ${outside_estimated ? "about " : ""}${formatBytes(total_outside_bytes)} outside the heap`}
          .
        </output>
      </p>
      <ol class="paths" aria-label="Paths">
        {paths.map((path, index) => (
          <li key={index}>
            <div>
              <b>{formatBytes(weightOf(path))}</b>
              <span class="muted">{formatShare(weightOf(path), whole)}</span>
            </div>
            <div>
              <Path
                across
                links={[
                  { ...path.root, href: linkOf(path.node) },
                  ...path.steps.map((step) => ({ ...step, href: linkOf(step.id) })),
                ]}
              />
              {path.also_held_by.length > 0 && (
                <p class="hint">Also held by {path.also_held_by.map(({ name }) => name).join(", ")}.</p>
              )}
            </div>
          </li>
        ))}
      </ol>
      {rest.count > 0 && (
        <p class="muted">
          And {formatBytes(rest.bytes)} on {formatCounted(rest.count, "other path")}.
        </p>
      )}
    </div>
  );
}

/** A buffer outlives the block that made it if a slice of it is kept, and samples follow only that block. */
function NoMatch({ query, why }: { query: SnapshotQuery; why: Why }) {
  const heap = useAnswer("heap", { ...query, limit: 1 }).answer;
  const hasBuffers = !why.unknown && heap && isOutsideNotable(heap.total_bytes, heap.total_outside_bytes);
  const buffers = useAnswer("heap/holders", hasBuffers ? { ...query, pattern: "type:bigarray" } : undefined).answer;
  if (why.unknown) {
    const { suggestion } = why.unknown;
    return (
      <Empty title="No function, type or root in this file has that name">
        {suggestion && (
          <>
            Did you mean <a href={linkHere({ pattern: exactPattern(suggestion) })}>{sourceSpelling(suggestion)}</a>?
          </>
        )}
      </Empty>
    );
  }
  if (hasBuffers && buffers && buffers.paths.length > 0)
    return (
      <>
        <p class="notice">
          No block from there is left, but buffers that it made may live on through slices. These paths hold all the
          buffers.
        </p>
        <Paths {...buffers} />
      </>
    );
  return (
    <Empty title="No block in this snapshot matches">
      What that code allocated may all have been collected by then.
    </Empty>
  );
}

export function WhyView({ query }: { query: SnapshotQuery }) {
  const { settings } = usePlace();
  const { pattern = "", way: chosenWay } = settings;
  const way = oneOf(chosenWay, WAYS);
  const demote = demotedIn(settings);
  const asked = useAnswer(`heap/${way.id}`, pattern ? { ...query, pattern, demote } : undefined);
  const text = readablePattern(pattern);
  const name = asked.answer?.matched === "row" ? pattern.slice(pattern.indexOf(":") + 1) : text;
  const allocations = useLinkToAllocations()(name);
  const isSite = text !== pattern && asked.answer?.exact === false;
  const tools = (
    <>
      {isSite && allocations && (
        <a class="button" href={allocations}>
          Callers and callees
        </a>
      )}
      {pattern && Boolean(asked.answer?.paths.length) && <InspectButton name={pattern} />}
      <Segments label="Follow" options={WAYS} value={way.id} onChange={(id) => go({ way: id })} />
      <TextField
        label="Function or type"
        example="A function or a type"
        value={text}
        onChange={(typed) => go({ pattern: typed })}
      />
    </>
  );
  return (
    <Panel title={pattern ? `Who holds ${name}?` : "Who holds…?"} hint={way.hint} tools={tools} fills>
      {pattern ? (
        <Answered asked={asked}>
          {(why) => (why.paths.length > 0 ? <Paths {...why} /> : <NoMatch query={query} why={why} />)}
        </Answered>
      ) : (
        <Empty title="Name the blocks that you want to find">
          Type the function that allocated them, or their type, in the field above; or choose one{" "}
          <a href={linkHere({ view: "table", by: "site" })}>by site</a> or{" "}
          <a href={linkHere({ view: "table", by: "type" })}>by type</a>.
        </Empty>
      )}
    </Panel>
  );
}
