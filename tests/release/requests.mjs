// The requests that both servers answer. `ask(route, query, label)` gives the answer's body, so that a request can name
// a node of an earlier answer; `label` then stands for the query where that holds one server's own id.
import { CENSUS, DEEP, DOMAINS, FILTERS, HASKELL, LWT, PHASES, PROCESSES, SHOP, TRACE } from "./cases.mjs";

const asQuery = (flags) =>
  flags
    .slice(2)
    .split(" --")
    .map((flag) => flag.split(" ").map(encodeURIComponent).join("="))
    .join("&");
const filters = FILTERS.map(asQuery);
const withoutMoment = filters.filter((query) => !query.startsWith("at="));

async function askAll(ask, routes, queries) {
  for (const route of [routes].flat()) {
    for (const query of queries) await ask(route, query);
  }
}

/** What the page asks of any file. */
async function plain(ask, { info, large }) {
  await askAll(ask, ["files", "overview"], [""]);
  if (info.allocations || info.census) {
    await askAll(ask, ["memory", "total", "top", "flame", "lifetimes"], large ? [""] : ["", "at=peak"]);
    await askAll(ask, ["diff", "diff/flame"], ["from=peak&to=end"]);
  }
  if (info.cpu) {
    await askAll(ask, ["cpu/threads", "cpu/chart", "total", "top", "flame"], ["cpu"]);
  }
  if (info.snapshots?.length > 0) {
    await askAll(ask, ["heap", "heap/children", "heap/icicle", "heap/selection", "heap/flame"], [""]);
    await askAll(ask, "heap", ["by=site", "by=type", "by=ref"]);
    await askAll(ask, ["heap/why", "heap/holders"], ["pattern=."]);
  }
  if (info.timeline) {
    await askAll(ask, ["timeline", "timeline/view", "timeline/tasks", "timeline/range"], [""]);
    await ask("timeline/task", "task=1");
  }
}

async function flames(ask, route, base, name) {
  const queries = ["direction=callers", `function=${name}`, `function=${name}&direction=callers`, "search=List"];
  await askAll(
    ask,
    route,
    [...queries, "limit=3", "function=nothing"].map((query) => `${base}&${query}`),
  );
  const { nodes } = await ask(route, base);
  await ask(route, `${base}&node=${nodes?.[2]?.id}`, `${base}&node=THIRD`);
}

async function samples(ask) {
  const selections = ["memory", "total", "top", "flame", "lifetimes"];
  await askAll(ask, selections, filters);
  await askAll(
    ask,
    "source",
    filters.map((query) => `name=phases.ml&${query}`),
  );
  await askAll(
    ask,
    ["diff", "diff/flame"],
    withoutMoment.map((query) => `new-file=1&${query}`),
  );
  await askAll(ask, ["cpu/threads", "cpu/chart"], [...withoutMoment, "from=5ms&to=30ms&points=20", "limit=1"]);
  await askAll(ask, [...selections, "overview", "files", "cpu/threads", "cpu/chart"], ["file=1", "file=9"]);
  await askAll(ask, "memory", ["from=5ms&to=30ms&points=20", "points=many"]);
  await askAll(ask, "top", ["by=line", "by=module&inclusive", "sort=inclusive", "search=List", "limit=2", "by=x"]);
  await askAll(ask, "lifetimes", ["by=line", "sort=promoted", "sort=never_collected", "limit=2"]);
  await askAll(ask, "source", ["name=phases.ml&line=20&limit=5", "name=domains.ml&file=1", "name=nothing.ml", ""]);
  await askAll(ask, ["diff", "diff/flame"], ["from=warm&to=end", "cpu&from=..warm&to=warm..", "file=2&new-file=3"]);
  await askAll(ask, "diff", ["from=warm&to=end&by=line", "from=warm&to=end&limit=1"]);
  await flames(ask, "flame", "at=end", "Phases.login");
  await flames(ask, "diff/flame", "from=warm&to=end", "Phases.login");
  const { nodes } = await ask("flame", "function=Phases.login");
  const callers = "function=Phases.login&direction=callers";
  await ask("flame", `${callers}&opposite=${nodes?.[1]?.id}`, `${callers}&opposite=SECOND`);
}

async function heaps(ask) {
  const snapshots = ["at=day%232", "at=nowhere", "file=1", "file=3&process=slice", "limit=2"];
  const table = ["focus=login", "ignore=login", "hide=Stdlib&by=site", "size=..24", "by=site&depth=2", "by=type"];
  const patterns = ["Phases.login", "Phases.session", "Phases.sessions", "Phases.serve", "nothing", "("];
  await askAll(ask, ["heap", "heap/children", "heap/icicle", "heap/selection", "heap/flame"], snapshots);
  await askAll(ask, "heap", [...table, "file=2&by=ref&cells=StablePtr"]);
  await askAll(
    ask,
    ["heap/why", "heap/holders"],
    snapshots.map((query) => `pattern=i&${query}`),
  );
  await askAll(ask, ["heap/why", "heap/holders"], [...patterns.map((pattern) => `pattern=${pattern}`), ""]);
  await askAll(
    ask,
    "heap/diff",
    [...table, "series", "limit=1"].map((query) => `from=day%231&to=day%234&${query}`),
  );
  await askAll(ask, "heap/diff", ["new-file=1", "file=2&by=ref&cells=StablePtr", "file=3&process=slice"]);
  const { children } = await ask("heap/children", "");
  for (const { id } of [...children.slice(0, 3), { id: 1 << 30 }]) {
    await askAll(ask, ["heap/children", "heap/icicle", "heap/selection"], [`node=${id}`]);
  }
  await ask("heap/children", "offset=2&limit=2");
  await flames(ask, "heap/flame", `holder=${children[0].id}`, "Phases.login");
}

async function timelines(ask) {
  const views = ["from=1ms&to=20ms", "first-row=2&rows=3", "first-lane=1", "counter=0", "counter=none", "search=a"];
  for (const file of ["file=0", "file=1", "file=2"]) {
    const inFile = (queries) => queries.map((query) => `${file}&${query}`);
    await askAll(ask, "timeline", inFile(["limit=1"]));
    await askAll(ask, "timeline/view", inFile([...views, "limit=20"]));
    await askAll(ask, "timeline/task", inFile(["task=3", "task=5&limit=1", "task=99999999"]));
    await askAll(ask, "timeline/tasks", inFile(["search=a", "state=failed", "state=unresolved", "offset=2&limit=2"]));
    await askAll(ask, "timeline/range", inFile(["from=1ms&to=20ms", "limit=1", "from=2ms&to=1ms"]));
  }
}

/** A visit starts `view` with `args`, and has `browse` ask it. */
export const visitsFor = (inputs) => [
  ...inputs
    .filter(({ info }) => info.format)
    .map((input) => ({ args: [input.name], browse: (ask) => plain(ask, input) })),
  { args: [PHASES, DOMAINS, TRACE, DEEP, CENSUS, "--source", "sources", "--port", "0"], browse: samples },
  { args: [PHASES, SHOP, HASKELL, PROCESSES, "--listen", "127.0.0.1"], browse: heaps },
  { args: [LWT, PHASES, DOMAINS], browse: timelines },
];
