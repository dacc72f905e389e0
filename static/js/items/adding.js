// A comment or a sub-item is finished when it is sent. Its box empties at once, for the next one,
// and gets the text back if it could not be saved.

import { save } from "../queue.js";
import { newOnce, post } from "../requests.js";
import { toast } from "../toasts.js";
import { keepDraft, restoreDraft } from "./drafts.js";
import { announce, setMode, textsOf } from "./editor.js";
import { noteChange } from "./quick-edit.js";

// With the same `once`, sending it again counts as a repeat, in case only the reply was lost.
function giveBack(sentFrom, text, once) {
  const form = document.querySelector(`form[data-draft="${sentFrom.dataset.draft}"]`) ?? sentFrom;
  if (!form.isConnected) restoreDraft(form);
  const [field] = textsOf(form);
  field.value = [text, field.value].filter(Boolean).join(field.matches("textarea") ? "\n\n" : " ");
  form.elements.once.value = once;
  keepDraft(form);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-adds]") || event.defaultPrevented) return;
  event.preventDefault();
  const [field] = textsOf(form);
  const [text, once, { item }] = [field.value, form.elements.once.value, form.closest("[data-item]").dataset];
  if (form.querySelector(".editor textarea[hidden]")) setMode(form.querySelector(".editor"), "write");
  if (!text.trim()) return; // A second Ctrl+Enter may come after the first has emptied the box.
  [field.value, form.elements.once.value] = ["", newOnce()];
  announce(field);

  const [noun, answered] = [form.matches(".new-comment") ? "comment" : "sub-item", new AbortController()];
  addEventListener("pagehide", () => giveBack(form, text, once), { signal: answered.signal });
  save(async () => {
    const reply = await post(form.action, [[field.name, text]], { once, failure: `The ${noun} was not added to ${item}, and is back in its box.` });
    answered.abort();
    noteChange(reply?.responseText ?? `${item} was not changed.`);
    if (!reply) giveBack(form, text, once);
    else if (!form.isConnected) toast(reply.responseText);
  });
});

document.addEventListener("click", (event) => {
  const adder = event.target.closest(".new-sub-item > summary")?.parentElement;
  if (!adder) return;
  event.preventDefault();
  adder.open = !adder.open;
  adder.querySelector("[name=title]").focus();
});
