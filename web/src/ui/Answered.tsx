import type { ComponentChildren } from "preact";
import type { Asked } from "../api/client";
import { Empty } from "./layout";

/** Shows an answer, or that it is on its way, or why there is none. */
export function Answered<Result>(props: { asked: Asked<Result>; children(answer: Result): ComponentChildren }) {
  const { answer, problem, busy } = props.asked;
  return (
    <div class="answer" aria-busy={busy}>
      {problem && <Empty title={problem.title}>{problem.explanation}</Empty>}
      {answer && props.children(answer)}
      {busy && !answer && <p class="loading">Reading the recording…</p>}
    </div>
  );
}
