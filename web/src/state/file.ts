import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Files, Info } from "../api/types";
import { keepAcrossTabs } from "./navigation";

keepAcrossTabs(["file"]);

/** The file that the page shows. */
export interface OpenFile {
  /** As a query gives it: undefined for the first. */
  readonly index: number | undefined;
  readonly name: string;
  readonly info: Info;
  readonly session: Files;
}

export function openFile(session: Files, setting: string | undefined): OpenFile | undefined {
  const index = session.files[Number(setting)] ? Number(setting) : 0;
  const file = session.files[index];
  return file && { index: index || undefined, name: file.name, info: file.info, session };
}

export const FileContext = createContext<OpenFile | undefined>(undefined);

export function useFile(): OpenFile {
  const file = useContext(FileContext);
  if (!file) throw new Error("useFile is for components inside a tab");
  return file;
}
