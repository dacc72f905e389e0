// A find-as-you-type list in a dialog. Enter never waits for the options: it hands on what was
// typed, with a way to learn later which option the arrows would have reached.

import { allSaved, step } from "./queue.js";
import { get } from "./requests.js";

const dialog = document.getElementById("picker");
const [input, list, notice] = ["input", "[role=listbox]", "[role=status]"].map((part) => dialog.querySelector(part));

let opened = new AbortController(); // Ends the listeners of the last opening.

export const { url: quickEditUrl, places: placesUrl } = dialog.dataset;

// Resolves to the options that the server has for these parameters, or to null.
export async function fetchOptions(url, parameters, signal) {
  const reply = await get(url, parameters, { signal });
  return reply && [...Object.assign(document.createElement("template"), { innerHTML: reply.responseText }).content.children];
}

// From the option that the text stands for, which comes marked as active, or else from the top.
function reached(options, moves) {
  let place = options.findIndex((option) => option.matches(".active"));
  for (const move of moves) place = place < 0 && move < 0 ? options.length - 1 : (place + move + options.length) % options.length;
  return options[place];
}

// `load(text, signal)` resolves to the options. `known(text)` gives those that need no request.
// `choose` gets the `text`, whether the arrows or a click were used (`isPointed`), the `option` if
// it was shown, and otherwise `find`, which resolves to it.
export function pick({ prompt, hint, several = false, subject = () => "", known = () => [], load, choose }) {
  const { signal } = (opened.abort(), opened = new AbortController());
  let lookup = new AbortController();
  let options, isComplete, moves;

  function show() {
    const active = reached(options, moves);
    list.replaceChildren(...options.map((option, place) => {
      const copy = Object.assign(option.cloneNode(true), { id: `option-${place + 1}` });
      copy.classList.toggle("active", option === active);
      return copy;
    }));
    input.removeAttribute("aria-activedescendant");
    if (!active) return;
    input.setAttribute("aria-activedescendant", list.querySelector(".active").id);
    list.querySelector(".active").scrollIntoView({ block: "nearest" });
  }

  function lookUp() {
    lookup.abort();
    const [text, own] = [input.value, (lookup = new AbortController()).signal];
    [options, isComplete, moves] = [known(text), !load, []];
    list.ariaBusy = String(!isComplete);
    if (options.length || isComplete) show();
    if (isComplete) return void (notice.textContent = options.length ? "" : "Nothing matches.");
    step(() => void fill(text, own));
  }

  async function fill(text, own) {
    if (own.aborted) return;
    dialog.querySelector("h2").textContent = [prompt, subject()].filter(Boolean).join(" · ");
    await allSaved(); // The ticks must show every choice made so far.
    const loaded = await load(text, own);
    if (own.aborted) return;
    [options, isComplete, list.ariaBusy] = [[...options, ...loaded ?? []], Boolean(loaded), "false"];
    notice.textContent = options.length ? "" : loaded ? "Nothing matches." : "Could not load the options.";
    show();
  }

  function accept(clicked, stayOpen) {
    const [text, made] = [input.value, moves];
    const option = clicked ?? (isComplete || !made.length ? reached(options, made) : undefined);
    const find = async () => option ?? reached([...known(text), ...(await load?.(text)) ?? []], made);
    if (!stayOpen) close(); // First, since the choice may open it again.
    choose({ text, isPointed: Boolean(clicked || made.length), option, find });
    if (!stayOpen) return;
    input.value = "";
    input.focus();
    lookUp();
  }

  function close() {
    lookup.abort();
    dialog.close();
  }

  input.addEventListener("input", lookUp, { signal });
  input.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!dialog.open || !(move || event.key === "Enter")) return;
    event.preventDefault();
    if (!move) return accept(undefined, event.shiftKey && several);
    moves.push(move);
    if (options.length) show();
  }, { signal });
  dialog.addEventListener("click", ({ target }) => {
    const clicked = target.closest("[role=option]");
    if (clicked) accept(clicked, several);
    else if (target === dialog) close(); // The backdrop.
  }, { signal });
  dialog.addEventListener("close", () => dialog.open || lookup.abort(), { signal });
  signal.addEventListener("abort", () => lookup.abort());

  dialog.querySelector("h2").textContent = prompt;
  dialog.querySelector("[data-several]").hidden = !several;
  Object.assign(input, { value: "", placeholder: hint });
  list.replaceChildren();
  notice.textContent = "Loading…";
  // Closing gives the focus back, and by then another row may be the current one.
  if (document.activeElement.closest(".row")) document.activeElement.blur();
  dialog.showModal();
  lookUp();
}
