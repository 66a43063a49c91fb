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

/** Texts that change when a growing recording does, and when its snapshots do. */
let edition = { ofAll: "", ofSnapshots: "" };
const ABOUT_SNAPSHOTS = /^(heap|inspect|query|waste)\b/;

/** From the next rendering on, answers of an earlier edition are asked for again, and are shown until that is done. */
export function setEdition(latest: typeof edition): void {
  edition = latest;
}

const remembered = new Map<string, Answer>();
const warnings = new Set(Object.values(exported?.answers ?? {}).flatMap((answer) => answer.warnings));
const warningListeners = new Set<(warnings: string[]) => void>();

function noteWarnings(answer: Answer): void {
  const before = warnings.size;
  for (const warning of answer.warnings) warnings.add(warning);
  if (warnings.size > before) for (const listener of warningListeners) listener([...warnings]);
}

export function forgetWarnings(): void {
  warnings.clear();
  for (const listener of warningListeners) listener([]);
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

function remember(key: string, answer: Answer): void {
  remembered.set(key, answer);
  const [oldest] = remembered.keys();
  if (remembered.size > REMEMBERED_ANSWERS && oldest !== undefined) remembered.delete(oldest);
}

function recall(request: string, stamp: string): Asked<Answer> | undefined {
  const answer = findExported ? findExported(request) : remembered.get(request + stamp);
  if (answer) return { answer, busy: false };
  return findExported && { problem: LEFT_OUT, busy: false };
}

const pending = new Set<Promise<unknown>>();

async function send(request: string, options: RequestInit): Promise<Asked<Answer>> {
  try {
    const response = await fetch(`api/${request}`, options);
    const body: Answer & Failure = await response.json();
    if (!response.ok) return { problem: { title: "This cannot be shown", explanation: body.error }, busy: false };
    noteWarnings(body);
    return { answer: body, busy: false };
  } catch {
    return { problem: UNREACHABLE, busy: false };
  }
}

async function ask(request: string, stamp: string, signal: AbortSignal): Promise<Asked<Answer>> {
  const sent = send(request, { signal, headers: { "Holdfast-Keep": "all" } });
  pending.add(sent);
  const asked = await sent;
  pending.delete(sent);
  if (asked.answer) remember(request + stamp, asked.answer);
  return asked;
}

const EFFECTS_MS = 50;

/** Resolves when the page has rendered, and has all the answers that this made it ask for. */
export async function whenQuiet(): Promise<void> {
  do {
    await Promise.all(pending);
    await new Promise((resolve) => setTimeout(resolve, EFFECTS_MS));
  } while (pending.size > 0);
}

/** Lets the server read on in a growing recording first, but for what `kept` names. */
export function askAfresh<Route extends keyof Routes>(route: Route, kept: readonly string[]) {
  return send(route, { headers: { "Holdfast-Keep": kept.join(" ") } }) as Promise<Asked<AnswerOf<Route>>>;
}

/** A request that changes something. Gives why it failed, if it did. */
export async function command(route: "snapshot", query: object): Promise<string | undefined> {
  // Under the page's own policy, some browsers would hide the origin, which the server demands.
  const { problem } = await send(spellRequest(route, query), { method: "POST", referrerPolicy: "same-origin" });
  return problem?.explanation;
}

/** Several answers of one route, each as it arrives. `isAboutSnapshot` says that more samples would not change them. */
export function useAnswers<Route extends keyof Routes>(
  route: Route,
  queries: readonly Routes[Route][0][],
  isAboutSnapshot = ABOUT_SNAPSHOTS.test(route),
): Asked<AnswerOf<Route>>[] {
  const requests = queries.map((query) => spellRequest(route, query));
  const stamp = isAboutSnapshot ? edition.ofSnapshots : edition.ofAll;
  const settled = useRef(new Map<string, { asked: Asked<Answer>; stamp: string }>());
  const [, countArrival] = useReducer<number, void>((count) => count + 1, 0);
  settled.current = new Map(
    requests.flatMap((request) => {
      const known = settled.current.get(request);
      const asked = known?.asked ?? recall(request, stamp);
      return asked ? [[request, known ?? { asked, stamp }]] : [];
    }),
  );

  useEffect(() => {
    const controller = new AbortController();
    for (const request of requests.filter((wanted) => settled.current.get(wanted)?.stamp !== stamp)) {
      ask(request, stamp, controller.signal).then((fresh) => {
        if (controller.signal.aborted) return;
        const shown = settled.current.get(request)?.asked;
        const stays = shown && (fresh.problem === UNREACHABLE || JSON.stringify(shown) === JSON.stringify(fresh));
        settled.current.set(request, { asked: stays ? shown : fresh, stamp });
        if (!stays) countArrival();
      });
    }
    return () => controller.abort();
  }, [requests.join(" "), stamp]);

  return requests.map((request) => settled.current.get(request)?.asked ?? { busy: true }) as Asked<AnswerOf<Route>>[];
}

/** Asks nothing without a query. */
export function useAnswer<Route extends keyof Routes>(
  route: Route,
  query: Routes[Route][0] | undefined,
  isAboutSnapshot?: boolean,
): Asked<AnswerOf<Route>> {
  const [asked = { busy: false }] = useAnswers(route, query ? [query] : [], isAboutSnapshot);
  const latest = useRef(asked);
  latest.current = asked.busy ? { answer: latest.current.answer, busy: true } : asked;
  return latest.current;
}
