// Elements are made only here, and never from markup, so a name or a value is always text.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replaces the content. Lists are flattened, and null and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (text, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, text);

export const submit = (text) => html("button", { class: "primary" }, text);

export const bar = (...children) => html("div", { class: "bar" }, children);

export const failure = (error) => html("p", { class: "error", role: "alert" }, error.message);

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function form(action, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    action();
  };
  return html("form", { onsubmit }, children);
}

export const heading = (name, detail, description) =>
  html(
    "div",
    {},
    html("h1", {}, name, " ", html("small", {}, detail)),
    description && html("p", { class: "faint" }, description),
  );

/** Rows are lists of cells, each a value of JSON or an element. Numbers are set to the right. */
export function table(columns, rows) {
  const numeric = columns.map((_, i) => rows.some((row) => typeof row[i] === "number"));
  const cell = (value, i) =>
    html("td", { class: numeric[i] && "number" }, value === null ? html("span", { class: "null" }, "null") : shown(value));
  return html(
    "div",
    { class: "scroll", tabindex: 0 },
    html(
      "table",
      {},
      html("thead", {}, html("tr", {}, columns.map((name, i) => html("th", { class: numeric[i] && "number" }, name)))),
      html("tbody", {}, rows.map((row) => html("tr", {}, row.map(cell)))),
    ),
  );
}

const shown = (value) => (value instanceof Node || typeof value === "string" ? value : JSON.stringify(value));

/** A section that shows the outcome of the latest task, and stops the one before it. */
export function pane(id, page) {
  const element = html("section", { id });
  let running = new AbortController();
  const clear = () => {
    running.abort();
    fill(element);
  };
  async function show(task) {
    clear();
    running = new AbortController();
    const signal = AbortSignal.any([running.signal, page]);
    fill(element, bar(html("p", { class: "faint" }, "Running…"), button("Stop", clear)));
    const content = await task(signal).catch(failure);
    if (!signal.aborted) fill(element, content);
  }
  return { element, show, clear };
}
