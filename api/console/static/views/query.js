// SQL and Cypher, with the cookbook's queries.

import { bundled } from "../core/api.js";
import { downloadCsv } from "../core/csv.js";
import { cell, classes, count, number } from "../core/format.js";
import { useAction, useLoad, useRead, useSession } from "../core/hooks.js";
import { html, useState } from "../core/lib.js";
import { href } from "../core/route.js";
import { Empty, Loaded, Notices, Refusal } from "../parts/states.js";
import { Table } from "../parts/table.js";

const SHOWN_ROWS = 200;
const DOWNLOADED_ROWS = 100_000;
const LANGUAGES = {
  sql: { label: "SQL", parameter: /:([A-Za-z_]\w*)/g, given: [] },
  cypher: {
    label: "Cypher",
    parameter: /\$([A-Za-z_]\w*)/g,
    given: ["namespace", "as_of", "known_at"],
  },
};

/** What was typed outlasts a visit to another view. */
const drafts = {};

export function Query() {
  const { route, can } = useSession();
  const languages = can("analyst") ? ["sql", "cypher"] : ["sql"];
  const language = languages.includes(route.language) ? route.language : "sql";
  const cookbook = useLoad(() => bundled("cookbook.json"), []);
  const types = useRead(({ get }) => get("schema")).data?.types.map((type) => type.name) ?? [];
  return html`<${Loaded} read=${cookbook} class="split">
    ${(recipes) => html`<${Panel} key=${language} ...${{ language, languages, types }}
      recipes=${recipes[language].filter(({ needs }) => !needs || types.includes(needs))} />`}
  <//>`;
}

function parameterNames(language, text) {
  const { parameter, given } = LANGUAGES[language];
  const names = [...text.replace(/'[^']*'|"[^"]*"/g, "").matchAll(parameter)].map(
    (match) => match[1],
  );
  return [...new Set(names)].filter((name) => !given.includes(name));
}

function Panel({ language, languages, recipes, types }) {
  const [text, setText] = useState(drafts[language] ?? recipes[0].query);
  const [values, setValues] = useState({});
  const [asked, setAsked] = useState(null);
  drafts[language] = text;
  const names = parameterNames(language, text);
  function run(query) {
    const parameters = Object.fromEntries(
      parameterNames(language, query).map((name) => [name, values[name] ?? ""]),
    );
    setAsked({ body: { query, parameters }, turn: (asked?.turn ?? 0) + 1 });
  }
  function pick({ query }) {
    setText(query);
    if (parameterNames(language, query).every((name) => values[name])) run(query);
    else setAsked(null);
  }
  const submit = (event) => (event.preventDefault(), run(text));
  return html`<section class="aside" aria-label="Cookbook">
      <h3>Cookbook</h3>
      <div class="list">
        ${recipes.map((recipe) => html`<button class="item"
          aria-current=${recipe.query === text || null} onClick=${() => pick(recipe)}>
          ${recipe.title}</button>`)}
      </div>
      ${
        language === "sql" &&
        html`<h3>Tables</h3>
        <p class="item muted">
          ${["facts", ...types].join(", ")}. Add _history to a name for every state.</p>`
      }
    </section>
    <section class="content">
      <div class="heading">
        <h1>Query</h1>
        <div class="segments" role="group" aria-label="Language">
          ${languages.map((each) => html`<a href=${href({ language: each })}
            aria-current=${each === language || null}>${LANGUAGES[each].label}</a>`)}
        </div>
      </div>
      <form class="stack" onSubmit=${submit}>
        <textarea class="code" rows="7" aria-label="${LANGUAGES[language].label} query"
          spellcheck=${false} required
          value=${text} onInput=${({ target }) => setText(target.value)}
          onKeyDown=${(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event)} />
        <div class="row bottom">
          ${names.map(
            (name) => html`<label key=${name} class="field">${name}
            <input value=${values[name] ?? ""}
              onInput=${({ target }) => setValues({ ...values, [name]: target.value })} /></label>`,
          )}
          <button class="primary">Run</button><span class="muted hint">Ctrl+Enter. Read-only.</span>
        </div>
      </form>
      ${asked && html`<${Answer} key=${asked.turn} language=${language} body=${asked.body} />`}
    </section>`;
}

function Answer({ language, body }) {
  const { api, changed, clocks, namespace } = useSession();
  // A query may be dear, so it runs again when a clock moves, but not on every write.
  const read = useLoad(
    (signal) => api.post(language, { query: clocks, body: { ...body, limit: SHOWN_ROWS }, signal }),
    [clocks],
  );
  const download = useAction(async (shown) => {
    // Neo4j refuses a position that a write has since passed.
    const known_at = language === "cypher" ? clocks.known_at : shown.position;
    const whole = { ...body, limit: DOWNLOADED_ROWS, as_of: shown.as_of, known_at };
    const table = shown.truncated ? await api.post(language, { body: whole }) : shown;
    downloadCsv(`${namespace}.csv`, table);
    if (table.truncated)
      changed(`The file stops at ${count(table.rows.length, "row")}. The query has more.`);
  });
  return html`<${Loaded} read=${read}>
    ${(table) => html`<${Notices} notices=${table.notices} />
      <div class="selection">
        <span class="muted">
          ${table.truncated ? `The first ${number(table.rows.length)} rows` : count(table.rows.length, "row")}</span>
        <button disabled=${download.busy} onClick=${() => download.run(table)}>Download CSV</button>
      </div>
      <${Refusal} error=${download.error} />
      ${
        table.rows.length === 0
          ? html`<${Empty} title="No rows" />`
          : html`<${Table} label="Answer" headings=${table.columns}>
        ${table.rows.map(
          (row) => html`<tr>
          ${row.map((value) => html`<td class=${classes(value === null && "muted")}>
            ${value === null ? "null" : cell(value).slice(0, 1_000)}</td>`)}
        </tr>`,
        )}
      <//>`
      }`}
  <//>`;
}
