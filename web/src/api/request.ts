/* A request as text, and its answer in an exported page. */
import type { Answer } from "./types";

type Value = string | number | readonly string[] | undefined;

/** Parameters that only add detail. An exported page that lacks the detail gives the answer without it. */
const REFINEMENTS: Readonly<Record<string, readonly string[]>> = {
  memory: ["from", "to", "at"],
  top: ["search", "limit", "sort", "inclusive"],
  flame: ["search", "node", "opposite"],
  lifetimes: ["limit", "sort"],
  source: ["line"],
  diff: ["limit"],
  "diff/flame": ["search", "node"],
  "cpu/threads": ["limit", "from", "to", "thread"],
  "cpu/chart": ["from", "to"],
  heap: ["limit"],
  "heap/flame": ["search", "node"],
  "heap/diff": ["limit"],
};

/** `ROUTE?QUERY`, the same for equal requests. */
export function spellRequest(route: string, query: object): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query) as [string, Value][]) {
    for (const item of [value ?? []].flat()) if (item !== "") parameters.append(name, String(item));
  }
  return joinRequest(route, parameters);
}

function joinRequest(route: string, parameters: URLSearchParams): string {
  parameters.sort();
  const text = parameters.toString();
  return text ? `${route}?${text}` : route;
}

function splitRequest(request: string): [string, URLSearchParams] {
  const [route = "", ...query] = request.split("?");
  return [route, new URLSearchParams(query.join("?"))];
}

export function indexAnswers(answers: Readonly<Record<string, Answer>>): ReadonlyMap<string, Answer> {
  return new Map(Object.entries(answers).map(([request, answer]) => [joinRequest(...splitRequest(request)), answer]));
}

export function findAnswer(answers: ReadonlyMap<string, Answer>, request: string): Answer | undefined {
  const [route, parameters] = splitRequest(request);
  let answer = answers.get(request);
  for (const name of REFINEMENTS[route] ?? []) {
    parameters.delete(name);
    answer ??= answers.get(joinRequest(route, parameters));
  }
  return answer;
}
