// The document itself may need a credential, which Swagger UI can only ask for once it has it.
// The console keeps its credential under the same key.
const STORED = "tributary.credential";
const form = document.getElementById("sign-in");

async function show() {
  const credential = sessionStorage.getItem(STORED);
  const response = await fetch("/q/openapi", {
    headers: credential ? { Authorization: `Bearer ${credential}` } : {},
  });
  const spec = await response.json();
  if (!response.ok) {
    throw new Error(spec.error);
  }
  form.hidden = true;
  const ui = SwaggerUIBundle({
    spec,
    dom_id: "#operations",
    validatorUrl: null,
    defaultModelsExpandDepth: 0,
    onComplete: () => credential && ui.preauthorizeApiKey("bearer", credential),
  });
}

function refuse(failure) {
  document.getElementById("refusal").textContent = failure.message;
  form.hidden = false;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem(STORED, form.elements.credential.value.trim());
  show().catch(refuse);
});
show().catch(refuse);
