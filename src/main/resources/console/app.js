// Signs the caller in, and shows the page that the address names: #/section/name. No address runs anything.
import { credential, json, setCredential } from "./api.js";
import { bar, button, count, failure, fill, form, heading, html, submit, table } from "./dom.js";
import { jobPage } from "./jobs.js";
import { pipelinePage, sqlPage } from "./queries.js";

const SECTIONS = [
  { id: "pipelines", title: "Pipelines", list: async (signal) => (await json("pipelines", { signal })).pipelines, page: pipelinePage },
  { id: "sources", title: "Sources", needs: /^metadata$/, list: async (signal) => (await json("data_source", { signal })).data, page: sourcePage },
  { id: "sql", title: "SQL", needs: /^sql$/, page: sqlPage },
  { id: "jobs", title: "Jobs", needs: /^(job:|metadata$)/, list: jobs, page: jobPage },
];

const [tabs, account, page] = ["tabs", "account", "page"].map((id) => document.getElementById(id));
let visit = new AbortController();
let filter = { section: null, text: "" };

const link = (current, text, ...path) =>
  html("a", { href: `#/${path.map(encodeURIComponent).join("/")}`, "aria-current": `${current}`, title: text }, text);

async function jobs(signal) {
  try {
    return (await json("jobs", { signal })).jobs;
  } catch (error) {
    if (error.type === "jobs_disabled") return [];
    throw error;
  }
}

async function sourcePage(source) {
  const describe = (it) =>
    html(
      "section",
      {},
      bar(html("h2", {}, it.name), html("small", {}, count(it.schema.length, "column"))),
      table(["Column", "Type", "Nullable"], it.schema.map((column) => [column.name, column.type, column.nullable ? "yes" : "no"])),
    );
  return [
    heading(source.name, `${source.type} · ${source.url ?? source.path}`, source.tables[0]?.description),
    source.tables.length ? source.tables.map(describe) : html("p", {}, "It has not given any tables."),
  ];
}

/** Only for choosing what to show: the service checks each request. */
function callerOf({ name, rights }) {
  const covers = (right, word) => (right.endsWith("*") ? word.startsWith(right.slice(0, -1)) : word === right);
  return { name, rights, may: (...words) => rights.some((right) => covers(right, words.join(":"))) };
}

function signInPage(error) {
  const input = html("input", { type: "password", name: "credential", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off" });
  const signIn = () => {
    setCredential(input.value.trim());
    render();
  };
  const label = html("label", {}, "API key or token", input, html("small", {}, "It is kept in this tab only."));
  return html("main", { class: "narrow" }, heading("Sign in"), form(signIn, label, error && failure(error), bar(submit("Sign in"))));
}

function sidebar(section, items, chosen) {
  if (filter.section !== section) filter = { section, text: "" };
  const links = html("nav", { "aria-label": section.title });
  const input = html("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", value: filter.text, oninput: list });
  function list() {
    filter.text = input.value;
    const matching = items.filter((it) => it.name.toLowerCase().includes(filter.text.toLowerCase()));
    fill(links, matching.map((it) => link(it === chosen, it.name, section.id, it.name)));
  }
  list();
  return html("aside", {}, input, links);
}

function signOut() {
  setCredential(null);
  render();
}

async function content(signal) {
  const caller = callerOf(await json("caller", { signal }));
  const [, id, name] = location.hash.split("/").map(decodeURIComponent);
  const sections = SECTIONS.filter(({ needs }) => !needs || caller.rights.some((right) => needs.test(right)));
  const section = sections.find((it) => it.id === id) ?? sections[0];
  fill(tabs, sections.map((it) => link(it === section, it.title, it.id)));
  fill(account, caller.name, credential() ? button("Sign out", signOut) : button("Sign in", () => render(true)));
  if (!section.list) return html("main", {}, await section.page(null, caller, signal));

  const items = (await section.list(signal)).sort((a, b) => a.name.localeCompare(b.name));
  const chosen = name ? items.find((it) => it.name === name) : items[0];
  const absent = name ? `Nothing that you may see is named ${name}.` : `There are no ${section.id} that you may see.`;
  const body = chosen ? await section.page(chosen, caller, signal).catch(failure) : html("p", {}, absent);
  return [items.length > 0 && sidebar(section, items, chosen), html("main", {}, body)];
}

function refusal(error) {
  if (error.status !== 401 && error.status !== 403) return html("main", {}, failure(error));
  const explained = credential() || error.status === 403;
  setCredential(null);
  fill(tabs);
  fill(account);
  return signInPage(explained && error);
}

/** Leaving a page stops its requests, and so its queries. */
async function render(signingIn = false) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const shown = signingIn ? signInPage() : await content(signal).catch((error) => !signal.aborted && refusal(error));
  if (signal.aborted) return;
  const scrolled = page.querySelector("aside")?.scrollTop;
  fill(page, shown);
  page.querySelector("aside")?.scrollTo(0, scrolled);
}

addEventListener("hashchange", () => render());
render();
