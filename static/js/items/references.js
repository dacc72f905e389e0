// In an editor, @ offers people and # offers items: those that the pickers would.

import { get } from "../requests.js";

const TYPED = /(?<=^|[\s(])(?:@[\p{L}\p{N}_.@+-]{0,60}|#[^\s#]{0,60})$/u;
const FIELDS = { "@": "owner", "#": "related" };
const SHOWN = 7;

let lookup = new AbortController();

const listOf = (textarea) => textarea.closest(".editor").querySelector(".references");

function typedIn({ value, selectionStart, selectionEnd }) {
  const before = value.slice(0, selectionEnd);
  const [typed] = (selectionStart === selectionEnd && before.slice(-100).match(TYPED)) || [];
  const isHeading = typed === "#" && /(^|\n)#$/.test(before);
  const isCode = before.split("`").length % 2 === 0;
  return isHeading || isCode ? undefined : typed;
}

function close(textarea) {
  lookup.abort();
  listOf(textarea).hidden = true;
  textarea.removeAttribute("aria-activedescendant");
}

function activate(textarea, option) {
  for (const each of listOf(textarea).children) each.ariaSelected = String(each === option);
  textarea.setAttribute("aria-activedescendant", option.id);
}

// A textarea does not say where its caret is, so a hidden copy is laid out to find that.
function placeUnderCaret(list, textarea, typed) {
  const [copy, mark] = [document.createElement("div"), document.createElement("span")];
  const { font, padding, lineHeight } = getComputedStyle(textarea);
  const width = `${textarea.clientWidth}px`;
  Object.assign(copy.style, { font, padding, width, position: "absolute", visibility: "hidden", whiteSpace: "pre-wrap", overflowWrap: "break-word" });
  mark.append(typed);
  copy.append(textarea.value.slice(0, textarea.selectionEnd - typed.length), mark);
  textarea.after(copy);
  list.style.top = `${textarea.offsetTop + mark.offsetTop - textarea.scrollTop + parseFloat(lineHeight)}px`;
  list.style.left = `${Math.max(Math.min(mark.offsetLeft, textarea.clientWidth - list.offsetWidth), 0)}px`;
  copy.remove();
}

async function offer(textarea) {
  const [typed, list, { dataset }] = [typedIn(textarea), listOf(textarea), textarea.closest(".editor")];
  if (!typed) return close(textarea);
  lookup.abort();
  const { signal } = (lookup = new AbortController());
  const project = dataset.project || textarea.form.elements.project.value;
  const asked = [["field", FIELDS[typed[0]]], ["find", typed.slice(1)], ["project", project]];
  const reply = await get(dataset.optionsUrl, asked, { signal, quiet: true });
  if (signal.aborted) return;
  list.innerHTML = reply?.responseText ?? "";
  list.replaceChildren(...[...list.children].filter((option) => option.dataset.value).slice(0, SHOWN));
  if (!list.children.length) return close(textarea);
  for (const option of list.children) option.id = `${list.id}-${option.id}`;
  Object.assign(list, { hidden: false }).dataset.typed = typed;
  placeUnderCaret(list, textarea, typed);
  activate(textarea, list.firstElementChild);
  list.scrollIntoView({ block: "nearest" });
}

function accept(textarea, option) {
  const [typed, end] = [typedIn(textarea), textarea.selectionEnd];
  close(textarea);
  if (!typed) return;
  textarea.setSelectionRange(end - typed.length, end);
  // Unlike setting the value, this can be undone with Ctrl+Z.
  document.execCommand("insertText", false, `${typed[0] === "@" ? "@" : ""}${option.dataset.value} `);
}

const isEditor = (target) => target.matches?.(".editor textarea");

document.addEventListener("input", ({ target }) => isEditor(target) && target === document.activeElement && offer(target));
document.addEventListener("focusout", ({ target }) => isEditor(target) && close(target));

document.addEventListener("keydown", (event) => {
  const { target: textarea, key } = event;
  const list = isEditor(textarea) && !event.isComposing && !event.ctrlKey && !event.metaKey && listOf(textarea);
  if (!list || list.hidden) return;
  const active = list.querySelector("[aria-selected=true]");
  // Options for an earlier text must not take a key that was meant for this one.
  if (["Enter", "Tab"].includes(key) && list.dataset.typed === typedIn(textarea)) accept(textarea, active);
  else if (key === "ArrowDown") activate(textarea, active.nextElementSibling ?? list.firstElementChild);
  else if (key === "ArrowUp") activate(textarea, active.previousElementSibling ?? list.lastElementChild);
  else if (key === "Escape") close(textarea);
  else return;
  event.preventDefault();
}, true);

// On mousedown, and cancelled, so that the text keeps the focus.
document.addEventListener("mousedown", (event) => {
  const option = event.target.closest(".references > *");
  if (!option) return;
  event.preventDefault();
  accept(option.closest(".editor").querySelector("textarea"), option);
});
