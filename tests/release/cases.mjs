// The command lines that both builds run. A line is split at its spaces.
//
// Every input gets each command's plain forms. The flags are tried on a few inputs that have something for each.
import { ENCODED } from "./inputs.mjs";

export const PHASES = "recorded/phases.holdfast";
export const DOMAINS = "recorded/domains.holdfast";
export const NAMED = "recorded/named.holdfast";
export const LEAK = "recorded/leak.holdfast";
export const PROCESSES = "recorded/processes.holdfast";
export const HASKELL = "recorded/haskell.holdfast";
export const LWT = "recorded/lwt.holdfast";
export const SHOP = "fixtures/heap/shop.holdfast";
export const TRACE = "fixtures/memtrace/external-custom-4.14.ctf";
export const DEEP = "fixtures/memtrace/deep-recursion-4.14.ctf";
export const CENSUS = "fixtures/ghc/leak-hc.hp";
export const EVENTLOG = "fixtures/ghc/workers-time.eventlog.gz";

/** Every way to take one item from each list, joined by spaces. A text is a list of one. */
const each = (...lists) =>
  lists.reduce((lines, list) => lines.flatMap((line) => [list].flat().map((item) => `${line} ${item}`.trim())), [""]);

const BOTH = ["", "--json"];
const having = (inputs, test) => inputs.filter(test).map(({ name }) => name);
const withSamples = ({ info }) => info.allocations || info.census;
const withSnapshots = ({ info }) => info.snapshots?.length > 0;
const small = (test) => (input) => !input.large && test(input);
const COLOURED = "--color always";
const STACK_FILTERS = ["--focus login", "--ignore login", "--hide Stdlib", "--process phases"];

export const FILTERS = [
  ...each("--at", ["peak", "end", "warm", "day#2", "20ms", "nowhere"]),
  ...each("--allocated", ["..warm", "warm..end"]),
  ...each("--collected", ["never", "..warm"]),
  ...each(["--live", "--live-throughout"], "warm..end"),
  ...each("--lifetime", ["..1ms", "5ms.."]),
  ...each("--size", ["..24", "1kB.."]),
  ...each("--heap", ["minor", "promoted,major"]),
  "--domain 0",
  ...STACK_FILTERS,
  ...each("--cpu", ["", "--during ..warm", "--thread main", "--focus fibonacci", "--hide Stdlib"]),
];
const GROUPINGS = each("--by", ["line", "module", "file"]);
const HEAP_GROUPINGS = each("--by", ["root", "site", "type", "ref"]);
const FLEETS = [`${PHASES} ${DOMAINS}`, `${TRACE} ${DEEP} ${SHOP}`, `${CENSUS} ${CENSUS}`, `${CENSUS} ${TRACE}`];
const HEAP_FLEETS = [`${PHASES} ${PHASES}`, `${LEAK} ${SHOP} ${NAMED}`, `${HASKELL} ${HASKELL}`, `${SHOP} ${TRACE}`];

