// The latest events that are worth reading, newest first.
import { address } from "./api.js";
import { h } from "./dom.js";

const MOST_LINES = 12;
const LINES = {
  identified: (event) => [h("strong.known", event.label), " was recognised"],
  stranger: (event) => [h("strong.stranger", event.label), " was seen"],
  corrected: (event) => ["A face was corrected to ", h(`strong.${event.status}`, event.label)],
  source_lost: (event) => [h("strong.lost", event.source), " was lost"],
  source_back: (event) => [h("strong", event.source), " is back"],
};

export function eventList(namesSources, signal) {
  const list = h("ul.events");
  let stream;

  function add(event) {
    if (!LINES[event.event] || event.ignored) return;
    const place = namesSources && event.track !== null && h("small", event.source);
    // The server's own time of day, as in the day's table.
    list.prepend(h("li", h("time", event.at.slice(11, 19)), h("div", LINES[event.event](event), place)));
    list.children[MOST_LINES]?.remove();
  }

  // A browser has six connections for all its tabs, so a hidden page gives this one up.
  function connect() {
    stream?.close();
    if (document.hidden) return;
    list.replaceChildren();
    stream = new EventSource(address("events", { recent: 5 * MOST_LINES }));
    stream.onmessage = ({ data }) => add(JSON.parse(data));
  }

  connect();
  document.addEventListener("visibilitychange", connect, { signal });
  signal.addEventListener("abort", () => stream?.close());
  return h("aside.panel.stack", h("h2", "Latest"), list, h("p.faint", "Nobody has been seen yet."));
}
