import { useAnswer } from "../../../api/client";
import type { Inspection, SnapshotQuery } from "../../../api/types";
import { formatCount, formatCounted } from "../../../format/units";
import { go, linkHere, usePlace } from "../../../state/navigation";
import { wholeNumber } from "../../../state/place";
import { Answered } from "../../../ui/Answered";
import { TextField } from "../../../ui/controls";
import { Empty, Panel } from "../../../ui/layout";
import { byOwner, demotedIn } from "../tree";
import { Entries, PAGE } from "./Entries";
import { inspecting } from "./link";
import { Surroundings } from "./Surroundings";
import "./inspector.css";

const VALUE_WIDTH = 400;

function Steps({ steps }: Inspection) {
  return (
    <nav class="code access-path" aria-label="Path">
      {steps.map(({ id, via, repeats, left_out_before }) => (
        <>
          {left_out_before > 0 && <span class="muted"> ({formatCounted(left_out_before, "more step")}) </span>}
          <a key={id} href={linkHere(inspecting(id))}>
            {via}
          </a>
          {repeats > 1 && <span class="muted"> ({formatCount(repeats)} times) </span>}
        </>
      ))}
    </nav>
  );
}

/** Opens on the largest owner. */
export function InspectorView({ query }: { query: SnapshotQuery }) {
  const { settings } = usePlace();
  const owners = useAnswer("heap", settings.value ? undefined : { ...byOwner(query, settings), limit: 1 });
  const name = settings.value ?? owners.answer?.rows[0]?.selector ?? undefined;
  const asked = useAnswer(
    "inspect",
    name === undefined
      ? undefined
      : {
          ...query,
          name,
          by: settings.tree === "owner" ? "owner" : undefined,
          demote: demotedIn(settings),
          offset: wholeNumber(settings.offset),
          limit: PAGE,
          width: VALUE_WIDTH,
        },
  );
  const tools = (
    <TextField
      label="Name or id"
      example="An owner, a type or an @ID"
      value={settings.value ?? ""}
      onChange={(typed) => go(inspecting(typed))}
    />
  );
  return (
    <div class="columns fills">
      <div class="rows">
        <Panel title="Inspector" hint="The largest parts come first. Click one to look inside." tools={tools} fills>
          <Answered asked={asked}>
            {(inspection) => (
              <>
                {inspection.steps.length > 0 && <Steps {...inspection} />}
                {inspection.all_entries.count > 0 ? (
                  <Entries inspection={inspection} />
                ) : (
                  <Empty title="It points to no other block" />
                )}
              </>
            )}
          </Answered>
        </Panel>
      </div>
      <div class="rows side">
        <Panel title="This value" fills>
          {asked.answer && <Surroundings inspection={asked.answer} />}
        </Panel>
      </div>
    </div>
  );
}
