// Next and previous follow the results as they stood when the walk began. Triage closes and
// reorders the very items being walked, so the live order would skip some and repeat others.

import { inTurn } from "./send.js";

const nav = document.querySelector("[data-walk]");

function currentWalk(key) {
  const live = JSON.parse(nav.dataset.walk);
  const begun = JSON.parse(sessionStorage.getItem("walk"));
  const resumed = history.state?.walking || sessionStorage.getItem("stepped-to") === key;
  sessionStorage.removeItem("stepped-to");
  if (!resumed || begun?.query !== live.query || !begun.keys.includes(key)) return live;
  // Only a stretch of the results is remembered, so the live ones extend it at either end.
  const at = live.keys.indexOf(key);
  const unseen = (keys) => keys.filter((each) => !begun.keys.includes(each));
  if (at >= 0 && key === begun.keys.at(-1)) {
    const room = begun.total - begun.first - begun.keys.length;
    begun.keys.push(...unseen(live.keys.slice(at)).slice(0, room));
  }
  if (at >= 0 && key === begun.keys[0] && begun.first > 0) {
    const earlier = unseen(live.keys.slice(0, at)).slice(-begun.first);
    begun.keys.unshift(...earlier);
    begun.first -= earlier.length;
  }
  return begun;
}

function start() {
  const walk = currentWalk(nav.dataset.item);
  const index = walk.keys.indexOf(nav.dataset.item);
  if (index < 0) return;
  sessionStorage.setItem("walk", JSON.stringify(walk));
  history.replaceState({ walking: true }, "");
  const [position, total] = [walk.first + index + 1, walk.total].map((n) => n.toLocaleString("en"));
  nav.querySelector(".walk-position").textContent = `${position} of ${total}`;
  for (const link of nav.querySelectorAll("[data-step]")) {
    const key = walk.keys[index + Number(link.dataset.step)];
    link.ariaDisabled = key ? null : "true";
    link.dataset.to = key ?? "";
    if (key) link.href = `${key}?${new URLSearchParams({ q: walk.query })}`;
    else link.removeAttribute("href");
  }
}

if (nav) {
  start();
  nav.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // An edit that is still on its way finishes first, and one that fails stays in sight.
    const errors = () => [...document.querySelectorAll(".toast.error")];
    const known = errors();
    inTurn(() => {
      if (errors().some((error) => !known.includes(error))) return;
      sessionStorage.setItem("stepped-to", link.dataset.to ?? "");
      location.assign(link.href);
    });
  });
}
