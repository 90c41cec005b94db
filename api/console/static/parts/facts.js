// Facts in a list, and the words that they came from.

import { day, period } from "../core/format.js";
import { useSession } from "../core/hooks.js";
import { html } from "../core/lib.js";
import { href, inDrawer } from "../core/route.js";
import { Badge } from "./states.js";

const CONTEXT = 200;

export const Marks = ({ fact }) => html`
  ${fact.inferred && html`<${Badge} kind="inferred" />`}
  ${fact.doubted_by.length > 0 && html`<${Badge} kind="doubted">in doubt<//>`}
  ${fact.pinned && html`<${Badge} kind="pinned" />`}
  ${fact.role !== "user" && html`<${Badge} kind=${fact.role}>from ${fact.role}<//>`}`;

export function FactItem({ fact }) {
  const { route } = useSession();
  return html`<a class="item" href=${href(inDrawer({ fact: fact.id }))}
    aria-current=${route.fact === fact.id || null}>
    <span class="text">${fact.text}</span>
    <span class="meta">
      ${period(fact)} ${fact.status !== "current" && html`<${Badge} kind=${fact.status} />`}
      <${Marks} fact=${fact} />
    </span>
  </a>`;
}

export const FactList = ({ facts }) =>
  html`<div class="list">${facts.map((fact) =>
    html`<${FactItem} key=${fact.id} fact=${fact} />`)}</div>`;

export const Section = ({ title, children }) =>
  html`<section class="section"><h3>${title}</h3>${children}</section>`;

export const FactSection = ({ title, facts }) =>
  facts.length ? html`<${Section} title=${title}><${FactList} facts=${facts} /><//>` : null;

export const byline = ({ citation, speaker, role, at }) =>
  `${citation?.label || (speaker ?? role)}, ${day(at)}`;

/** Spans count characters, where JavaScript counts UTF-16 units. */
export function Quote({ text, span }) {
  const characters = Array.from(text);
  const [start, end] = span ?? [0, 0];
  const from = Math.max(start - CONTEXT, 0);
  const to = Math.min(end + CONTEXT * (span ? 1 : 2), characters.length);
  const cut = (first, last) => characters.slice(first, last).join("");
  const before = (from ? "…" : "") + cut(from, start);
  const after = cut(end, to) + (to < characters.length ? "…" : "");
  return html`<blockquote>${before}${span &&
    html`<mark>${cut(start, end)}</mark>`}${after}</blockquote>`;
}
