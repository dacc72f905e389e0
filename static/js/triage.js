// The current row and the selected ones. keys.js presses the buttons that this script serves.

import { box, refresh, settled, view } from "./search.js";

const bar = document.getElementById("selection"); // Absent for those who are signed out.
const selected = new Set(); // It outlasts a change of page, but not of query.
let query = view().dataset.query;
let current = null;
let currentKey; // A reply may give the element to another item.
let anchor = null; // Where a shift-click's range starts.

const rows = () => [...view().querySelectorAll(".row")];
const rowOf = (key) => rows().find((row) => row.id === key);

function moveTo(row, { focus = true } = {}) {
  current?.classList.remove("current");
  current = row ?? null;
  currentKey = row?.id;
  current?.classList.add("current");
  if (current && focus) {
    current.querySelector(".title").focus({ preventScroll: true });
    current.scrollIntoView({ block: "nearest" });
  }
  showSelection();
}

function move(step) {
  const all = rows();
  const next = all[current ? all.indexOf(current) + step : 0];
  if (next) moveTo(next);
  else view().querySelector(`[rel=${step > 0 ? "next" : "prev"}]`)?.click();
}

function select(row, chosen) {
  if (chosen) selected.add(row.id);
  else selected.delete(row.id);
  anchor = row.id;
}

function showSelection() {
  if (!bar) return;
  for (const input of view().querySelectorAll(".row input")) {
    input.checked = input.closest(".row").classList.toggle("selected", selected.has(input.value));
  }
  bar.classList.toggle("in-use", selected.size > 0);
  document.getElementById("selected").textContent = `${selected.size} selected`;
  const keys = selected.size ? [...selected].join(" ") : current?.id ?? "";
  for (const button of bar.querySelectorAll("[data-quick-edit]")) button.dataset.items = keys;
}

function onClick(selector, action) {
  document.addEventListener("click", (event) => {
    const element = event.target.closest(selector);
    if (element) action(element, event);
  });
}

onClick("[data-move]", (button) => move(Number(button.dataset.move)));
onClick("#open-row", () => current?.querySelector(".title").click());

onClick("#select-row", () => {
  const row = current ?? rows()[0];
  if (row) select(row, !selected.has(row.id));
  moveTo(row);
});

onClick("#clear-selection", () => {
  selected.clear();
  showSelection();
});

onClick(".row input", (input, { shiftKey }) => {
  const [all, row] = [rows(), input.closest(".row")];
  const ends = [row, (shiftKey && rowOf(anchor)) || row].map((end) => all.indexOf(end));
  for (const each of all.slice(Math.min(...ends), Math.max(...ends) + 1)) select(each, input.checked);
  anchor = row.id;
  moveTo(row);
});

// Back returns to the row that was opened.
onClick(".row .title", (link) => history.replaceState({ row: link.closest(".row").id }, ""));

bar?.addEventListener("formdata", ({ formData }) => {
  formData.set("q", query);
  formData.delete("item");
  for (const key of selected) formData.append("item", key);
});

view().parentElement.addEventListener("focusin", ({ target }) => {
  const row = target.closest(".row");
  if (row !== current && (row || target === box)) moveTo(row, { focus: false });
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !event.target.closest(".row")) return;
  event.preventDefault();
  move(step);
});

document.addEventListener("query-entered", async () => {
  await settled();
  if (rows().length) moveTo(rows()[0]);
  else view().querySelector("a")?.focus();
});

document.addEventListener("items-changed", () => {
  refresh(rows().map((row) => ["keep", row.dataset.pk]));
});

// A dialog gives the focus back to a row that an edit may have swapped out meanwhile.
document.addEventListener("close", () => setTimeout(refocus), true);

function refocus() {
  const { activeElement: focused, body } = document;
  if (current && (focused === body || focused.closest("dialog:not([open])"))) {
    current.querySelector(".title").focus({ preventScroll: true });
  }
}

document.addEventListener("view-shown", ({ detail: { rel, byKey, history: step } }) => {
  const sameQuery = query === view().dataset.query;
  query = view().dataset.query;
  if (!sameQuery) selected.clear();
  const all = rows();
  if (rel && byKey) {
    // The page may be the same one, topped up: carry on after the rows already seen.
    const next = all.find((row) => !seen.has(row.id)) ?? all[0];
    moveTo(rel === "next" ? next : all.at(-1));
  } else {
    const key = step === "none" ? history.state?.row : sameQuery && currentKey;
    moveTo(rowOf(key), { focus: false });
    refocus();
  }
  seen = new Set(all.map((row) => row.id));
});

let seen = new Set(rows().map((row) => row.id));
moveTo(rowOf(history.state?.row ?? location.hash.slice(1)));
