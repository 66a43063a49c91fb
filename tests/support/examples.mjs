// The leaks in examples/, each with what must be named as its cause. They use no library of ours.
//
// sources, threads: as `compile` takes them
// kind, root:       the kind of the root that holds the leak, and a pattern for its name
// site:             the function that allocated the leaked memory; unknown once only a slice of it is left
// outside:          the memory is outside the heap
export const examples = [
  { name: "leak", sources: ["examples/leak.ml"], kind: "global", root: /^Leak\.sessions$/, site: "Leak.login" },
  {
    name: "closure",
    sources: ["examples/closure.ml"],
    kind: "global",
    root: /^Closure\.on_shutdown$/,
    site: "Closure.download",
  },
  {
    name: "global_root",
    sources: ["examples/global_root_stubs.c", "examples/global_root.ml"],
    kind: "c-root",
    root: /./,
    site: "Global_root.send_later",
  },
  {
    name: "finaliser",
    sources: ["examples/finaliser.ml"],
    kind: "finaliser",
    root: /^Finaliser\.release$/,
    site: "Finaliser.connect",
  },
  {
    name: "slice",
    sources: ["examples/slice.ml"],
    kind: "global",
    root: /^Slice\.headers$/,
    outside: true,
  },
  {
    name: "blocked_thread",
    sources: ["examples/blocked_thread.ml"],
    threads: true,
    kind: "stack",
    root: /^Blocked_thread\.upload$/,
    site: "Blocked_thread.read_row",
  },
];
