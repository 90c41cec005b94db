// Events of the log, each as a line that opens to its JSON.

import { asJson, count, words } from "../core/format.js";
import { html, useState } from "../core/lib.js";

const SHOWN_CHARACTERS = 20_000;

const SUMMARIES = {
  episode_recorded: (event) => event.text,
  claims_extracted: ({ claims, extractor }) => `${count(claims.length, "claim")}, by ${extractor}`,
  extraction_failed: (event) => event.error,
  episode_retracted: (event) => event.reason ?? event.episode,
  dream_recorded: (event) => `by ${event.author}`,
  edit_made: (event) => `${words(event.kind)}: ${event.after}`,
  record_written: (event) =>
    `${event.record_type}: ${event.deletes ? "deleted" : Object.keys(event.values).join(", ")}`,
  schema_changed: (event) => event.definition.types.map((type) => type.name).join(", "),
  document_revised: (event) => event.document,
  document_deleted: (event) => event.document,
  option_changed: (event) => event.name,
};

export function EventLine({ event }) {
  const [isOpen, setOpen] = useState(false);
  const json = isOpen ? asJson(event, 2) : "";
  return html`<details class="event" onToggle=${({ target }) => setOpen(target.open)}>
    <summary><b>${words(event.type)}</b><span>
      ${SUMMARIES[event.type]?.(event)?.slice(0, 300)}</span></summary>
    <pre tabindex="0">${json.slice(0, SHOWN_CHARACTERS)}${json.length > SHOWN_CHARACTERS && "\n…"}</pre>
  </details>`;
}
