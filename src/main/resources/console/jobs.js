// A job's page: a form that starts a run, and its latest runs, kept current.
import { json } from "./api.js";
import { bar, button, failure, fill, form, heading, html, submit, table } from "./dom.js";
import { fields } from "./fields.js";
import { curlLine } from "./results.js";

const COLUMNS = ["Created (UTC)", "Status", "Progress", "Rows", "Bytes", "Caller", "Parameters", ""];

const isActive = (run) => run.status === "pending" || run.status === "running";

function progress(run) {
  if (!isActive(run)) return "";
  const percent = run.progress === null ? "" : ` ${Math.floor(run.progress * 100)}%`;
  return html("span", {}, html("progress", { value: run.progress }), percent);
}

const cells = (run, cancel) => [
  run.created_at.slice(0, 19).replace("T", " "),
  html("span", { class: run.status, title: `Run ${run.run_id}` }, run.status),
  progress(run),
  run.rows_written ?? "",
  run.bytes_written ?? "",
  run.caller ?? "",
  run.backfill ? { ...run.parameters, backfill: run.backfill } : run.parameters,
  isActive(run) ? button("Cancel", cancel) : html("span", { class: "error" }, run.error),
];

export async function jobPage(job, caller, signal) {
  const destination = Object.entries(job.destination).filter(([, value]) => value !== null);
  const about = [
    heading(job.name, job.status === "ready" ? `v${job.version}` : job.status, job.description),
    html("section", {}, html("h2", {}, "Destination"), table(destination.map(([key]) => key), [destination.map(([, value]) => value)])),
  ];
  if (!caller.may("job", job.name)) return about;

  const runs = html("section", { id: "runs" });
  const refusal = html("div");
  let timer, shown;
  async function refresh() {
    const list = await json(`jobs/runs?limit=20&job=${encodeURIComponent(job.name)}`, { signal }).catch((error) => ({ error }));
    clearTimeout(timer);
    if (signal.aborted) return;
    timer = setTimeout(refresh, list.runs?.some(isActive) ? 1000 : 5000);
    // Drawing again would take the focus and the selection away.
    const state = JSON.stringify(list.runs ?? list.error.message);
    if (state === shown) return;
    shown = state;
    const rows = list.runs?.map((run) => cells(run, () => post(`jobs/runs/${run.run_id}/cancel`, "{}")));
    fill(runs, html("h2", {}, "Latest runs"), rows ? (rows.length ? table(COLUMNS, rows) : "None yet.") : failure(list.error));
  }
  async function post(path, body) {
    fill(refusal, await json(path, { body }).then(() => null, failure));
    await refresh();
  }

  const inputs = fields(job.parameter_schemas);
  const request = () => [`jobs/${encodeURIComponent(job.name)}/run`, inputs.body()];
  const controls = form(() => post(...request()), inputs.element, bar(submit("Start a run"), refusal));
  await refresh();
  return [about, controls, runs, curlLine(controls, request)];
}
