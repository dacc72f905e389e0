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
  // The next sub-item's title may be typed while the last is on its way.
  const adder = page.querySelector(".new-sub-item");
  adder?.addEventListener("click", (event) => {
    if (!event.target.closest("summary")) return;
    event.preventDefault();
    adder.open = !adder.open || !event.detail;
    adder.querySelector("[name=title]").focus();
  });
  document.addEventListener("form-saved", ({ detail: { form, values } }) => {
    const { title } = form.elements;
    if (adder?.contains(form) && title.value.startsWith(values.get("title"))) title.value = title.value.slice(values.get("title").length);
  }, { signal });

  if (page.dataset.zone !== timeZone) refresh(); // A browser's first request has no cookie.
});
