// Runs one build on one command line, and gives all that a user could see of it as JSON.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { exportedAnswers } from "../support/view.mjs";
import { digest } from "./releases.mjs";

const LONGEST_KEPT = 1 << 19;
const USAGE_STATUS = 2;

/** Bytes as text, one character each. Those too long to keep are known by their digest. */
const kept = (bytes) =>
  bytes.length > LONGEST_KEPT ? `${bytes.length} bytes, ${digest(bytes)}` : bytes.toString("latin1");

/** A flame graph's ids mean something only to the server that gave them. */
export function withoutHandles(answer) {
  return answer?.frames && answer.nodes ? { ...answer, nodes: answer.nodes.map(({ id, ...node }) => node) } : answer;
}

function written(path, format) {
  if (!existsSync(path)) return null;
  if (statSync(path).isDirectory()) {
    return readdirSync(path).map((name) => ({ name, contents: written(join(path, name), format) }));
  }
  const bytes = readFileSync(path);
  if (format !== "html") return kept(format === "pprof" ? gunzipSync(bytes) : bytes);
  const page = exportedAnswers(bytes.toString());
  const answers = Object.entries(page.answers).map(([request, answer]) => [request, withoutHandles(answer)]);
  return { ...page, answers: Object.fromEntries(answers) };
}

/** The words of a refused command line may list more choices than they did, so only their presence counts. */
export function answerOf(binary, args, cwd) {
  const result = spawnSync(binary, args, { cwd, maxBuffer: 1 << 30, timeout: 300_000 });
  if (result.error) throw result.error;
  const answer = {
    status: result.status ?? result.signal,
    stdout: args.includes("--json") && result.stdout.length > 0 ? JSON.parse(result.stdout) : kept(result.stdout),
    stderr: result.status === USAGE_STATUS ? result.stderr.length > 0 : result.stderr.toString(),
    written: written(join(cwd, "out"), args[args.indexOf("--to") + 1]),
  };
  rmSync(join(cwd, "out"), { recursive: true, force: true });
  return answer;
}
