// A form's fields for parameters, made from their JSON Schemas.
import { html } from "./dom.js";

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const EXAMPLES = { "date-time": "2027-01-31T12:00:00Z", date: "2027-01-31" };

const kind = (schema) => [schema.type].flat()[0];

/** JSON text. A number stays as it was typed, and the service judges whatever is not one. */
function literal(schema, text) {
  const type = kind(schema);
  if (type === "array") {
    const items = text.split(",").map((item) => literal(schema.items, item.trim()));
    return text.trim().startsWith("[") && isJson(text) ? text.trim() : `[${items.join(", ")}]`;
  }
  const bare = type === "boolean" ? /^(true|false)$/ : type === "integer" || type === "number" ? NUMBER : null;
  return bare?.test(text.trim()) ? text.trim() : JSON.stringify(text);
}

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function hints(schema) {
  return [
    kind(schema) === "array" ? "list: a, b or JSON" : schema.format in EXAMPLES ? `as ${EXAMPLES[schema.format]}` : kind(schema),
    schema.minimum != null && `from ${schema.minimum}`,
    schema.maximum != null && `up to ${schema.maximum}`,
  ];
}

function field({ name, required, json_schema: schema }) {
  const nullable = [schema.type ?? "null"].flat().includes("null");
  const blank = required ? (nullable ? "null" : "") : JSON.stringify(schema.default ?? null);
  const choices = (schema.enum ?? (kind(schema) === "boolean" ? [true, false] : null))?.filter((it) => it !== null);
  const input = choices
    ? html("select", { name }, html("option", { value: "" }, blank), choices.map((it) => html("option", { value: `${it}` }, `${it}`)))
    : html("input", { name, placeholder: blank, autocomplete: "off", spellcheck: "false" });
  const title = html("span", {}, name, " ", html("small", {}, hints(schema).filter(Boolean).join(", ")));
  const value = () => (input.value ? literal(schema, input.value) : required && nullable ? "null" : null);
  return {
    element: html("label", {}, title, input, schema.description && html("small", {}, schema.description)),
    member: () => value() && `${JSON.stringify(name)}: ${value()}`,
  };
}

/** An empty field takes the parameter's default, or else null. `body` gives the request's JSON. */
export function fields(parameters) {
  const all = parameters.map(field);
  return {
    element: html("div", { class: "fields" }, all.map((it) => it.element)),
    body: () => `{${all.map((it) => it.member()).filter(Boolean).join(", ")}}`,
  };
}
