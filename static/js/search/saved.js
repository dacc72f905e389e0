// Keeps the saved searches' counts fresh, and marks the search that is in the box.

import { get } from "../requests.js";
import { morph } from "./morph.js";

const RECOUNT_MILLISECONDS = 30_000;

export function countSavedSearches(search) {
  const { signal } = search;
  const saved = document.getElementById("saved");
  let request = new AbortController();

  function markCurrent() {
    const query = search.view.dataset.query.trim();
    for (const link of saved.querySelectorAll("[data-go], [data-visit]")) {
      const text = new URL(link.href).searchParams.get("q") ?? "";
      link.ariaCurrent = text.trim() === query && (link.matches("[data-go]") || link.pathname === search.path) ? "true" : null;
    }
  }

  async function recount() {
    if (document.hidden) return;
    request.abort();
    request = new AbortController();
    const reply = await get(saved.dataset.url, [], { quiet: true, signal: request.signal });
    if (!reply) return;
    morph(`<nav id="saved" data-content-only>${reply.responseText}</nav>`);
    markCurrent();
  }

  search.on("view-shown", markCurrent);
  search.on("items-changed", recount);
  search.on("visibilitychange", recount);
  addEventListener("pageshow", ({ persisted }) => persisted && recount(), { signal });
  const timer = setInterval(recount, RECOUNT_MILLISECONDS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    request.abort();
  });
  markCurrent();
}
