// The item that keys act on. A list or an item's page says which that is, and only steps may ask.

import { toast } from "../toasts.js";

const NOTHING = { key: undefined, chosen: [], release() {}, showFrame: async () => null };

// `key` is the current item's, and `chosen` has the keys that a change applies to, which `release`
// then takes out of the selection. `showFrame` resolves to the Frame, once that shows the item.
export let current = NOTHING;

export function setCurrent(source, signal) {
  current = source;
  signal.addEventListener("abort", () => (current = NOTHING));
}

export const sayNoneIsCurrent = () => void toast("No item is current, so nothing was changed.", { level: "info" });
