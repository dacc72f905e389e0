// Next and previous follow the results as they stood when the walk began. Triage closes and
// reorders the very items being walked, so the live order would skip some and repeat others.
// Each step hands the walk on in the history's state, where Back and reload find it too.

import { isPlainClick, onEachPage, remember, visit } from "../navigation.js";
import { discardKeys, inTurn } from "../queue.js";
import { toast } from "../toasts.js";

const addressOf = ({ query, rank }, key) => `/items/${key}?${new URLSearchParams({ q: query, ...(rank && { rank }) })}`;

// Only a stretch of the results is remembered, so the live ones extend it at either end.
function extended(begun, live, key) {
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

function show(nav) {
  const { item } = nav.dataset;
  const [live, begun] = [JSON.parse(nav.dataset.walk), history.state?.walk];
  const walk = begun ? extended(begun, live, item) : live;
  const index = walk.keys.indexOf(item);
  if (index < 0) return;
  remember({ walk });
  nav.dataset.walk = JSON.stringify(walk);
  const [position, total] = [walk.first + index + 1, walk.total].map((n) => n.toLocaleString("en"));
  nav.querySelector(".walk-position").textContent = `${position} of ${total}`;
  for (const link of nav.querySelectorAll("[data-step]")) {
    const key = walk.keys[index + Number(link.dataset.step)];
    link.ariaDisabled = key ? null : "true";
    if (key) link.href = addressOf(walk, key);
    else link.removeAttribute("href");
  }
}

async function step(by) {
  const nav = document.querySelector("[data-walk]");
  if (!nav) return false;
  const walk = JSON.parse(nav.dataset.walk);
  const key = walk.keys.includes(nav.dataset.item) && walk.keys[walk.keys.indexOf(nav.dataset.item) + by];
  if (!key) return discardKeys();

  function skip() {
    toast(`Skipped ${key}, which was deleted or is now hidden.`, { level: "info" });
    remember({ walk: { ...walk, keys: walk.keys.filter((each) => each !== key), total: walk.total - 1 } });
    nav.dataset.walk = JSON.stringify({ ...walk, keys: [] });
    show(nav);
    return step(by);
  }

  return visit(addressOf(walk, key), { state: { walk }, ifMissing: skip });
}

onEachPage("[data-walk]", show);

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-step]");
  if (!link || !isPlainClick(event)) return;
  event.preventDefault();
  inTurn(() => step(Number(link.dataset.step)));
});
