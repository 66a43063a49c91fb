import { useState } from "preact/hooks";

/** Keeps its draft until the user runs it. */
export function Editor({ sql, onRun }: { sql: string; onRun(sql: string): void }) {
  const [draft, setDraft] = useState({ of: sql, text: sql });
  const text = draft.of === sql ? draft.text : sql;

  function run() {
    setDraft({ of: text, text });
    onRun(text);
  }
  function runOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  }
  return (
    <div class="panel-body query-editor">
      <textarea
        aria-label="SQL"
        class="code"
        rows={5}
        spellcheck={false}
        placeholder="SELECT * FROM blocks LIMIT 10"
        value={text}
        onInput={(event) => setDraft({ of: sql, text: event.currentTarget.value })}
        onKeyDown={runOnEnter}
      />
      <button type="button" class="button primary" title="Ctrl+Enter" onClick={run}>
        Run
      </button>
    </div>
  );
}
