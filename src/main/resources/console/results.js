// What follows a form: the rows as a table or a chart, the plan, and the curl line.
import { curl, json, rows } from "./api.js";
import { chart, chartable } from "./chart.js";
import { bar, button, count, fill, html, table } from "./dom.js";

const TABLE_ROWS = 1000;
// Rows that were fetched first are held in Tributary, so reading them again is no source's work.
const FETCH = /^( *)(Fetch from (?!held\d+\b.*: \d+ rows$).*?)(: .*)$/s;

/** Without `order`, the columns are those of the first row. */
export async function result(path, body, signal, order) {
  const started = performance.now();
  const { data, more } = await rows(path, { body, signal });
  const millis = Math.round(performance.now() - started);
  const columns = order ?? Object.keys(data[0] ?? {});
  const parts = chartable(columns, data);
  const summary = `${more ? "The first " : ""}${count(data.length, "row")} in ${millis} ms${more ? "; there are more" : ""}`;

  const view = html("div");
  const measure = html("select", { "aria-label": "Column to draw", onchange: () => show(true) });
  fill(measure, parts?.numbers.map((value) => html("option", { value }, value)));
  const switches = [button("Table", () => show(false)), button("Chart", () => show(true))];
  function show(drawn) {
    switches.forEach((it, i) => it.setAttribute("aria-pressed", drawn === (i === 1)));
    measure.hidden = !drawn;
    fill(view, drawn ? chart(data, parts, measure.value) : tabulated(columns, data));
  }
  show(parts !== null && data.length > 1);
  return [bar(html("p", { class: "faint", role: "status" }, summary), parts && [measure, switches]), view];
}

const tabulated = (columns, data) => [
  table(columns, data.slice(0, TABLE_ROWS).map((row) => columns.map((name) => row[name]))),
  data.length > TABLE_ROWS && html("small", {}, `The table shows the first ${count(TABLE_ROWS, "row")}.`),
];

export async function plan(path, body, signal) {
  const lines = (await json(path, { body, signal })).data.map(({ plan: line }) => {
    const [, indent, source, sent] = line.match(FETCH) ?? [];
    const [step, reason] = line.split(/(?= -- local: )(.*)/s);
    const element = source
      ? html("pre", { class: "pushed" }, html("b", {}, source), sent)
      : html("pre", {}, step.trimStart(), reason && html("span", { class: "faint" }, reason));
    element.style.marginLeft = `${(indent ?? line.match(/^ */)[0]).length}ch`;
    return element;
  });
  return [
    bar(html("h2", {}, "Plan"), html("small", {}, "Shaded steps are pushed to a source. The others run in Tributary.")),
    html("div", { class: "plan" }, lines),
  ];
}

/** Follows the form. `request` gives the path and the body. */
export function curlLine(form, request) {
  const line = html("pre", { id: "curl" });
  const copy = button("Copy", async () => {
    getSelection().selectAllChildren(line);
    // Only HTTPS and loopback pages have a clipboard.
    const copied = await navigator.clipboard?.writeText(line.textContent).then(() => true, () => false);
    fill(copy, copied ? "Copied" : "Selected");
  });
  function update() {
    fill(line, curl(...request()));
    fill(copy, "Copy");
  }
  form.addEventListener("input", update);
  update();
  return html("section", {}, bar(html("h2", {}, "From a shell"), copy), line);
}
