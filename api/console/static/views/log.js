// The log, newest commit first.

import { count, moment, number, words } from "../core/format.js";
import { usePages } from "../core/hooks.js";
import { html } from "../core/lib.js";
import { href } from "../core/route.js";
import { EventLine } from "../parts/events.js";
import { Empty, Loaded, More } from "../parts/states.js";

const PAGE = 40;

export function Log() {
  const pages = usePages("log", { limit: PAGE, max_events: 3 }, "commits", "known_at");
  return html`<div class="content">
    <div class="heading"><h1>Log</h1><span class="muted">
      Click a commit's number to see memory as it was then.</span></div>
    <${Loaded} read=${pages}>
      ${(commits) =>
        commits.length === 0
          ? html`<${Empty} title="No commits">Every write lands here first, and is never changed.<//>`
          : html`<ol class="log">${commits.map((commit) =>
            html`<${Commit} key=${commit.position} ...${commit} />`)}</ol>
            <${More} pages=${pages} />`}
    <//>
  </div>`;
}

function Commit({ position, recorded_at, hash, api_key, events, counts }) {
  const total = Object.values(counts).reduce((sum, each) => sum + each, 0);
  const kinds = Object.entries(counts).map(([type, each]) => `${words(type)} × ${number(each)}`);
  return html`<li>
    <a href=${href({ view: "timeline", known_at: position })}
      aria-label="Memory at commit ${position}">${number(position)}</a>
    <span class="muted">${moment(recorded_at)}${api_key && html`<br />${api_key}`}</span>
    <div>
      ${events.map((event) => html`<${EventLine} event=${event} />`)}
      ${total > events.length && html`<p class="muted">
        ${count(total, "event")} in all: ${kinds.join(", ")}</p>`}
    </div>
    <code class="muted" title=${hash}>${hash.slice(0, 8)}</code>
  </li>`;
}
