// The item that keys act on. A list or an item's page says which that is, and only steps may ask.

import { toast } from "../toasts.js";

const NOTHING = { key: undefined, chosen: [], isShown: false, release() {}, showFrame: async () => null };

// `key` is the current item's, and `chosen` has the keys that a change applies to, which `release`
// then takes out of the selection. `isShown` says if there is a Frame for it, and `showFrame`
// resolves to one that shows it.
export let current = NOTHING;

export function setCurrent(source, signal) {
  current = source;
  signal.addEventListener("abort", () => (current = NOTHING));
}

export const sayNoneIsCurrent = () => void toast("No item is current, so nothing was changed.", { level: "info" });