function sampled(inputs) {
  const all = inputs.map(({ name }) => name);
  return [
    ...each("info", all, BOTH),
    ...each("top", all, "--json"),
    ...each(["top", "tree"], having(inputs, small(withSamples)), ["", "--at peak --json", "--at end"]),
    ...each(
      ["top", "tree"],
      having(inputs, ({ info }) => info.cpu),
      "--cpu",
      BOTH,
    ),
    ...each("dump", having(inputs, small(withSamples))),
    ...each(
      "gc",
      having(inputs, ({ info }) => info.timeline),
      BOTH,
    ),
    ...each("top", PHASES, FILTERS, BOTH),
    ...each(["tree", "dump"], PHASES, FILTERS),
    ...each("top", [PHASES, TRACE, CENSUS], [...GROUPINGS, "--limit 2", "--limit all", "--inclusive"], BOTH),
    ...each("top", [PHASES, DEEP], ["--sort inclusive", "--search i", COLOURED, "--by nothing", "--focus ("], BOTH),
    ...each("tree", [PHASES, DEEP], ["--callers", "--limit 3", "--min-percent 20", "--depth 2", ...GROUPINGS], BOTH),
    ...each("tree", [PHASES, DEEP], ["--keep-recursion", COLOURED, "--root nothing"], BOTH),
    ...each(
      "tree",
      PHASES,
      ["--root Phases.render", "--root Phases.login --callers", "--callers --path Stdlib__Bytes.make"],
      BOTH,
    ),
    ...each("top", DOMAINS, ["--domain 1", "--cpu --by line --inclusive"], BOTH),
    ...each("dump", [TRACE, `${PHASES} --cpu`], ["--json", COLOURED]),
    ...each("top", Object.keys(ENCODED), "--cpu"),
    ...each("top", TRACE, "--heap external", BOTH),
    ...each(["info", "top", "gc"], PROCESSES, ["--process slice", "--process nothing", COLOURED], BOTH),
    ...each("gc", [DOMAINS, `${DOMAINS} ${PHASES}`], ["--limit 2", "--limit all", "--process domains", COLOURED], BOTH),
    ...each(["info", "top", "tree"], FLEETS, BOTH),
    ...each(["top", "tree"], FLEETS, ["--at peak", "--at end --by module", "--cpu"], BOTH),
    ...each("top", FLEETS, "--inclusive --limit 3", BOTH),
    ...each(["info", "top", "tree", "dump", "gc"], ["", "missing.holdfast", "sources/leak.ml", `${SHOP} --nothing`]),
  ];
}

function diff(inputs) {
  const sides = [`${PHASES} --from warm`, `${TRACE} ${DEEP}`, `${CENSUS} --from peak --to end`];
  const series = [PHASES, `${SHOP} --from day#1 --to day#4`, `${SHOP} --from day#2 --series`, `${LEAK} ${NAMED}`];
  return [
    ...each("diff", having(inputs, small(withSamples)), "--from peak --to end --json"),
    ...each("diff", having(inputs, withSnapshots), BOTH),
    ...each("diff", sides, ["", ...GROUPINGS, "--limit 1", COLOURED], BOTH),
    ...each("diff", PHASES, DOMAINS, ["--by function", "--cpu", "--at peak", "--from warm --to end"], BOTH),
    ...each("diff", PHASES, PHASES, "--by function", FILTERS),
    ...each("diff", series, [...HEAP_GROUPINGS, "--by site --depth 2", "--limit 1", "--focus o", "--size ..64"], BOTH),
    ...each("diff", HASKELL, HASKELL, ["--by ref", "--by ref --cells StablePtr"], BOTH),
    ...each("diff", [`${SHOP} ${TRACE}`, `${CENSUS} ${TRACE}`, TRACE, `${SHOP} --from day#4 --to day#1 --series`]),
  ];
}

/** Patterns that match sites, types, closures, roots, outer callers and nothing. */
const PATTERNS = [
  ...each(PHASES, ["Phases.login", "phases.ml:11", "Phases.session", "Phases.sessions", "Phases.serve", "Hashtbl"]),
  ...each(SHOP, ["Shop.place_order", "Shop\\[1\\]", "bigarray", "Shop.browse", "nothing", "("]),
  ...each(NAMED, ["Store.table", "Main.secret", "closure"]),
  ...each(HASKELL, ["StablePtr", "Main"]),
];

