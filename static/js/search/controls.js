// Turns what people do with the box, the sidebar, the menus and links into changes of a Search.

import { isPlainClick } from "../navigation.js";
import { inTurn, waitFor } from "../queue.js";

const LEADING_FILTERS = /^(?:-?[\w-]+:(?:"[^"]*"|[^\s"])+\s+)+(?=\S)/;

// Ticks are written before the words, and in a narrow box they would push those out of sight.
function showWords(box) {
  if (document.activeElement === box) return;
  const { fontSize, fontFamily } = getComputedStyle(box);
  const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font: `${fontSize} ${fontFamily}` });
  box.scrollLeft = pen.measureText(box.value.match(LEADING_FILTERS)?.[0] ?? "").width;
}

export function connectControls(search, refine) {
  const { root, box, signal } = search;

  root.addEventListener("input", ({ target }) => {
    if (target === box) search.type();
    else if (target.matches(".choices input")) search.edit("tick", `${target.checked ? "+" : "-"}${target.name}:${target.value}`);
    else if (target.name === "by" && root.querySelector("[data-grouped]")) search.edit("group", target.value);
    else if (target.matches("select[data-state]")) search.change();
    else if (target.matches("[data-state]")) search.refresh();
  });

  box.addEventListener("blur", () => search.rest());
  box.addEventListener("blur", () => requestAnimationFrame(() => showWords(box)));
  showWords(box);

  search.on("view-shown", () => {
    const { grouped } = root.querySelector("[data-grouped]")?.dataset ?? {};
    if (grouped) root.querySelector("#chart-by").value = grouped;
    showWords(box);
  });

  async function enter() {
    const [text, refining] = [box.value, refine()];
    if (refining) {
      box.blur(); // The next keys are meant for the rows, and wait for them.
      await refining;
    }
    if (box.value !== text) return;
    search.rest();
    document.dispatchEvent(new Event("query-entered"));
  }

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
    } else if (search.isCurrent || (await search.refresh())) {
      waitFor(enter());
    }
  });

  root.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || !isPlainClick(event)) return;
    if (link.matches("[data-go]") && link.pathname === search.path) {
      event.preventDefault();
      search.open(new URL(link.href).searchParams, { rel: link.rel, byKey: !event.detail, ...("stay" in link.dataset && { history: "replace" }) });
      link.closest(":popover-open")?.hidePopover();
    } else if (link.matches("[data-with-query]") && search.hasEdits) {
      event.preventDefault();
      inTurn(async () => (await search.refresh()) && link.click());
    }
  });

  search.on("history-moved", (event) => {
    if (location.pathname !== search.path) return;
    event.preventDefault();
    search.restore();
  });

  // A page that Back takes from the browser's memory may have missed edits.
  addEventListener("pageshow", ({ persisted }) => persisted && search.refresh(), { signal });

  if (!box.value && !location.hash && !history.state?.row && matchMedia("(hover)").matches) box.focus();
}
