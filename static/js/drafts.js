// Typed text outlives a reload or a step to another item. A new text ([data-draft]) is kept for as
// long as its tab is open; an edit of a stored one ([data-editing]) asks before it is dropped.

const keyOf = (form) => `draft:${form.dataset.draft}`;
const controlsOf = (form) => [...form.querySelectorAll("[name]:not([type=hidden])")];

function keep(form) {
  const values = Object.fromEntries(controlsOf(form).map(({ name, value }) => [name, value]));
  try {
    sessionStorage.setItem(keyOf(form), JSON.stringify(values));
  } catch {
    // Too long for the browser's storage.
    sessionStorage.removeItem(keyOf(form));
    form.dataset.editing = "dirty";
  }
}

function forget(form) {
  sessionStorage.removeItem(keyOf(form));
  delete form.dataset.editing;
}

for (const form of document.querySelectorAll("form[data-draft]")) {
  const values = JSON.parse(sessionStorage.getItem(keyOf(form)));
  if (!(values?.title || values?.description || values?.body)) continue;
  for (const control of controlsOf(form)) {
    control.value = values[control.name] ?? control.value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

document.addEventListener("input", ({ target: { form } }) => {
  if (form?.matches("[data-draft]")) keep(form);
  else if (form?.matches("[data-editing]")) form.dataset.editing = "dirty";
});

document.addEventListener("htmx:beforeSwap", ({ detail: { xhr, requestConfig } }) => {
  const { elt: form, parameters } = requestConfig;
  if (xhr.status !== 200 || !form.matches("form")) return;
  if (form.dataset.opener) setTimeout(() => document.getElementById(form.dataset.opener)?.focus());
  if (!form.matches("[data-draft]")) return;
  // Words typed while the comment was on its way start the next one.
  const { body } = form.elements;
  forget(form);
  if (body.value.startsWith(parameters.body)) body.value = body.value.slice(parameters.body.length);
  if (body.value) keep(form);
  form.dispatchEvent(new Event("draft-saved", { bubbles: true }));
});

document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, elt } }) => {
  if (elt.matches("form") && xhr.getResponseHeader("HX-Redirect")) forget(elt);
});

// Asking for an editor that is already open must not replace its text.
document.addEventListener("htmx:beforeRequest", (event) => {
  const { requestConfig, target } = event.detail;
  const open = requestConfig.verb === "get" && target.querySelector(":scope > form[data-editing]");
  if (open) {
    event.preventDefault();
    open.querySelector(".editor textarea").focus();
  }
});

document.addEventListener("click", ({ target }) => {
  const form = target.closest("form");
  if (target.matches("[data-discard]")) forget(form);
  if (!target.matches("[data-cancel]")) return;
  if (form.dataset.editing === "dirty" && !confirm("Discard your changes?")) return;
  form.remove();
  document.getElementById(form.dataset.opener)?.focus();
});

window.addEventListener("beforeunload", (event) => {
  if (document.querySelector("[data-editing=dirty]")) event.preventDefault();
});
