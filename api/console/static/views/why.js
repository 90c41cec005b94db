// Why a fact is believed: its words, what it replaced, and the events behind it.

import { path } from "../core/api.js";
import { moment, period } from "../core/format.js";
import { useAction, useRead, useSession } from "../core/hooks.js";
import { html, useState } from "../core/lib.js";
import { NO_DRAWER, go, href, inDrawer } from "../core/route.js";
import { Dialog, Reason } from "../parts/dialog.js";
import { EventLine } from "../parts/events.js";
import { FactSection, Marks, Quote, Section, byline } from "../parts/facts.js";
import { Badge, Empty, Loaded, Refusal } from "../parts/states.js";
import { Settle } from "./doubts.js";
import { Retract } from "./episode.js";

const SHOWN_SOURCES = 20;

export function Why({ id }) {
  const read = useRead(({ get }) => get(path`facts/${id}/why`));
  if (read.error?.status === 404) {
    return html`<${Empty} title="Not believed at this commit">
      It was learned later, or has been retracted or forgotten. Move “Known at” to find it.
    <//>`;
  }
  return html`<${Loaded} read=${read}>
    ${({ fact, sources, supersedes, superseded_by, ended_by, doubted_by }) => html`
      <p class="lead">${fact.text}</p>
      <p class="meta"><${Badge} kind=${fact.status} /> ${period(fact)} <${Marks} fact=${fact} /></p>
      <p class="meta">
        About
        ${fact.entities.map((entity) =>
          html`<a href=${href({ view: "entities", entity })}>${entity}</a>`)}
      </p>
      <${Actions} fact=${fact} />
      ${doubted_by.length > 0 && html`<${Section} title="May have been replaced by">
        ${doubted_by.map((episode) => html`<${Evidence} episode=${episode} />`)}
        <${Settle} fact=${fact} />
      <//>`}
      <${Section} title=${fact.derived_from.length ? "Inferred from" : "Said in"}>
        ${sources.slice(0, SHOWN_SOURCES).map((source) => html`<${Evidence} ...${source} />`)}
        ${sources.length > SHOWN_SOURCES &&
          html`<p class="muted">And ${sources.length - SHOWN_SOURCES} more times.</p>`}
      <//>
      <${FactSection} title="It replaced" facts=${supersedes} />
      <${FactSection} title="Replaced by" facts=${superseded_by ? [superseded_by] : []} />
      ${ended_by && html`<${Section} title="Ended by"><${Evidence} ...${ended_by} /><//>`}
      <${Section} title="Events"><${Trail} id=${id} /><//>`}
  <//>`;
}

function Evidence({ episode, span }) {
  return html`<figure>
    <${Quote} text=${episode.text} span=${span} />
    <figcaption>
      <a href=${href(inDrawer({ episode: episode.id }))}>${byline(episode)}</a>
      <${Retract} episode=${episode.id} />
    </figcaption>
  </figure>`;
}

function Actions({ fact }) {
  const { api, authored, can, canChange, changed } = useSession();
  const [isForgetting, setForgetting] = useState(false);
  const pin = useAction(async () => {
    await api[fact.pinned ? "delete" : "put"](path`facts/${fact.id}/pin`);
    changed(fact.pinned ? "Unpinned." : "Pinned. It will not fade, and dreams leave it alone.");
  });
  async function forget({ reason }) {
    const { edits } = await api.post("forget", {
      body: { facts: [fact.id], reason: reason || null, ...authored },
    });
    go(NO_DRAWER);
    changed("Forgotten.", edits.map((edit) => edit.id));
  }
  if (!canChange("write")) {
    return (
      can("write") &&
      html`<p class="muted">This is the past. Go back to the latest commit to change it.</p>`
    );
  }
  return html`<div class="row">
      ${
        !fact.derived_from.length &&
        html`<button disabled=${pin.busy} onClick=${() => pin.run()}>
          ${fact.pinned ? "Unpin" : "Pin"}</button>`
      }
      <button onClick=${() => setForgetting(true)}>Forget…</button>
    </div>
    <${Refusal} error=${pin.error} />
    ${
      isForgetting &&
      html`<${Dialog} title="Forget this fact?" verb="Forget" danger action=${forget}
        close=${() => setForgetting(false)}>
      <blockquote>${fact.text}</blockquote>
      <p class="muted">
        It leaves every read, and what it replaced stays closed. The log keeps the words, so this can be undone.</p>
      <${Reason} />
    <//>`
    }`;
}

function Trail({ id }) {
  const read = useRead(({ get }) => get(path`facts/${id}/trail`));
  return html`<${Loaded} read=${read}>
    ${({ commits, truncated }) => html`<ol class="trail">
        ${commits.map(
          (commit) => html`<li key=${commit.position}>
            <p class="meta">
              <a href=${href({ known_at: commit.position })} title="See memory as it was then">
                Commit ${commit.position}</a>
              ${moment(commit.recorded_at)} ${commit.api_key && `· ${commit.api_key}`}
            </p>
            ${commit.events.map((event) => html`<${EventLine} event=${event} />`)}
          </li>`,
        )}
      </ol>
      ${truncated && html`<p class="muted">These are the first and the last commits of more.</p>`}`}
  <//>`;
}
