// The memory of reports on 300 files, beside the same on 3.
import { join } from "node:path";
import { fixture } from "../tests/support/command.mjs";
import { holdfastBinary, measure, printResults, temporaryDirectory } from "./measure.mjs";

const trace = fixture("memtrace/domains-v3-5.3.ctf.zst");
const snapshots = fixture("heap/shop.holdfast");
const rings = fixture("timeline/wrapped.events.zst");

function row(command, file, ...flags) {
  const peakBytes = (count) => measure(holdfastBinary, [command, ...Array(count).fill(file), ...flags]).peakBytes;
  return { name: command, unit: "bytes", ours: peakBytes(300), peer: peakBytes(3), atMost: 1.2 };
}

printResults("Peak memory with 300 files, beside 3", [
  row("top", trace, "--at", "peak"),
  row("tree", trace),
  row("heap", snapshots),
  row("why", snapshots, "string"),
  row("gc", rings),
  row("export", trace, "--to", "pprof", "-o", join(temporaryDirectory(), "sum.pb.gz")),
]);
