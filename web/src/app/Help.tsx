import { useLayoutEffect, useRef } from "preact/hooks";
import type { Tab } from "../tabs/tab";
import { Facts, Panel } from "../ui/layout";

type Entries = readonly (readonly [string, string])[];

const WORDS: Entries = [
  ["Live", "Allocated, and not yet collected. It may be garbage; nothing in a snapshot is."],
  ["Self", "The bytes or the time of a function's own code."],
  ["Total", "Those of a function and of all that it calls."],
  ["Promoted", "Survived the minor heap, and was copied to the major heap."],
  ["Root", "Where the collector starts: a global, a stack frame, a C variable, a finaliser."],
  ["Main[3]", "The fourth top-level value of the module Main, where its name is not known."],
  ["tag 0, size 3", "A record, tuple or constructor of three fields, where its type is not known."],
  ["Retained", "What would be freed if this alone went away."],
  ["Sampled", "Estimated from a random share of the allocations. A snapshot's sizes are exact."],
];

const CONTROLS: readonly (readonly [string, Entries])[] = [
  [
    "Anywhere",
    [
      ["1, 2, 3…", "Go to a tab"],
      ["/", "Search"],
      ["f", "Filters"],
      ["t", "Light or dark"],
      ["?", "This help"],
    ],
  ],
  [
    "Time chart",
    [
      ["Click, or ← →", "What is live at that moment"],
      ["Drag, or Shift ← →", "Select a range"],
      ["Wheel, or + − 0", "Zoom in, out, and all the way out"],
      ["Shift-drag, or a d", "Move sideways"],
    ],
  ],
  [
    "Flame graph",
    [
      ["Click, or arrows", "Select a box"],
      ["Double-click, or Enter", "Zoom to it"],
      ["Backspace, Escape", "Zoom out a level, or all the way"],
      ["Ctrl-wheel, drag", "Magnify, and move sideways"],
    ],
  ],
  [
    "Table or tree",
    [
      ["Click, or ↑ ↓", "Select a row"],
      ["Double-click, or Enter", "Open it"],
      ["→ ←", "Expand, collapse"],
    ],
  ],
];

export function Help({ tabs, onClose }: { tabs: readonly Tab[]; onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const ofTabs = tabs.flatMap(({ title, controls }) => (controls ? [[title, controls] as const] : []));
  const close = (
    <button type="button" onClick={() => dialog.current?.close()}>
      Close
    </button>
  );
  return (
    <dialog ref={dialog} class="help" aria-label="Help" onClose={onClose}>
      <Panel title="Help" hint="The address holds the whole view: back, forward and reload work." tools={close}>
        <div class="panel-body columns">
          <div>
            <h3>Tabs</h3>
            <Facts items={tabs.map(({ title, question }) => [title, question])} />
            <h3>Words</h3>
            <Facts items={WORDS} />
          </div>
          <div>
            {[...CONTROLS, ...ofTabs].map(([title, entries]) => (
              <div key={title}>
                <h3>{title}</h3>
                <Facts items={entries} />
              </div>
            ))}
          </div>
        </div>
      </Panel>
    </dialog>
  );
}
