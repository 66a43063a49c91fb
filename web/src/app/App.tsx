import { useEffect, useState } from "preact/hooks";
import { exported, useWarnings } from "../api/client";
import type { Files } from "../api/types";
import { type Following, useFollowedFiles } from "../live/following";
import { LiveBar } from "../live/LiveBar";
import { FileContext, type OpenFile, openFile } from "../state/file";
import { follow, linkToTab, usePlace } from "../state/navigation";
import { formatPlace, oneOf, withChanges } from "../state/place";
import { TABS } from "../tabs";
import type { Tab } from "../tabs/tab";
import { toggleTheme, useTheme } from "../theme/theme";
import { Answered } from "../ui/Answered";
import { Menu } from "../ui/controls";
import { usePageKeys } from "../ui/keys";
import { Help } from "./Help";
import "./app.css";

const WARNINGS_IN_SIGHT = 2;

function Warnings() {
  const warnings = useWarnings();
  const [expanded, setExpanded] = useState(false);
  if (warnings.length === 0) return null;
  return (
    <div class="warnings" role="alert">
      {(expanded ? warnings : warnings.slice(0, WARNINGS_IN_SIGHT)).map((warning) => (
        <p key={warning}>
          <b>Warning:</b> {warning}
        </p>
      ))}
      {warnings.length > WARNINGS_IN_SIGHT && (
        <button type="button" class="plain" onClick={() => setExpanded(!expanded)}>
          {expanded ? "Show fewer" : `Show all ${warnings.length} warnings`}
        </button>
      )}
    </div>
  );
}

function FileChoice({ file, tab }: { file: OpenFile; tab: Tab }) {
  const { files } = file.session;
  if (files.length === 1)
    return (
      <span class="file-name" title={file.name}>
        {file.name.split(/[\\/]/).at(-1)}
      </span>
    );
  const options = files.map(({ name }, index) => ({ id: String(index), label: name }));
  const open = (id: string) =>
    follow(formatPlace(withChanges({ tab: tab.id, settings: {} }, { file: Number(id) || undefined })));
  return <Menu label="File" options={options} value={String(file.index ?? 0)} onChange={open} />;
}

function Viewer({ session, following }: { session: Files; following: Following }) {
  const place = usePlace();
  const theme = useTheme();
  const [helping, setHelping] = useState(false);
  const file = openFile(session, place.settings.file);
  const tabs = TABS.filter(({ suits }) => !suits || (file && suits(file.info)));
  const tab = oneOf(place.tab, [tabs[0] ?? TABS[0], ...tabs]);
  const tabKeys = tabs.map(({ id }, index) => [index + 1, () => follow(linkToTab(id))]);
  usePageKeys({ ...Object.fromEntries(tabKeys), t: toggleTheme, "?": () => setHelping(true) });
  useEffect(() => {
    document.title = `${tab.title} · ${file?.name} · holdfast`;
  }, [tab, file?.name]);
  if (!file) return null;

  return (
    <FileContext.Provider value={file}>
      <header class="masthead">
        <h1>holdfast</h1>
        <nav aria-label="Tabs">
          {tabs.map(({ id, title, question }) => (
            <a key={id} href={linkToTab(id)} title={question} aria-current={id === tab.id ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <span class="spacer" />
        {exported && (
          <a class="tag" href={linkToTab("details")}>
            Exported summary: see what was left out
          </a>
        )}
        <FileChoice file={file} tab={tab} />
        <button type="button" onClick={toggleTheme}>
          {theme.dark ? "Light" : "Dark"}
        </button>
        <button type="button" onClick={() => setHelping(true)}>
          Help
        </button>
      </header>
      <LiveBar following={following} />
      <Warnings />
      <main>
        <tab.View key={file.index} />
      </main>
      {helping && <Help tabs={tabs} onClose={() => setHelping(false)} />}
    </FileContext.Provider>
  );
}

export function App() {
  useTheme();
  const [files, following] = useFollowedFiles();
  return <Answered asked={files}>{(session) => <Viewer session={session} following={following} />}</Answered>;
}
