// The keys that lead into a text field, and those that take an offer or watch the current item.

import { isPlainClick, visit } from "../navigation.js";
import { allSaved, isSettled, save, step } from "../queue.js";
import { get, post } from "../requests.js";
import { focusAtEnd, standIn } from "../stand-in.js";
import { toast } from "../toasts.js";
import { current, sayNoneIsCurrent } from "./current.js";
import { noteChange, refuse, setField } from "./quick-edit.js";

const find = (selector) => document.querySelector(selector);
const textsIn = (form) => form && [form.elements.title, form.elements.description];

function searchBox() {
  find(".opened [data-back]")?.click();
  return find(".finder:not(.opened) #q");
}

function adder(selector) {
  const field = find(`#frame:not([inert]) ${selector}`);
  field?.closest("details")?.setAttribute("open", "");
  return field?.checkVisibility() ? field : null;
}

// `shown` gives the field if it needs no request, and `load` makes that request.
const INPUTS = {
  search: {
    label: "Search",
    completes: true,
    shown: searchBox,
    load: () => allSaved().then(() => visit(find(".brand").href)),
  },
  comment: { label: "Comment", note: "Whoever reported the item will read it.", tags: ["textarea"], repeats: true, shown: () => adder(".new-comment textarea"), load: () => current.showFrame() },
  "sub-item": { label: "Add a sub-item", repeats: true, shown: () => adder(".new-sub-item [name=title]"), load: () => current.showFrame() },
};

function open({ shown, load, ...options }) {
  const field = isSettled() && shown();
  if (field) focusAtEnd(field);
  else standIn({ ...options, open: async () => [shown() || ((await load()) && shown())] });
}

function newItem(link) {
  standIn({
    label: "New item",
    tags: ["input", "textarea"],
    async open() {
      await allSaved();
      return (await visit((find(".new-item") ?? link).href)) && textsIn(find("#item-form"));
    },
  });
}

function editTitle() {
  const form = isSettled() && find("#frame:not([inert]) #item-editor form");
  if (form && form.checkVisibility()) return form.elements.title.focus();
  standIn({
    label: "Edit the title",
    tags: ["input", "textarea"],
    atStart: true,
    seed: isSettled() ? current.title : undefined,
    open: async () => textsIn(await (await current.showFrame())?.openEditor()),
  });
}

// What is on offer now, or else what is about to be. With no place for offers, it only makes one.
function accept(offer, key) {
  if (!current.isShown) return void current.showFrame();
  const selector = `[data-offer="${offer}"]`;
  const shown = find(`#frame:not([inert]) #similar[data-loaded]`)?.cloneNode(true);
  save(async () => {
    const reply = !shown && (await get(`/items/${key}/similar`));
    const offers = shown ?? new DOMParser().parseFromString(reply?.responseText ?? "", "text/html");
    const { quickEdit: field, value } = offers.querySelector(selector)?.dataset ?? {};
    if (field) await setField(field, [key], { value });
    else refuse(`${key} was not changed: it has no ${offer === "labels" ? "suggested label" : "such similar item"}.`);
  });
}

function toggleWatching(key) {
  save(async () => {
    const reply = await post(`/items/${key}/watch`, [["watching", "toggle"]], { failure: `${key} was not changed.` });
    noteChange(reply?.responseText ?? `${key} was not changed.`);
    if (reply) toast(reply.responseText);
  });
}

const withCurrent = (task) => step(() => (current.key ? task(current.key) : sayNoneIsCurrent()));

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-opens], [data-accept], [data-watch]");
  if (!button || !isPlainClick(event)) return;
  event.preventDefault();
  const { opens, accept: offer } = button.dataset;
  if (button.closest("#item-keys") && isSettled() && !find("#frame")) return;
  if (opens === "new-item") newItem(button);
  else if (opens === "title") editTitle();
  else if (opens) open(INPUTS[opens]);
  else withCurrent((key) => (offer ? accept(offer, key) : toggleWatching(key)));
});
