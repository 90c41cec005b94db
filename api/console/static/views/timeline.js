// Search, beside the timelines of what it finds.

import { count } from "../core/format.js";
import { useRead, useSession } from "../core/hooks.js";
import { html } from "../core/lib.js";
import { go, href, inDrawer } from "../core/route.js";
import { Chart } from "../parts/chart.js";
import { FactItem, FactList, byline } from "../parts/facts.js";
import { SearchBox } from "../parts/search-box.js";
import { Badge, Empty, Loaded, Notices } from "../parts/states.js";
import { Welcome } from "../parts/tour.js";

const HITS = 30;
const LISTED_FACTS = 60;
const WINDOWS = { All: "", Year: "365", Month: "31", Day: "1" };

export function Timeline() {
  const { route, point } = useSession();
  const query = route.q?.trim();
  const read = useRead(
    async ({ get, post }) => {
      if (!query) return { timeline: await get("timeline") };
      const found = await post("search", {}, { query, top_k: HITS, all: Boolean(route.past) });
      const facts = found.results.filter((hit) => hit.kind === "fact").map((hit) => hit.id);
      const same = { facts, known_at: found.position, as_of: found.as_of };
      return {
        found,
        hits: new Set(facts),
        timeline: facts.length ? await get("timeline", same) : null,
      };
    },
    [query, route.past],
  );
  if (point?.head === 0) return html`<${Welcome} />`;
  return html`<div class="split timeline">
    <section class="aside" aria-label="Search">
      <div class="tools">
        <${SearchBox} name="q" label="Search memory" />
        ${
          query &&
          html`<label class="check">
          <input type="checkbox" checked=${Boolean(route.past)}
            onChange=${({ target }) => go({ past: target.checked ? 1 : null })} />
          Include what no longer holds
        </label>`
        }
      </div>
      ${!read.error && html`<${Loaded} read=${read}>${(data) => html`<${Found} ...${data} />`}<//>`}
    </section>
    <section class="content" aria-label="Timelines">
      <div class="heading">
        <h1>Timeline</h1>
        <ul class="legend">
          <li class="current">holds</li><li class="superseded">past</li>
            <li class="scheduled">yet to start</li>
          <li class="current inferred">inferred</li><li class="doubted">in doubt</li>
        </ul>
        <div class="segments" role="group" aria-label="Stretch of time">
          ${Object.entries(WINDOWS).map(
            ([label, days]) =>
              html`<a href=${href({ days })} aria-current=${(route.days ?? "") === days || null}>
                ${label}</a>`,
          )}
        </div>
      </div>
      <${Loaded} read=${read}>${(data) =>
        html`<${Slots} ...${data} days=${Number(route.days) > 0 && Number(route.days)} />`}<//>
    </section>
  </div>`;
}

function Found({ found, timeline }) {
  if (!found) {
    const holding = timeline.slots
      .flatMap((slot) => slot.facts)
      .filter((fact) => fact.status === "current");
    holding.sort((a, b) => Date.parse(b.valid_from) - Date.parse(a.valid_from));
    return html`<h3>${holding.length ? "What holds, newest first" : "Nothing holds at this moment"}</h3>
      <${FactList} facts=${holding.slice(0, LISTED_FACTS)} />`;
  }
  return html`<${Notices} notices=${found.notices} />
    <h3>${count(found.results.length, "result")}</h3>
    <div class="list">${found.results.map((hit) =>
      html`<${Hit} key=${hit.kind + hit.id} hit=${hit} />`)}</div>`;
}

function Hit({ hit }) {
  if (hit.kind === "fact") return html`<${FactItem} fact=${hit} />`;
  const isRecord = hit.kind === "record";
  return html`<a class="item"
    href=${href(inDrawer(isRecord ? { record: `${hit.type}/${hit.id}` } : { episode: hit.id }))}>
    <span class="text">${hit.text.slice(0, 400)}</span>
    <span class="meta">${isRecord ? hit.type : byline(hit)} <${Badge} kind=${hit.kind} /></span>
  </a>`;
}

function Slots({ found, hits, timeline, days }) {
  if (found && !timeline) {
    return html`<${Empty} title="No fact matches at this moment">
      Try other words, move a clock, or include what no longer holds.<//>`;
  }
  if (!timeline.slots.length) {
    return html`<${Empty} title="No facts are known at this commit">
      Facts appear once a message has been read into claims.<//>`;
  }
  return html`<${Chart} slots=${timeline.slots} asOf=${timeline.as_of} ...${{ days, hits }} />
    ${
      timeline.truncated &&
      html`<p class="muted foot">
        These ${timeline.slots.length} slots changed last. Search, or move “True at”, for others.</p>`
    }`;
}
