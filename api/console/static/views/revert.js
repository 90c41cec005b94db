// The preview of a revert, from a dry run, and then the revert itself.

import { count, words } from "../core/format.js";
import { useLoad, useSession } from "../core/hooks.js";
import { html, useState } from "../core/lib.js";
import { Dialog, Reason } from "../parts/dialog.js";
import { Diff } from "../parts/diff.js";
import { Loaded } from "../parts/states.js";

const SAMPLE = 3;

function effect({ added, removed, changed, truncated }) {
  const told = Object.entries({ "come back": added, go: removed, change: changed })
    .filter(([, facts]) => facts.length)
    .map(([verb, facts]) => `${count(facts.length, "fact")} will ${verb}`);
  return told.length ? `${truncated ? "At least " : ""}${told.join(", ")}.` : "No fact will change.";
}

/** `where` is a route that reverts. */
export function Revert({ where, edits, done, close }) {
  const { api, authored } = useSession();
  const [withDependents, setWithDependents] = useState(false);
  const preview = useLoad(
    (signal) => api.post(where, { body: { edits, dry_run: true }, signal }),
    [],
  );
  const { reverted = [], dependents = [], diff } = preview.data ?? {};
  const all = [...reverted, ...(withDependents ? dependents.map((edit) => edit.id) : [])];
  async function revert({ reason }) {
    const body = { reason: reason || null, ...authored };
    const result = await (withDependents
      ? api.post("edits/revert", { body: { ...body, edits: all } })
      : api.post(where, { body: { ...body, edits } }));
    done(`Reverted ${count(result.reverted.length, "edit")}.`, result.id);
  }
  const sample = (preview.data?.edits ?? [])
    .filter((edit) => edit.status === "applied")
    .slice(0, SAMPLE);
  return html`<${Dialog} title="Preview the revert"
    verb=${preview.data ? `Revert ${count(all.length, "edit")}` : "Revert"}
    action=${revert} close=${close} disabled=${!all.length}>
    <${Loaded} read=${preview} class="stack">
      ${() => html`<p>
          <b>${count(reverted.length, "edit")}
          </b> will be undone. Every later write stays, and the revert can itself be undone.
        </p>
        <p class="muted">${effect(diff)}</p>
        <div class="stack tight">
          ${sample.map((edit) => html`<${Diff} edit=${edit} undone />`)}
          ${sample.length > 0 && reverted.length > sample.length &&
            html`<p class="muted">And ${reverted.length - sample.length} more.</p>`}
        </div>
        ${
          dependents.length === 0
            ? html`<p class="muted">
              No later edit depends on ${reverted.length === 1 ? "it" : "them"}.</p>`
            : html`<label class="check">
                <input type="checkbox" checked=${withDependents}
                  onChange=${({ target }) => setWithDependents(target.checked)} />
                Also revert ${count(dependents.length, "later edit")} on the same things
              </label>
              <ul class="plain scrolls">${dependents.map((edit) =>
                html`<li>${words(edit.kind)}: ${edit.after}</li>`)}</ul>`
        }`}
    <//>
    <${Reason} />
  <//>`;
}
