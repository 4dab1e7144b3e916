// The Live screen: every source, and the latest events.
import { get } from "./api.js";
import { empty, h } from "./dom.js";
import { eventList } from "./events.js";
import { repeat } from "./polling.js";
import { sourceView } from "./source.js";

const PICTURES_A_SECOND = 12; // of all sources together, so that the server's work does not grow with them

export function liveScreen({ sources }, signal) {
  if (!sources.length) {
    const command = h("code", "livefaces watch --web 8765");
    return empty("No camera is being watched", "For the live picture, start the page with ", command, ".");
  }
  const views = sources.map(sourceView);
  let turn = 0;
  repeat(signal, 1 / PICTURES_A_SECOND, () => {
    const index = turn++ % views.length, view = views[index];
    return get(`sources/${index}`, {}, AbortSignal.timeout(5000)).then(view.show).catch(view.fail);
  });
  return h("div.live", h("div.sources", views.map((view) => view.element)), eventList(sources.length > 1, signal));
}
