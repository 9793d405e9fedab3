// The pages that run a query: a pipeline's, and that of ad-hoc SQL.
import { json } from "./api.js";
import { bar, button, form, heading, html, pane, submit } from "./dom.js";
import { fields } from "./fields.js";
import { curlLine, plan, result } from "./results.js";

/** `request` and `explain` give a path and a body. There is no `explain` without the right. */
function workbench(inputs, request, explain, page, columns) {
  const [rows, steps] = [pane("result", page), pane("plan", page)];
  const show = (analyze) => () => steps.show((signal) => plan(...explain(analyze), signal));
  const controls = form(
    () => rows.show((signal) => result(...request(), signal, columns)),
    inputs,
    bar(
      submit("Run"),
      explain && [button("Explain", show(false)), button("Analyze", show(true), { title: "Runs the query, and times each step" })],
    ),
  );
  controls.addEventListener("input", steps.clear);
  return [controls, rows.element, steps.element, curlLine(controls, request)];
}

export async function pipelinePage({ name }, caller, signal) {
  const segment = encodeURIComponent(name);
  const { pipeline } = await json(`pipeline/${segment}`, { signal });
  const title = heading(name, pipeline.status === "ready" ? `v${pipeline.version}` : pipeline.status, pipeline.description);
  const inputs = fields(pipeline.parameters);
  const request = () => [`v1/${segment}/execute`, inputs.body()];
  const explain = (analyze) => [`${segment}/explain?analyze=${analyze}`, inputs.body()];
  return [title, workbench(inputs.element, request, caller.may("explain") && explain, signal, pipeline.row_schema?.required)];
}

/** It survives a look at the sources, but not a change of caller. */
let draft = { caller: null, text: "" };

export async function sqlPage(_, caller, signal) {
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && editor.form.requestSubmit();
  const oninput = () => (draft = { caller: caller.name, text: editor.value });
  const editor = html("textarea", { name: "sql", rows: 8, spellcheck: "false", "aria-label": "SQL", onkeydown, oninput });
  editor.value = draft.caller === caller.name ? draft.text : "";
  const request = (prefix = "") => ["v1/query", JSON.stringify({ sql: prefix + editor.value })];
  const explain = (analyze) => request(analyze ? "EXPLAIN ANALYZE " : "EXPLAIN ");
  return [
    heading("SQL", "", "One read-only statement over the declared tables. Ctrl+Enter runs it."),
    workbench(editor, request, caller.may("explain") && explain, signal),
  ];
}
