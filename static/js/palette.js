// Ctrl+K finds any action, page, project or item. `f` finds among the fields alone.

import { actions, activate, nameOf } from "./keys.js";
import { visit } from "./navigation.js";
import { fetchOptions, pick, placesUrl } from "./picker.js";
import { inTurn } from "./queue.js";

const FIELDS = ":is(#item-keys, #custom-keys) > [data-quick-edit]:not([data-value])";
const EVERYTHING = `[data-key]:not([data-palette=""]), :is(#item-keys, #custom-keys) > *, .topbar nav a, .topbar .menu-list a,
  .toolbar .tabs a, .toolbar .menu-list a:not(.narrow-only), .toolbar > a, #saved a:not(.button), #item-fields .item-actions a`;

const simplified = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function optionFor(element, place) {
  const [option, name, key] = ["div", "span", "kbd"].map((tag) => document.createElement(tag));
  Object.assign(name, { className: "truncate", textContent: nameOf(element) });
  Object.assign(key, { className: "push", textContent: element.dataset.key });
  option.append(name, ...(element.dataset.key ? [key] : []));
  option.dataset.action = place;
  option.role = "option";
  return option;
}

// Those with a word that starts with each word typed. A whole name comes first, then the starts of short ones.
function matching(elements, text) {
  const [typed, words] = [simplified(text).trim(), simplified(text).split(/\s+/)];
  const namesOf = (element) => [nameOf(element), element.dataset.quickEdit ?? ""].map(simplified);
  const distance = (element) => Math.min(...namesOf(element).map((name) => (name === typed ? 0 : name.startsWith(typed) ? 1 : 2)));
  const has = (element, word) => namesOf(element).some((name) => ` ${name}`.includes(` ${word}`));
  const found = elements.filter((element) => words.every((word) => has(element, word)));
  const options = (typed ? found.sort((a, b) => distance(a) - distance(b) || nameOf(a).length - nameOf(b).length) : found).map((element) => optionFor(element, elements.indexOf(element)));
  options[0]?.classList.add("active");
  return options;
}

async function places(text, signal) {
  const options = await fetchOptions(placesUrl, [["find", text]], signal);
  options?.[0]?.classList.add("active");
  return options;
}

function open(fieldsOnly) {
  const named = (fieldsOnly ? [...document.querySelectorAll(FIELDS)] : actions(EVERYTHING)).map((element) => [nameOf(element), element]);
  const elements = named.filter(([name], place) => named.findIndex(([other]) => other === name) === place).map(([, element]) => element);
  const act = ({ dataset }) => activate(elements[dataset.action]);
  pick({
    prompt: fieldsOnly ? "Change a field" : "Go to, or do",
    hint: fieldsOnly ? "Find a field" : "Find an action, a page, a project or an item",
    known: (text) => matching(elements, text),
    load: fieldsOnly ? undefined : places,
    choose({ option, find }) {
      if (option?.dataset.action) return act(option);
      inTurn(async () => {
        const found = await find();
        return found?.dataset.href ? visit(found.dataset.href) : Boolean(found) && act(found);
      });
    },
  });
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-palette]");
  opener?.closest("details.menu")?.removeAttribute("open");
  if (opener) open(opener.dataset.palette === "fields");
});
