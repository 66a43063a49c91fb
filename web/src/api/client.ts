/* Answers, from the server or from the exported page itself. */
import { useEffect, useReducer, useRef, useState } from "preact/hooks";
import { answersOf, spellRequest } from "./request";
import type { Answer, AnswerOf, Exported, Failure, Routes } from "./types";

export interface Problem {
  readonly title: string;
  readonly explanation: string;
}

/** While the page waits, `answer` is still the previous one, so that a view does not go blank between two. */
export interface Asked<Result> {
  readonly answer?: Result;
  readonly problem?: Problem;
  readonly busy: boolean;
}

const REMEMBERED_ANSWERS = 64;
const LEFT_OUT: Problem = {
  title: "This was left out of the exported page",
  explanation: "The page holds a summary. Open the recording with “holdfast view” to ask it anything.",
};
const UNREACHABLE: Problem = {
  title: "The viewer's server does not answer",
  explanation: "If it has stopped, run “holdfast view” again and open the address that it prints.",
};

const embedded = document.getElementById("answers")?.textContent;
export const exported: Exported | undefined = embedded ? JSON.parse(embedded) : undefined;
const findExported = exported && answersOf(exported);

const remembered = new Map<string, Answer>();
const warnings = new Set(Object.values(exported?.answers ?? {}).flatMap((answer) => answer.warnings));
const warningListeners = new Set<(warnings: string[]) => void>();

function noteWarnings(answer: Answer): void {
  const before = warnings.size;
  for (const warning of answer.warnings) warnings.add(warning);
  if (warnings.size > before) for (const listener of warningListeners) listener([...warnings]);
}

/** The warnings of all answers so far: some damage is found only when that part of the file is read. */
export function useWarnings(): string[] {
  const [current, setCurrent] = useState<string[]>([]);
  useEffect(() => {
    setCurrent([...warnings]);
    warningListeners.add(setCurrent);
    return () => warningListeners.delete(setCurrent);
  }, []);
  return current;
}

function remember(request: string, answer: Answer): void {
  remembered.set(request, answer);
  const [oldest] = remembered.keys();
  if (remembered.size > REMEMBERED_ANSWERS && oldest !== undefined) remembered.delete(oldest);
}

function recall(request: string): Asked<Answer> | undefined {
  const answer = findExported ? findExported(request) : remembered.get(request);
  if (answer) return { answer, busy: false };
  return findExported && { problem: LEFT_OUT, busy: false };
}

async function ask(request: string, signal: AbortSignal): Promise<Asked<Answer>> {
  try {
    const response = await fetch(`api/${request}`, { signal });
    const body: Answer & Failure = await response.json();
    if (!response.ok) return { problem: { title: "This cannot be shown", explanation: body.error }, busy: false };
    remember(request, body);
    noteWarnings(body);
    return { answer: body, busy: false };
  } catch {
    return { problem: UNREACHABLE, busy: false };
  }
}

/** Several answers of one route, each as it arrives. */
export function useAnswers<Route extends keyof Routes>(
  route: Route,
  queries: readonly Routes[Route][0][],
): Asked<AnswerOf<Route>>[] {
  const requests = queries.map((query) => spellRequest(route, query));
  const settled = useRef(new Map<string, Asked<Answer>>());
  const [, countArrival] = useReducer<number, void>((count) => count + 1, 0);
  settled.current = new Map(
    requests.flatMap((request) => {
      const asked = settled.current.get(request) ?? recall(request);
      return asked ? [[request, asked]] : [];
    }),
  );

  useEffect(() => {
    const controller = new AbortController();
    for (const request of requests.filter((wanted) => !settled.current.has(wanted))) {
      ask(request, controller.signal).then((asked) => {
        if (controller.signal.aborted) return;
        settled.current.set(request, asked);
        countArrival();
      });
    }
    return () => controller.abort();
  }, [requests.join(" ")]);

  return requests.map((request) => settled.current.get(request) ?? { busy: true }) as Asked<AnswerOf<Route>>[];
}

/** Asks nothing without a query. */
export function useAnswer<Route extends keyof Routes>(
  route: Route,
  query: Routes[Route][0] | undefined,
): Asked<AnswerOf<Route>> {
  const [asked = { busy: false }] = useAnswers(route, query ? [query] : []);
  const latest = useRef(asked);
  latest.current = asked.busy ? { answer: latest.current.answer, busy: true } : asked;
  return latest.current;
}
