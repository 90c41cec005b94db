// Runs of edits, the review queue, and the filters over both.

import { count, moment, number, words } from "../core/format.js";
import { useAction, useRead, useSession } from "../core/hooks.js";
import { html } from "../core/lib.js";
import { go, href } from "../core/route.js";
import { Badge, Empty, Loaded, Refusal } from "../parts/states.js";
import { UrlInput } from "../parts/url-input.js";
import { Doubts } from "./doubts.js";
import { Edits, madeBy } from "./edits.js";

const RUNS = 50;
const QUEUE = 100;
const KINDS = [
  "merge_facts",
  "merge_entities",
  "merge_attributes",
  "rewrite",
  "derive",
  "pin",
  "forget",
  "confirm",
  "close",
  "reprocess",
  "approve",
  "decline",
  "revert",
];
const STATUSES = ["applied", "proposed", "declined", "reverted"];
const FILTERS = ["kind", "status", "entity", "author", "since", "until"];

export function Dreams() {
  const read = useRead(async ({ get }) => {
    const [{ dreams }, queue] = await Promise.all([
      get("dreams", { limit: RUNS }),
      get("edits", { status: "proposed", limit: QUEUE }),
    ]);
    return { runs: dreams, queue };
  });
  return html`<${Loaded} read=${read} class="split">${(data) => html`<${Runs} ...${data} />`}<//>`;
}

function Runs({ runs, queue }) {
  const { route } = useSession();
  const waiting = `${number(queue.edits.length + queue.doubted)}${queue.next ? "+" : ""}`;
  const chosen = route.run ?? runs[0]?.id ?? "all";
  const run = runs.find((each) => each.id === chosen);
  const filters = Object.fromEntries(FILTERS.map((name) => [name, route[name]]));
  const scope = { all: {}, review: { status: "proposed" } }[chosen] ?? { dream: chosen };
  const link = (id, content) =>
    html`<a key=${id} class="item" href=${href({ view: "dreams", run: id })}
      aria-current=${id === chosen || null}>${content}</a>`;
  const title =
    { all: "All edits", review: "Edits to review" }[chosen] ??
    (run ? `Run of ${moment(run.made_at)}` : `Run ${chosen}`);
  return html`<section class="aside" aria-label="Runs">
      <${DreamNow} />
      <div class="list">
        ${link("review", html`<span class="row between">
          Review queue <${Badge} kind=${waiting === "0" ? "" : "proposed"}>${waiting}<//></span>`)}
        ${link("all", "All edits")}
      </div>
      <h3>${runs.length ? (runs.length < RUNS ? "Runs" : `The last ${RUNS} runs`) : "No runs yet"}</h3>
      <div class="list">
        ${runs.map(({ id, made_at, statuses, ...run }) =>
          link(
            id,
            html`<span class="text">${moment(made_at)}</span>
            <span class="meta">
              by ${madeBy(run)}, position ${run.position}
              ${Object.entries(statuses).map(([status, n]) =>
                html`<${Badge} kind=${status}>${number(n)} ${status}<//>`)}
            </span>`,
          ),
        )}
      </div>
    </section>
    <section class="content">
      ${chosen === "review" && html`<${Doubts} total=${queue.doubted} />`}
      <${Edits} key=${chosen} query=${{ ...filters, ...scope }} ...${{ title, run }}
        filters=${html`<${Filters} hasStatus=${chosen !== "review"} />`}
        empty=${html`<${Nothing} isFiltered=${Object.values(filters).some(Boolean)}
          chosen=${chosen} />`} />
    </section>`;
}

function Nothing({ isFiltered, chosen }) {
  if (isFiltered) return html`<${Empty} title="No edit matches these filters" />`;
  if (chosen === "review")
    return html`<${Empty} title="No edit waits for review">
      An edit waits here when a dream is unsure of it.<//>`;
  return html`<${Empty} title="No edits">
    A dream merges duplicates, rewords plans whose date has passed and derives facts. Each change shows here, and can be undone.<//>`;
}

function DreamNow() {
  const { api, canChange, changed } = useSession();
  const dream = useAction(async () => {
    const { id, edits, notices } = await api.post("dreams");
    const outcome = edits.length
      ? `The dream made ${count(edits.length, "edit")}.`
      : "The dream found nothing to change.";
    changed([outcome, ...notices].join(" "));
    if (edits.length) go({ view: "dreams", run: id });
  });
  if (!canChange("operate")) return null;
  return html`<div class="tools">
    <button disabled=${dream.busy} onClick=${() => dream.run()}>
      ${dream.busy ? "Dreaming…" : "Dream now"}</button>
    <${Refusal} error=${dream.error} />
  </div>`;
}

function Filters({ hasStatus }) {
  const { route } = useSession();
  const set =
    (name) =>
    ({ target }) =>
      go({ [name]: target.value.trim() }, { replace: true });
  const choice = (name, options) => html`<label class="field">${name}
    <select value=${route[name] ?? ""} onChange=${set(name)}>
      <option value="">any</option>
      ${options.map((each) => html`<option value=${each}>${words(each)}</option>`)}
    </select></label>`;
  const input = (name, type) => html`<label class="field">${name}
    <${UrlInput} type=${type} placeholder="any" value=${route[name]}
      ...${type === "date" ? { onBlur: set(name), onKeyDown: (event) => event.key === "Enter" && set(name)(event) } : { onChange: set(name) }} />
  </label>`;
  return html`<div class="filters" role="group" aria-label="Filters">
    ${choice("kind", KINDS)} ${hasStatus && choice("status", STATUSES)}
    ${input("entity", "text")} ${input("author", "text")} ${input("since", "date")} ${input("until", "date")}
  </div>`;
}
