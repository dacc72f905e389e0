// Keeps the saved searches' counts fresh, and marks the search that is in the box.

import { quietly, view } from "./search.js";

const saved = document.getElementById("saved");

const RECOUNT_MILLISECONDS = 30_000;

function markCurrent() {
  const query = view().dataset.query.trim();
  for (const link of saved.querySelectorAll("[data-go]")) {
    const text = new URL(link.href).searchParams.get("q") ?? "";
    link.ariaCurrent = text.trim() === query ? "true" : null;
  }
}

async function recount() {
  if (document.hidden) return;
  const html = await quietly(saved.dataset.url);
  if (!html) return;
  const { href } = document.activeElement;
  const hadFocus = saved.contains(document.activeElement);
  saved.innerHTML = html;
  if (hadFocus) [...saved.querySelectorAll("a")].find((link) => link.href === href)?.focus();
  markCurrent();
}

document.addEventListener("view-shown", markCurrent);
document.addEventListener("items-changed", recount);
document.addEventListener("visibilitychange", recount);
addEventListener("pageshow", ({ persisted }) => persisted && recount());
setInterval(recount, RECOUNT_MILLISECONDS);

markCurrent();
