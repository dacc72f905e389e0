// Typed text outlives a reload or a step to another item. A new text ([data-draft]) is kept for as
// long as its tab is open; an edit of a stored one ([data-editing]) asks before it is dropped.

import { onEachPage } from "../navigation.js";
import { toast } from "../toasts.js";

const keyOf = (form) => `draft:${form.dataset.draft}`;
const hasText = (form) => [...form.querySelectorAll(".title-input, .editor textarea")].some(({ value }) => value);
const announce = (control) => control.dispatchEvent(new Event("input", { bubbles: true }));

// A draft includes its `once`, so sending it again after a reload counts as a repeat.
const controlsOf = (form) => [...form.querySelectorAll("[name]:not([type=hidden]), [name=once]")];

function keep(form) {
  if (!hasText(form)) return forget(form);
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

onEachPage("form[data-draft]", (form) => {
  const values = JSON.parse(sessionStorage.getItem(keyOf(form)));
  if (!values) return;
  for (const control of controlsOf(form)) control.value = values[control.name] ?? control.value;
  controlsOf(form).forEach(announce);
});

document.addEventListener("input", ({ target: { form } }) => {
  if (form?.matches("[data-draft]")) keep(form);
  else if (form?.matches("[data-editing]")) form.dataset.editing = "dirty";
});

document.addEventListener("submit", ({ target }) => target.matches("[data-draft]") && keep(target));

document.addEventListener("form-saved", ({ detail: { form, values } }) => {
  forget(form);
  document.getElementById(form.dataset.opener)?.focus();
  if (!form.matches(".new-comment")) return;
  // Words typed while the comment was on its way start the next one.
  const box = form.querySelector("textarea");
  const sent = values.get(box.name);
  if (box.value.startsWith(sent)) box.value = box.value.slice(sent.length);
  keep(form);
});

// A comment may be deleted, or pushed to another page, while its editor is open.
document.addEventListener("htmx:oobBeforeSwap", ({ detail: { target, fragment } }) => {
  const box = document.querySelector(".new-comment textarea");
  for (const form of target.querySelectorAll("[hx-preserve] > [data-editing=dirty]")) {
    if (!box || fragment.getElementById(form.parentElement.id)) continue;
    box.value = [box.value, form.querySelector(".editor textarea").value].filter(Boolean).join("\n\n");
    announce(box);
    toast("The comment that you were editing has gone. Your text is now in the box for a new one.", { level: "error" });
  }
});

// Asking for an editor that is already open must not replace its text.
document.addEventListener("click", (event) => {
  const place = event.target.closest("a[hx-get]")?.getAttribute("hx-target");
  const open = place && document.querySelector(`${place} > [data-editing]`);
  if (!open) return;
  event.preventDefault();
  event.stopPropagation();
  open.querySelector(".editor textarea").focus();
}, true);

document.addEventListener("click", ({ target }) => {
  const form = target.closest("form");
  if (target.matches("[data-discard]")) forget(form);
  if (!target.matches("[data-cancel]")) return;
  if (form.dataset.editing === "dirty" && !confirm("Discard your changes?")) return;
  form.remove();
  document.getElementById(form.dataset.opener)?.focus();
});
