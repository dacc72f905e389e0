// Starts the search page: its state, and the parts that follow that state.

import { onEachPage } from "../navigation.js";
import { runBoard } from "./board.js";
import { offerCompletions } from "./completions.js";
import { connectControls } from "./controls.js";
import { List } from "./list.js";
import { refineAtPauses } from "./refine.js";
import { countSavedSearches } from "./saved.js";
import { Search } from "./search.js";

onEachPage(".finder", (root, signal) => {
  const search = new Search(root, signal);
  const list = root.querySelector("#pane") && new List(search);
  connectControls(search, refineAtPauses(search));
  offerCompletions(search);
  countSavedSearches(search);
  if (root.matches("[data-view=board]")) runBoard(search, list);
  search.start();
});
