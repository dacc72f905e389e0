// A new text ([data-draft]) is kept for as long as its tab is open, so it outlives a reload or a
// step to another item.

import { onEachPage } from "../navigation.js";
import { announce, textsOf } from "./editor.js";

const keyOf = (form) => `draft:${form.dataset.draft}`;
const hasText = (form) => textsOf(form).some(({ value }) => value);

// A draft includes its `once`, so sending it again after a reload counts as a repeat.
const controlsOf = (form) => [...form.querySelectorAll("[name]:not([type=hidden]), [name=once]")];

export function keepDraft(form) {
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

export function restoreDraft(form) {
  const values = JSON.parse(sessionStorage.getItem(keyOf(form)));
  if (!values) return;
  for (const control of controlsOf(form)) control.value = values[control.name] ?? control.value;
  controlsOf(form).forEach(announce);
  form.closest("details")?.setAttribute("open", "");
}

onEachPage("form[data-draft]", restoreDraft);
document.addEventListener("input", ({ target: { form } }) => form?.matches("[data-draft]") && keepDraft(form));
document.addEventListener("submit", ({ target }) => target.matches("[data-draft]") && keepDraft(target));
document.addEventListener("click", ({ target }) => target.matches("[data-draft] [data-discard]") && forget(target.closest("form")));
document.addEventListener("form-saved", ({ detail: { form } }) => form.matches("[data-draft]") && forget(form));
