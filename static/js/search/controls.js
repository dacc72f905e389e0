// Turns what people do with the box, the sidebar, the menus and links into changes of a Search.

import { isPlainClick } from "../navigation.js";
import { dropSteps, inTurn, step } from "../queue.js";
import { get } from "../requests.js";
import { toast } from "../toasts.js";

const LEADING_FILTERS = /^(?:-?[\w-]+:(?:"[^"]*"|[^\s"])+\s+)+(?=\S)/;

// Ticks are written before the words, and in a narrow box they would push those out of sight.
function showWords(box) {
  if (document.activeElement === box) return;
  const { fontSize, fontFamily } = getComputedStyle(box);
  const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font: `${fontSize} ${fontFamily}` });
  box.scrollLeft = pen.measureText(box.value.match(LEADING_FILTERS)?.[0] ?? "").width;
}

// Browsers offer the clipboard on HTTPS and localhost only, and may refuse it after a slow reply.
async function copy(href) {
  const reply = await get(href);
  if (!reply) return;
  try {
    await navigator.clipboard.writeText(reply.responseText);
    toast("Copied as Markdown.");
  } catch {
    toast("This browser does not let the page copy.", { level: "info", link: { href, target: "_blank", textContent: "Open the Markdown" } });
  }
}

// An input method spells out a sound before it offers the word. A Korean syllable is itself, and a
// phone's keyboard composes every word, in any language.
const isSpeltOut = ({ isComposing, data }) => isComposing && !/^[가-힣]+$/.test(data) && !matchMedia("(pointer: coarse)").matches;

export function connectControls(search, refine) {
  const { root, box, signal } = search;

  root.addEventListener("input", (event) => {
    const { target } = event;
    if (isSpeltOut(event)) return;
    if (target === box) search.type();
    else if (target.matches(".choices input")) search.edit("tick", `${target.checked ? "+" : "-"}${target.name}:${target.value}`);
    else if (target.name === "by" && root.querySelector("[data-grouped]")) search.edit("group", target.value);
    else if (target.matches("select[data-state]")) search.change();
    else if (target.matches("[data-state]")) search.refresh();
  });

  root.addEventListener("compositionend", ({ target }) => target.dispatchEvent(new Event("input", { bubbles: true })));

  box.addEventListener("blur", () => search.rest());
  box.addEventListener("blur", () => requestAnimationFrame(() => showWords(box)));
  showWords(box);

  search.on("view-shown", () => {
    const { grouped } = root.querySelector("[data-grouped]")?.dataset ?? {};
    if (grouped) root.querySelector("#chart-by").value = grouped;
    showWords(box);
  });

  // The next keys are meant for the rows, so the box gives up the focus at once.
  function enter() {
    box.blur();
    step(async () => {
      if (!(await search.loaded())) return false;
      await refine();
      search.rest();
      document.dispatchEvent(new Event("query-entered"));
    });
  }

  // A click may change the list that the waiting steps were meant for.
  root.addEventListener("pointerdown", ({ target }) => target.closest("#pane") || dropSteps());

  root.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (form !== box.form && !form.matches(".facet")) return;
    event.preventDefault();
    if (submitter?.name === "sort") {
      search.edit("sort", submitter.value);
    } else if (submitter?.name === "group") {
      submitter.closest("details").open = false;
      search.edit("group", submitter.value);
    } else if (form !== box.form) {
      if (await search.refresh()) form.querySelector("[type=checkbox]:not(:checked)")?.focus();
    } else {
      enter();
    }
  });

  root.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || !isPlainClick(event)) return;
    if (link.matches("[data-go]") && link.pathname === search.path) {
      event.preventDefault();
      search.open(new URL(link.href).searchParams, "stay" in link.dataset ? { history: "replace" } : {});
      link.closest(":popover-open")?.hidePopover();
      if (link.matches("[data-pane]")) step(() => void document.dispatchEvent(new CustomEvent("query-entered", { detail: { withPane: true } })));
    } else if (link.matches("[data-copy]")) {
      event.preventDefault();
      link.closest("details").open = false;
      inTurn(() => copy(link.href));
    } else if (link.matches("[data-with-query]") && search.hasEdits) {
      event.preventDefault();
      inTurn(async () => (await search.refresh()) && link.click());
    }
  });

  search.on("history-moved", (event) => {
    if (location.pathname !== search.path || event.defaultPrevented) return;
    event.preventDefault();
    search.restore();
  });

  // A page that Back takes from the browser's memory may have missed edits.
  addEventListener("pageshow", ({ persisted }) => persisted && search.refresh(), { signal });

  if (!box.value && !location.hash && !history.state?.row && !search.isCovered && matchMedia("(hover)").matches) box.focus();
}
