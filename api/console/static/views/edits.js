// Edits as diffs, to select and then approve, decline or revert.

import { path } from "../core/api.js";
import { classes, count, moment, words } from "../core/format.js";
import { useAction, usePages, useSession } from "../core/hooks.js";
import { html, useState } from "../core/lib.js";
import { href, inDrawer } from "../core/route.js";
import { Diff } from "../parts/diff.js";
import { Badge, Loaded, More, Refusal } from "../parts/states.js";
import { Revert } from "./revert.js";

const PAGE = 200;
const SHOWN_ORIGINALS = 4;

export const madeBy = ({ author, api_key }) =>
  api_key && api_key !== author ? `${author} (key ${api_key})` : author;

export function Edits({ query, title, run, filters, empty }) {
  const { api, authored, canChange, changed } = useSession();
  const pages = usePages("edits", { ...query, limit: PAGE }, "edits");
  const [selection, setSelection] = useState({ ids: new Set() });
  const [reverting, setReverting] = useState(null);
  const asked = JSON.stringify(query);
  const selected = selection.asked === asked ? selection.ids : new Set();
  const select = (ids) => setSelection({ asked, ids: new Set(ids) });
  const done = (text, id) => (select([]), changed(text, id ? [id] : []));
  const review = useAction(async (verb, edits) => {
    const decided = await api.post(`edits/${verb}`, { body: { edits, ...authored } });
    done(
      `${verb === "approve" ? "Approved" : "Declined"} ${count(decided.edits.length, "edit")}.`,
      decided.id,
    );
  });

  const mayAct = canChange("operate");
  const open = (pages.data ?? []).filter((edit) => ["applied", "proposed"].includes(edit.status));
  const chosen = (status) =>
    open.filter((edit) => selected.has(edit.id) && edit.status === status).map((edit) => edit.id);
  const [applied, proposed] = [chosen("applied"), chosen("proposed")];
  const toggle = (id) =>
    select(selected.has(id) ? [...selected].filter((each) => each !== id) : [...selected, id]);
  const howMany = applied.length + proposed.length;

  return html`<div class="heading">
      <h1>${title}</h1>
      ${
        mayAct &&
        run?.statuses.applied > 0 &&
        html`<button onClick=${() => setReverting({ where: path`dreams/${run.id}/revert` })}>
          Revert this run…</button>`
      }
    </div>
    ${run?.held && html`<p class="note">Held for review: ${run.held}</p>`}
    ${filters}
    <${Loaded} read=${pages}>
      ${(edits) =>
        !edits.length
          ? empty
          : html`
        <div class="selection">
          ${
            mayAct &&
            html`<input type="checkbox" aria-label="Select all shown" disabled=${!open.length}
            checked=${howMany > 0 && howMany === open.length}
              indeterminate=${howMany > 0 && howMany < open.length}
            onChange=${({ target }) => select(target.checked ? open.map((edit) => edit.id) : [])} />`
          }
          <span class="muted">
            ${howMany ? `${howMany} of ` : ""}${count(edits.length, "edit")}${pages.more && " so far"}</span>
          ${
            mayAct &&
            proposed.length > 0 &&
            html`<button disabled=${review.busy} onClick=${() => review.run("approve", proposed)}>
              Approve ${proposed.length}</button>
            <button disabled=${review.busy} onClick=${() => review.run("decline", proposed)}>
              Decline ${proposed.length}</button>`
          }
          ${
            mayAct &&
            applied.length > 0 &&
            html`<button class="primary"
              onClick=${() => setReverting({ where: "edits/revert", edits: applied })}>
              Revert ${applied.length}…</button>`
          }
        </div>
        <${Refusal} error=${review.error} />
        <ol class="edits">
          ${edits.map(
            (edit) => html`<${Edit} key=${edit.id} edit=${edit} isDated=${!run}
            isSelected=${selected.has(edit.id)} toggle=${mayAct && (() => toggle(edit.id))} />`,
          )}
        </ol>
        <${More} pages=${pages} />`}
    <//>
    ${reverting && html`<${Revert} ...${reverting} done=${done}
      close=${() => setReverting(null)} />`}`;
}

function Edit({ edit, isDated, isSelected, toggle }) {
  const isOpen = ["applied", "proposed"].includes(edit.status);
  const originals = edit.originals.slice(0, SHOWN_ORIGINALS);
  return html`<li class=${classes("edit", isSelected && "selected", !isOpen && "undone")}>
    ${
      toggle &&
      html`<input type="checkbox" aria-label="Select: ${edit.before}" checked=${isSelected}
        disabled=${!isOpen} onChange=${toggle} />`
    }
    <div>
      <p class="meta">
        <b>${words(edit.kind)}</b><${Badge} kind=${edit.status} />
        <span>${edit.reason}</span>
        ${edit.confidence < 1 && html`<span>${Math.round(edit.confidence * 100)}% sure</span>`}
        ${isDated && html`<span>${madeBy(edit)}, ${moment(edit.made_at)}, position ${edit.position}</span>`}
        <span class="links">
          ${originals.map(
            ({ id, text }, index) =>
              html`<a href=${href(inDrawer({ fact: id }))} title=${text}>
                ${originals.length > 1 ? `Fact ${index + 1}` : "Fact"}</a>`,
          )}
          ${edit.kind === "merge_entities" &&
            html`<a href=${href({ view: "entities", entity: edit.after })}>Entity</a>`}
        </span>
      </p>
      <${Diff} edit=${edit} />
    </div>
  </li>`;
}
