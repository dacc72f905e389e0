// Keeps the item page up to date with the edits that are made on it.

import { onEachPage } from "../navigation.js";
import { timeZone } from "../page.js";
import { inTurn } from "../queue.js";
import { get } from "../requests.js";

onEachPage(".item-page", (page, signal) => {
  const refresh = () => inTurn(async () => {
    const reply = await get(location.pathname, [], { signal });
    if (reply) htmx.swap(page, reply.responseText, { swapStyle: "none" });
    return Boolean(reply) || signal.aborted;
  });

  document.addEventListener("items-changed", refresh, { signal });
  if (page.dataset.zone !== timeZone) refresh(); // A browser's first request has no cookie.
});
