// An edit of a stored text ([data-editing]) asks before it is dropped, and outlives the deletion
// of its comment.

import { toast } from "../toasts.js";
import { announce, setMode, textsOf } from "./editor.js";

const openerOf = (form) => document.getElementById(form.dataset.opener);

function moveToCommentBox(form) {
  const box = document.querySelector(".new-comment textarea");
  if (!box) return;
  box.value = [box, ...textsOf(form)].map(({ value }) => value).filter(Boolean).join("\n\n");
  announce(box);
  setMode(box.closest(".editor"), "write");
  toast("The comment that you were editing has gone. Your text is now in the box for a new comment.", { level: "error" });
}

for (const type of ["input", "submit"]) {
  document.addEventListener(type, ({ target }) => target.closest("[data-editing]")?.setAttribute("data-editing", "dirty"));
}

document.addEventListener("form-saved", ({ detail: { form } }) => delete form.dataset.editing);

// A comment may be deleted, or pushed to another page, while its editor is open.
document.addEventListener("htmx:oobBeforeSwap", ({ detail: { target, fragment } }) => {
  for (const form of target.querySelectorAll("[hx-preserve] > [data-editing=dirty]")) {
    if (!fragment.getElementById(form.parentElement.id)) moveToCommentBox(form);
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
  if (target.matches("[data-discard]")) delete form.dataset.editing;
  if (!target.matches("[data-cancel]")) return;
  if (form.dataset.editing === "dirty" && !confirm("Discard your changes?")) return;
  form.remove();
  openerOf(form)?.focus();
});
