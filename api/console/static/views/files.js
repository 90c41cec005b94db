// Takes dropped files as documents or as chat messages, and says what became of each.

import { path } from "../core/api.js";
import { classes, count } from "../core/format.js";
import { useLoad, useSession } from "../core/hooks.js";
import { html, useState } from "../core/lib.js";
import { go } from "../core/route.js";
import { FactList } from "../parts/facts.js";
import { Badge, Notices, Refusal } from "../parts/states.js";

const SHOWN_FACTS = 20;

export function Files() {
  const { api, changed } = useSession();
  const [uploads, setUploads] = useState([]);
  const [takesChats, setTakesChats] = useState(true);
  const [isOver, setOver] = useState(false);
  async function send(files) {
    const added = [...files].map((file) => ({ file }));
    setUploads((earlier) => [...added, ...earlier]);
    for (const upload of added) {
      const outcome = await uploaded(api, upload.file, takesChats).catch((error) => ({ error }));
      setUploads((all) => all.map((each) => (each === upload ? { ...upload, ...outcome } : each)));
    }
    go({ known_at: null }, { replace: true });
    changed();
  }
  const hover = (state) => (event) => (event.preventDefault(), setOver(state));
  return html`<section>
    <div class="heading"><h1>Add files</h1></div>
    <label class=${classes("drop", isOver && "over")} onDragOver=${hover(true)}
      onDragLeave=${hover(false)}
      onDrop=${(event) => (hover(false)(event), send(event.dataTransfer.files))}>
      <input type="file" multiple
        onChange=${({ target }) => (send(target.files), (target.value = ""))} />
      <b>Drop files here, or choose them</b>
      <span class="muted">
        Chats, notes, PDFs and spreadsheets. A document of the same name revises the earlier one.</span>
    </label>
    <label class="check foot">
      <input type="checkbox" checked=${takesChats}
        onChange=${({ target }) => setTakesChats(target.checked)} />
      Read JSON and JSON Lines files as chat messages
    </label>
    <div aria-live="polite">${uploads.map((upload) =>
      html`<${upload.chat ? Chat : Upload} key=${upload.file} ...${upload} />`)}</div>
  </section>`;
}

async function uploaded(api, file, takesChats) {
  const body = new FormData();
  body.append("file", file);
  if (takesChats && /\.(jsonl?|ndjson)$/i.test(file.name)) {
    return { chat: await api.post("episodes/chat", { body }) };
  }
  body.append("id", file.name);
  return { added: await api.post("documents/upload", { body }) };
}

const Chat = ({ file, chat }) =>
  html`<div class="section upload">
    <p class="meta">
      <b>${file.name}</b><${Badge} kind=${chat.failed ? "failed" : "done"} />
      ${count(chat.added, "message")} added, ${chat.already_stored} already stored
    </p>
    ${chat.failed > 0 && html`<p class="note bad">
      ${count(chat.failed, "extraction")} failed. Retry them under Health.</p>`}
    <${Notices} notices=${chat.notices} />
  </div>`;

function Upload({ file, added, error }) {
  const { api, version } = useSession();
  const id = added?.document.id;
  const read = useLoad(
    (signal) => (id ? api.get(path`documents/${id}`, { signal }) : null),
    [id, version],
  );
  const document = read.data?.document ?? added?.document;
  const status = error ? "rejected" : (document?.status ?? "sending");
  const facts = read.data?.facts ?? [];
  return html`<div class="section upload">
    <p class="meta">
      <b>${file.name}</b><${Badge} kind=${status} />
      ${read.data && `${added.outcome}: ${count(document.chunk_count, "passage")}, ${count(facts.length, "fact")}`}
    </p>
    <${Refusal} error=${error ?? read.error ?? (document?.error && new Error(document.error))} />
    <${Notices} notices=${added?.notices} />
    ${facts.length > 0 && html`<${FactList} facts=${facts.slice(0, SHOWN_FACTS)} />`}
  </div>`;
}
