// Facts that later words may have replaced, to confirm or to close.

import { path } from "../core/api.js";
import { count, period } from "../core/format.js";
import { useAction, useLoad, usePages, useSession } from "../core/hooks.js";
import { html, useLayoutEffect, useRef } from "../core/lib.js";
import { href, inDrawer } from "../core/route.js";
import { Quote, byline } from "../parts/facts.js";
import { Loaded, More, Refusal } from "../parts/states.js";

const PAGE = 20;

export function Doubts({ total }) {
  // A review is of the present, whatever "True at" was in another view.
  const pages = usePages("facts", { doubted: true, limit: PAGE, as_of: null }, "facts");
  const list = useRef();
  const settled = useRef();

  // Once a fact has left the list, the same button of the one in its place takes the focus.
  useLayoutEffect(() => {
    const { id, index, holds } = settled.current ?? {};
    if (!id || pages.data?.some((fact) => fact.id === id)) return;
    settled.current = null;
    const buttons = [...(list.current?.children ?? [])].map((item) =>
      item.querySelector(`button[value=${holds}]`));
    const next = buttons.slice(index).find(Boolean) ?? buttons.findLast(Boolean);
    (next ?? document.getElementById("view")).focus();
  }, [pages.data]);

  if (!total) return null;
  return html`<section aria-label="Still true?">
    <div class="heading"><h1>Still true?</h1>
      <span class="muted">${count(total, "fact")} that later words may have replaced</span></div>
    <${Loaded} read=${pages}>
      ${(facts) => html`<ol ref=${list}>
          ${facts.map((fact, index) => html`<${Doubt} key=${fact.id} fact=${fact}
            done=${(holds) => (settled.current = { id: fact.id, index, holds })} />`)}
        </ol>
        <${More} pages=${pages} />`}
    <//>
  </section>`;
}

function Doubt({ fact, done }) {
  const { api, clocks } = useSession();
  const [latest, ...earlier] = fact.doubted_by.toReversed();
  // Words do not change, so they are not read again at each commit.
  const said = useLoad(
    (signal) => api.get(path`episodes/${latest}`, { query: { known_at: clocks.known_at }, signal }),
    [latest],
  );
  const why = href(inDrawer({ fact: fact.id }));
  return html`<li class="doubt">
    <p><a href=${why}><b>${fact.text}</b></a> <span class="muted">${period(fact)}</span></p>
    <${Loaded} read=${said}>
      ${({ episode }) => html`<figure>
        <${Quote} text=${episode.text} />
        <figcaption>
          <span>${byline(episode)}</span>
          ${earlier.length > 0 && html`<a href=${why}>${count(earlier.length, "earlier doubt")}</a>`}
        </figcaption>
      </figure>`}
    <//>
    <${Settle} fact=${fact} done=${done} />
  </li>`;
}

export function Settle({ fact, done }) {
  const { api, authored, canChange, changed } = useSession();
  const settle = useAction(async (holds) => {
    const body = { holds, ...authored };
    const { edits, notices } = await api.post(path`facts/${fact.id}/settle`, { body });
    done?.(holds);
    changed(notices[0] ?? `${label(holds)}: ${fact.text}`, edits.map((edit) => edit.id));
  });
  if (!canChange("write")) return null;
  if (fact.derived_from.length)
    return html`<p class="muted">It was inferred. Settle the facts that it rests on.</p>`;
  // The second half of a double click would land on the next fact.
  const answer = (holds) => html`<button value=${String(holds)} aria-description=${fact.text}
    onClick=${({ detail }) => detail < 2 && settle.run(holds)}>${label(holds)}</button>`;
  return html`<div class="row">${answer(true)}${answer(false)}</div>
    <${Refusal} error=${settle.error} />`;
}

const label = (holds) => (holds ? "Still true" : "No longer true");
