// A line chart over time, in UTC: one number column, with a line for each set of text values.
import { fill, html, svg } from "./dom.js";

const TIME = /^\d{4}-\d\d-\d\d(T[\d:.]+Z)?$/;
const MAX_SERIES = 8;
const [LEFT, RIGHT, TOP, BOTTOM] = [56, 24, 8, 236];
const [SECOND, MINUTE, HOUR, DAY] = [1e3, 6e4, 36e5, 864e5];
const STEPS = [[1, 10, 100], [1, 5, 15, 30], [1, 5, 15, 30], [1, 3, 6, 12], [1, 2, 7, 14]].flatMap((counts, i) =>
  counts.map((n) => n * [1, SECOND, MINUTE, HOUR, DAY][i]),
);

const isTime = (value) => typeof value === "string" && TIME.test(value) && Number.isFinite(Date.parse(value));

/** The service sends a decimal as text if a double would lose some of its digits. */
const isNumber = (value) => typeof value === "number" || (typeof value === "string" && /^(?=.{16})-?\d+\.\d+$/.test(value));

/** The columns by their part in a chart, or null if the rows are no time series. */
export function chartable(columns, rows) {
  const holds = (name, test) => rows.some((row) => test(row[name]));
  const time = columns.find((name) => holds(name, isTime) && !holds(name, (it) => it !== null && !isTime(it)));
  const numbers = columns.filter((name) => holds(name, isNumber));
  const isLabel = (it) => typeof it === "boolean" || (typeof it === "string" && !isTime(it));
  const labels = columns.filter((name) => !numbers.includes(name) && holds(name, isLabel));
  return time !== undefined && numbers.length > 0 ? { time, numbers, labels } : null;
}

function seriesOf(rows, { time, labels }, number) {
  const key = (row) => JSON.stringify(labels.map((name) => row[name]));
  return [...Map.groupBy(rows.filter((row) => row[time] !== null), key).values()].map((own) => ({
    name: labels.map((name) => `${own[0][name]}`).join(" · ") || number,
    points: own
      .map((row) => ({ t: Date.parse(row[time]), v: Number(row[number] ?? NaN), row }))
      .sort((a, b) => a.t - b.t),
  }));
}

function extent(values, margin) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  return low < high ? [low, high] : low === high ? [low - margin(low), high + margin(low)] : [0, 1];
}

const roundStep = (least) => [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(least))).find((it) => it >= least);

function multiples(low, high, step) {
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.min(40, Math.floor(high / step + 1e-9) - first + 1) }, (_, i) => (first + i) * step);
}

function timeLabel(t, step) {
  const text = new Date(t).toISOString();
  return t % DAY === 0 ? text.slice(0, 10) : text.slice(11, step < SECOND ? 23 : step < MINUTE ? 19 : 16);
}

/** A missing value breaks the line. A point with no neighbour would be invisible, so it gets a dot. */
function paths(points, x, y) {
  const known = (i) => Number.isFinite(points[i]?.v);
  const at = (point) => `${x(point.t).toFixed(1)} ${y(point.v).toFixed(1)}`;
  const line = points.map((point, i) => (known(i) ? (known(i - 1) ? "L" : "M") + at(point) : ""));
  const dots = points.map((point, i) => (known(i) && !known(i - 1) && !known(i + 1) ? `M${at(point)}h0` : ""));
  return [svg("path", { d: line.join("") }), svg("path", { class: "dots", d: dots.join("") })];
}

function draw(rows, parts, number, width) {
  const all = seriesOf(rows, parts, number).sort((a, b) => a.name.localeCompare(b.name));
  const series = all.slice(0, MAX_SERIES);
  const points = series.flatMap((it) => it.points);
  const [start, end] = extent(points.map((it) => it.t), () => HOUR);
  const [least, most] = extent(points.map((it) => it.v).filter(Number.isFinite), (v) => Math.abs(v) / 10 || 1);
  const rise = roundStep((most - least) / 5);
  const [low, high] = [Math.floor(least / rise) * rise, Math.ceil(most / rise) * rise];
  const span = Math.max(width - LEFT - RIGHT, 100);
  const x = (t) => LEFT + ((t - start) / (end - start)) * span;
  const y = (v) => BOTTOM - ((v - low) / (high - low)) * (BOTTOM - TOP);
  const gap = ((end - start) / span) * 90;
  const step = STEPS.find((it) => it >= gap) ?? roundStep(gap / DAY) * DAY;
  const digits = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 12 });

  const cursor = svg("line", { class: "cursor", y1: TOP, y2: BOTTOM, visibility: "hidden" });
  const legend = html("div", { class: "bar legend" });
  function read(t) {
    const value = (it) => it.points.filter((point) => point.t === t).map((point) => ` ${point.row[number]}`).join(",");
    fill(
      legend,
      series.map((it, i) => html("span", {}, html("span", { class: `series${i}` }, "● "), it.name, html("b", {}, value(it)))),
      all.length > MAX_SERIES && html("small", {}, `and ${all.length - MAX_SERIES} more series that are not drawn`),
      html("small", {}, t === undefined ? "Times are in UTC" : new Date(t).toISOString()),
    );
    cursor.setAttribute("visibility", t === undefined ? "hidden" : "visible");
    for (const side of ["x1", "x2"]) cursor.setAttribute(side, x(t ?? start));
  }
  function onpointermove(event) {
    const distance = (point) => Math.abs(x(point.t) - (event.clientX - event.currentTarget.getBoundingClientRect().x));
    read(points.reduce((a, b) => (distance(b) < distance(a) ? b : a)).t);
  }
  read();
  return [
    svg(
      "svg",
      { role: "img", "aria-label": `${number} over ${parts.time}`, onpointermove, onpointerleave: () => read() },
      multiples(low, high, rise).map((v) => [
        svg("line", { x1: LEFT, x2: LEFT + span, y1: y(v), y2: y(v) }),
        svg("text", { x: LEFT - 8, y: y(v) + 4, "text-anchor": "end" }, digits.format(v || 0)),
      ]),
      multiples(start, end, step).map((t) => svg("text", { x: x(t), y: BOTTOM + 18, "text-anchor": "middle" }, timeLabel(t, step))),
      cursor,
      series.map((it, i) => svg("g", { class: `series${i}` }, paths(it.points, x, y))),
    ),
    legend,
  ];
}

/** It is drawn once it has a width, and again when that changes. */
export function chart(rows, parts, number) {
  const element = html("div", { class: "chart" });
  let width = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    requestAnimationFrame(() => fill(element, draw(rows, parts, number, width)));
  }).observe(element);
  return element;
}
