// Slots as rows of bars on one axis of valid time, with an arrow for each supersession.

import { DAY_MS, classes, day, isoDay, period, valueOf } from "../core/format.js";
import { useSession } from "../core/hooks.js";
import { html, useLayoutEffect, useRef, useState } from "../core/lib.js";
import { go, href, inDrawer } from "../core/route.js";
import { ticks } from "./ticks.js";

const LANE_PX = 28;
const TICK_PX = 96;

const startOf = (fact) => Date.parse(fact.valid_from);
const endOf = (fact) => (fact.valid_to ? Date.parse(fact.valid_to) : Infinity);

/** From the first start to the present, with room for the last bar's label. */
function fitted(slots, asOf) {
  const times = slots.flatMap((slot) => slot.facts.flatMap((fact) => [startOf(fact), endOf(fact)]));
  const known = [...times.filter(Number.isFinite), asOf];
  const [first, last] = [Math.min(...known), Math.max(...known)];
  const length = Math.max(last - first, 60_000);
  return [first - length * 0.02, last + length * 0.14];
}

/** `days` is the width of a window round `asOf`. Without it, everything fits. */
export function Chart({ slots, asOf, days, hits }) {
  const axis = useRef();
  const [width, setWidth] = useState(600);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry.contentRect.width));
    observer.observe(axis.current);
    return () => observer.disconnect();
  }, []);
  const now = Date.parse(asOf);
  const [from, to] = days
    ? [now - days * DAY_MS * 0.7, now + days * DAY_MS * 0.3]
    : fitted(slots, now);
  const place = (time) => Math.min(Math.max((100 * (time - from)) / (to - from), 0), 100);
  const marks = ticks(from, to, width / TICK_PX);
  function travel(event) {
    const { left } = axis.current.getBoundingClientRect();
    const time = from + ((event.clientX - left) / width) * (to - from);
    go({ as_of: to - from > 20 * DAY_MS ? isoDay(time) : new Date(time).toISOString() });
  }
  const bySubject = Map.groupBy(slots, (slot) => slot.subject);
  return html`<div class="chart">
    <div class="axis" ref=${axis} onClick=${travel} title="Click to travel to a date">
      ${marks.map(({ time, label }) =>
        html`<span style=${{ left: `${place(time)}%` }}>${label}</span>`)}
      <b style=${{ left: `${place(now)}%` }}>${day(asOf)}</b>
    </div>
    <div class="rows">
      <div class="rules" aria-hidden="true">
        ${marks.map(({ time }) => html`<i style=${{ left: `${place(time)}%` }} />`)}
        <i class="cursor" style=${{ left: `${place(now)}%` }} />
      </div>
      ${[...bySubject].map(
        ([subject, own]) => html`<section key=${subject} aria-label=${subject}>
          <h3><a href=${href({ view: "entities", entity: subject })}>${subject}</a></h3>
          ${own.map((slot) => html`<${Row} key=${slot.facts[0].id}
            ...${{ slot, place, from, to, hits }} />`)}
        </section>`,
      )}
    </div>
  </div>`;
}

function Row({ slot, place, from, to, hits }) {
  const { route } = useSession();
  const bars = packed(
    slot.facts.filter((fact) => endOf(fact) >= from && startOf(fact) <= to),
    place,
  );
  const height = Math.max(1, ...bars.map((bar) => bar.lane + 1)) * LANE_PX;
  const middle = (bar) => (bar.lane + 0.5) * LANE_PX;
  const steps = bars.flatMap((old) => {
    const successor = bars.find((bar) => bar.fact.id === old.fact.superseded_by);
    return successor && successor.left > 0 ? [[old, successor]] : [];
  });
  return html`<div class="slot">
    <span class="name" title=${slot.attribute}>
      ${slot.attribute}${slot.truncated && html`<small>nearest values</small>`}
    </span>
    <div class="track" style=${{ height: `${height}px` }}>
      ${bars.map(
        ({
          fact,
          left,
          right,
          lane,
        }) => html`<a key=${fact.id} href=${href(inDrawer({ fact: fact.id }))}
          class=${classes("bar", fact.status, !fact.valid_to && "open", fact.inferred && "inferred", doubt(fact) && "doubted", hits?.has(fact.id) && "hit")}
          aria-current=${route.fact === fact.id || null} title="${fact.text} (${period(fact)}${doubt(fact)})"
          aria-label="${slot.attribute}: ${valueOf(fact)}, ${fact.status}, ${period(fact)}${doubt(fact)}"
          style=${{ left: `${left}%`, width: `${right - left}%`, top: `${lane * LANE_PX}px` }}
          ><span>${valueOf(fact)}</span></a>`,
      )}
      <svg aria-hidden="true">
        ${steps.map(
          ([old, next]) => html`<g class="supersession">
            <line x1="${old.right}%" y1=${middle(old)} x2="${next.left}%" y2=${middle(next)} />
            <svg x="${next.left}%" y=${middle(next)}><circle r="7" /><path d="m-1.2-3 3 3-3 3" /></svg>
          </g>`,
        )}
      </svg>
    </div>
  </div>`;
}

const doubt = (fact) => (fact.doubted_by.length ? ", in doubt" : "");

/** Each bar takes the first lane in which it covers no other. */
function packed(facts, place) {
  const ends = [];
  return facts.map((fact) => {
    const [left, right] = [place(startOf(fact)), place(endOf(fact))];
    const free = ends.findIndex((end) => end <= left);
    const lane = free < 0 ? ends.length : free;
    // A bar too thin to click is drawn wider, and must not be covered.
    ends[lane] = Math.max(right, left + 2);
    return { fact, left, right, lane };
  });
}
