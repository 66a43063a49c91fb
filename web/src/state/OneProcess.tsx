import type { ComponentChildren } from "preact";
import { useAnswer } from "../api/client";
import { FileContext, useFile } from "./file";
import { usePlace } from "./navigation";

/** Where a process is chosen, its children see a file that has only that one: its peak, its marks and its snapshots. */
export function OneProcess({ children }: { children: ComponentChildren }) {
  const file = useFile();
  const { process } = usePlace().settings;
  const { answer, problem, busy } = useAnswer("info", process ? { file: file.index, process } : undefined);
  if (process && busy) return <div aria-busy="true" />;
  const info = process && !problem && answer ? answer : file.info;
  return <FileContext.Provider value={{ ...file, info }}>{children}</FileContext.Provider>;
}
