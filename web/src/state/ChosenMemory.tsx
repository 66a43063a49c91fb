/* The choice between the language's memory and C's, which is the setting `heap=native`. */
import type { ComponentChildren } from "preact";
import type { Info } from "../api/types";
import { Segments } from "../ui/controls";
import { FileContext, useFile } from "./file";
import { NATIVE_HEAP } from "./filters";
import { usePlace } from "./navigation";
import { changeQuery } from "./query";

const MEMORIES = [{ id: "own", label: "OCaml's heap" }, NATIVE_HEAP] as const;

export function useIsNative(): boolean {
  return usePlace().settings.heap === NATIVE_HEAP.id;
}

function withNativeAllocations<Given extends Info>(info: Given): Given {
  return info.native ? { ...info, allocations: info.native } : info;
}

/** Where C's memory is chosen, its children see files whose allocations, and so whose peaks, are C's. */
export function ChosenMemory({ children }: { children: ComponentChildren }) {
  const file = useFile();
  const files = file.session.files.map((other) => ({ ...other, info: withNativeAllocations(other.info) }));
  const native = { ...file, info: withNativeAllocations(file.info), session: { ...file.session, files } };
  return <FileContext.Provider value={useIsNative() ? native : file}>{children}</FileContext.Provider>;
}

export function MemoryChoice() {
  const isNative = useIsNative();
  if (!useFile().info.native) return null;
  return (
    <Segments
      label="Whose memory"
      options={MEMORIES}
      value={isNative ? NATIVE_HEAP.id : "own"}
      onChange={(id) => changeQuery({ heap: id === NATIVE_HEAP.id ? id : undefined, domain: undefined })}
    />
  );
}
