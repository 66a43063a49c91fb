/* The flame graph of a call tree from the server, with its state in the URL. */
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Flame, FlameNode, Frame } from "../api/types";
import type { Appearance } from "../flame/draw";
import { FlameGraph } from "../flame/FlameGraph";
import { formatPosition, matchesSearch, searchPattern, sourceSpelling } from "../format/names";
import { formatShare } from "../format/units";
import { amountInFlame, type Measure } from "../state/measure";
import { amend, go, usePlace } from "../state/navigation";
import { oneOf, type Settings, unlessFirst, wholeNumber } from "../state/place";
import { changeQuery } from "../state/query";
import { functionFill, neutralFill } from "../theme/colours";
import { SearchBox, Segments } from "../ui/controls";
import { CodeName } from "../ui/layout";
import { FunctionActions } from "./FunctionActions";

export type Call<Node extends FlameNode = FlameNode> = Node & Frame;

const DIRECTIONS = [
  { id: "callees", label: "Top down", hint: "From the program's start down to the innermost functions" },
  { id: "callers", label: "Bottom up", hint: "From the innermost functions to their callers" },
] as const;

/** What a flame graph's own controls add to its query. */
export function flameQueryOf(settings: Settings) {
  return {
    direction: unlessFirst(oneOf(settings.direction, DIRECTIONS), DIRECTIONS),
    node: wholeNumber(settings.node),
    search: searchPattern(settings.search),
  };
}

export function Search({ label }: { label: string }) {
  return (
    <SearchBox
      label={label}
      value={usePlace().settings.search ?? ""}
      onChange={(search) => amend({ search, picked: undefined, "caller-picked": undefined })}
    />
  );
}

export function ZoomOut() {
  const { settings } = usePlace();
  if (!settings.node && !settings["caller-node"]) return null;
  return (
    <button type="button" onClick={() => go({ node: undefined, "caller-node": undefined })}>
      Zoom out
    </button>
  );
}

export function FlameTools() {
  const { direction } = usePlace().settings;
  return (
    <>
      <ZoomOut />
      <Segments
        label="Direction"
        options={DIRECTIONS}
        value={oneOf(direction, DIRECTIONS).id}
        onChange={(id) => changeQuery({ direction: id })}
      />
      <Search label="Find a function" />
    </>
  );
}

/** How a tree's weights are drawn and told. */
export interface Reading<Node> extends Appearance<Node> {
  describe(node: Node): ComponentChildren;
}

export function readingOf(flame: Flame, measure: Measure): Reading<Call> {
  const format = (samples: number) => measure.format(amountInFlame(flame, samples));
  const whole = flame.nodes[0]?.total ?? 0;
  return {
    fillOf: ({ name, parent }, dark) => (parent < 0 ? neutralFill(dark) : functionFill(name, dark)),
    figureOf: ({ total }) => format(total),
    describe: ({ total, self }) => (
      <>
        <b>{format(total)}</b> ({formatShare(total, whole)}){self > 0 && `, of which ${format(self)} self`}
      </>
    ),
  };
}

export function useCalls<Node extends FlameNode>(flame: Flame<Node>): Call<Node>[] {
  const unknown = { name: "", file: "", line: 0 };
  return useMemo(() => flame.nodes.map((node) => ({ ...node, ...(flame.frames[node.frame] ?? unknown) })), [flame]);
}

const LEAST_REST_SHARE = 0.002;

/** Adds a box for the calls that are too small to list, where they would leave a gap that reads as a function's own. */
function withRests<Node extends FlameNode>(calls: readonly Call<Node>[], zoomed: number): Call<Node>[] {
  const rests = calls.map(({ total, self }) => total - self);
  for (const { parent, total } of calls) if (parent >= 0) rests[parent] = (rests[parent] ?? 0) - total;
  const least = (calls[zoomed]?.total ?? 0) * LEAST_REST_SHARE;
  const added = calls.flatMap((call, parent) => {
    const total = rests[parent] ?? 0;
    const rest = { ...call, id: -2 - parent, parent, total, self: 0, name: "<smaller ones>", file: "", line: 0 };
    return total > least && parent >= zoomed ? [rest] : [];
  });
  return [...calls, ...added];
}

interface CallFlameProps<Node extends FlameNode> {
  label: string;
  flame: Flame<Node>;
  reading: Reading<Call<Node>>;
  upward?: boolean;
  withoutRoot?: boolean;
  /** Before the settings "node" and "picked", where a view has two graphs. */
  prefix?: "caller-" | "";
}

export function CallFlame<Node extends FlameNode>({
  label,
  flame,
  reading,
  upward,
  withoutRoot,
  prefix = "",
}: CallFlameProps<Node>) {
  const { settings } = usePlace();
  const { search } = settings;
  const calls = useCalls(flame);
  const isChange = calls.some((call) => "old" in call);
  const nodes = useMemo(() => (isChange ? calls : withRests(calls, flame.zoomed)), [calls, flame, isChange]);
  const isMatch = ({ name, parent }: Call<Node>) => parent >= 0 && matchesSearch(name, search ?? "");
  const largestMatch = search ? calls.filter(isMatch).sort((left, right) => right.total - left.total)[0] : undefined;
  return (
    <FlameGraph
      {...reading}
      label={label}
      nodes={nodes}
      upward={upward}
      withoutRoot={withoutRoot}
      isMatch={search ? isMatch : undefined}
      zoomed={wholeNumber(settings[`${prefix}node`])}
      onZoom={(call) => (call?.id ?? 0) >= 0 && go({ [`${prefix}node`]: call?.id })}
      selected={wholeNumber(settings[`${prefix}picked`]) ?? largestMatch?.id}
      onSelect={({ id }) =>
        id >= 0 && amend({ picked: undefined, "caller-picked": undefined, [`${prefix}picked`]: id })
      }
      tooltip={(call) => (
        <>
          <span class="code">{sourceSpelling(call.name)}</span>
          {call.file && <span class="muted">{formatPosition(call.file, call.line)}</span>}
          <span>{reading.describe(call)}</span>
        </>
      )}
    />
  );
}

/** The foot of a flame graph's panel: the selected call, and what one can do with it. */
export function CallFooter<Node extends FlameNode>({
  flame,
  reading,
  prefix = "",
  withoutFilters,
}: Omit<CallFlameProps<Node>, "label"> & { withoutFilters?: boolean }) {
  const { settings } = usePlace();
  const call = useCalls(flame).find(({ id }) => id === wholeNumber(settings[`${prefix}picked`]));
  return (
    <footer>
      {settings.search && flame.matched !== undefined && (
        <span class="tag">{formatShare(flame.matched, flame.nodes[0]?.total ?? 0)} is under a match</span>
      )}
      {call ? (
        <>
          <CodeName name={call.name} position={formatPosition(call.file, call.line)} />
          <span class="spacer figures">{reading.describe(call)}</span>
          {call.parent >= 0 && (
            <FunctionActions name={call.name} file={call.file} line={call.line} withoutFilters={withoutFilters} />
          )}
        </>
      ) : (
        <span class="hint">Click a box to select it, and double-click to zoom to it.</span>
      )}
    </footer>
  );
}