function check() {
  const budgets = [
    ...each(["--max-peak", "--max-allocated"], ["1kB", "1GB"]),
    ...each("--max-retained", ["Phases.sessions=1kB", "Phases.login=1kB", "Phases.session=1GB", "nothing=1kB"]),
    ...each("--unreachable", ["Phases.login", "Phases.render", "Phases.serve", "Phases.session", "nothing"]),
    ...each("--unreachable Phases.login --from", ["Phases.latest", "Phases.log$", "nothing"]),
    ...each("--max-peak 1kB --max-allocated 1kB", [...STACK_FILTERS, COLOURED]),
    ...each("--max-retained Phases.sessions=200kB --at", ["day#1", "day#4", "warm"]),
    ...each("--baseline", [PHASES, SHOP, DEEP], ["", "--max-growth 5%", "--max-growth 1GB", "--at end"]),
  ];
  return [
    ...each("check", PHASES, budgets, BOTH),
    ...each("check", [TRACE, CENSUS, `${SHOP} ${LEAK}`], ["--max-peak 1kB", "--unreachable Shop.describe", ""], BOTH),
    ...each("check", SHOP, ["--max-retained Shop\\[3\\]=1kB", "--max-retained Shop=1kB", "--max-peak much"], BOTH),
    ...each("check", HASKELL, "--max-retained Main=1kB", BOTH),
  ];
}

function heap(inputs) {
  const snapshots = having(inputs, withSnapshots);
  const choices = ["--at day#2", "--at end", "--at 30ms", "--at nowhere", "--limit 1", "--process phases", COLOURED];
  return [
    ...each("heap", snapshots, HEAP_GROUPINGS, BOTH),
    ...each("why", snapshots, ".", BOTH),
    ...each("waste", snapshots, BOTH),
    ...each("heap", PHASES, ["", "--by site"], [...STACK_FILTERS, "--size ..24", "--limit all"], BOTH),
    ...each("heap", [PHASES, HASKELL], "--by site --depth", ["2", "all"], BOTH),
    ...each("heap", HASKELL, "--by ref --cells", ["StablePtr", "IORef,MVar", "nothing"], BOTH),
    ...each([`heap ${PHASES}`, `waste ${PHASES}`, `why ${PHASES} login`], choices, BOTH),
    ...each("why", PATTERNS, BOTH),
    ...each("heap", HEAP_FLEETS, [...HEAP_GROUPINGS, "--limit 2"], BOTH),
    ...each("why", HEAP_FLEETS, ["login", "Shop\\[0\\]", ". --limit 2", "nothing"], BOTH),
    ...each([`heap ${PROCESSES}`, `why ${PROCESSES} .`], ["--process slice", "--process closure"], BOTH),
    ...each(["heap", "waste"], [TRACE, "missing.holdfast", ""]),
    ...each("why", [`${TRACE} x`, SHOP]),
    ...check(),
  ];
}

function exports(inputs) {
  const to = (...formats) => formats.map((format) => `--to ${format}`);
  const stacks = to("folded", "pprof", "speedscope");
  const samples = [...stacks, ...to("csv", "firefox", "memtrace")];
  const lines = [
    ...each(having(inputs, small(withSamples)), to("folded", "pprof")),
    ...each(
      having(
        inputs,
        small(({ info }) => info.timeline),
      ),
      to("chrome", "ctf"),
    ),
    ...each(having(inputs, small(withSnapshots)), [...to("heapsnapshot"), "--to folded --retained"]),
    ...each([PHASES, DOMAINS, TRACE, CENSUS, EVENTLOG, PROCESSES, ...FLEETS], samples, ["", "--at peak", "--cpu"]),
    ...each([PHASES, SHOP, CENSUS, LWT, HASKELL], to("html")),
    ...each(PHASES, to("folded", "csv"), FILTERS),
    ...each([PHASES, HASKELL, `${SHOP} ${PHASES}`], stacks, "--retained", ["", "--at end"]),
    ...each(PHASES, "--to pprof", ["--label service=shop --label zone=a", "--every 20ms", "--every 20ms --cpu"]),
    ...each(PHASES, ["--to csv --stacks", "--to memtrace --subsample 4", "--to memtrace --strip-names"]),
    ...each(PHASES, ["--to heapsnapshot --at day#1", "--to nothing", "--to folded --stacks", "--to pprof --follow"]),
  ];
  return [...each("export", lines, "-o out"), `export ${PHASES} --to folded --output -`];
}

export const parts = { sampled, diff, heap, exports };
