// In an editor, @ offers people and # offers items: those that the pickers would. None is
// chosen at first, so Enter and Tab keep their meaning after a text such as "attempt #2".

import { get } from "../requests.js";

const TYPED = /(?<=^|[\s(，。、：（\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])(?:@[\p{L}\p{N}_.@+-]{0,60}|#[^\s#]{0,60})$/u;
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

function choose(textarea, option) {
  lookup.abort(); // Its reply would replace the options that are being chosen from.
  for (const each of listOf(textarea).children) each.ariaSelected = String(each === option);
  if (option) textarea.setAttribute("aria-activedescendant", option.id);
  else textarea.removeAttribute("aria-activedescendant");
}

function close(textarea) {
  choose(textarea, null);
  listOf(textarea).hidden = true;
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
  choose(textarea, null);
  list.dataset.caret = textarea.selectionEnd;
  const { signal } = (lookup = new AbortController());
  const project = dataset.project || textarea.form.elements.project.value;
  const asked = [["field", FIELDS[typed[0]]], ["find", typed.slice(1)], ["project", project]];
  const reply = await get(dataset.optionsUrl, asked, { signal, quiet: true });
  if (signal.aborted) return;
  list.innerHTML = reply?.responseText ?? "";
  list.replaceChildren(...[...list.children].filter((option) => option.dataset.value).slice(0, SHOWN));
  if (!list.children.length) return close(textarea);
  for (const option of list.children) option.id = `${list.id}-${option.id}`;
  list.hidden = false;
  placeUnderCaret(list, textarea, typed);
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
  const list = isEditor(textarea) && !event.ctrlKey && !event.metaKey && listOf(textarea);
  if (!list || list.hidden) return;
  if (Number(list.dataset.caret) !== textarea.selectionEnd) return close(textarea);
  const chosen = list.querySelector("[aria-selected=true]");
  if (chosen && ["Enter", "Tab"].includes(key)) accept(textarea, chosen);
  else if (key === "ArrowDown") choose(textarea, chosen?.nextElementSibling ?? list.firstElementChild);
  else if (chosen && key === "ArrowUp") choose(textarea, chosen.previousElementSibling);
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
