// The People screen: the gallery.
import { get } from "./api.js";
import { searchableGrid } from "./cards.js";
import { button, empty, h, problemLine } from "./dom.js";
import { openEnrolment } from "./enrol.js";
import { openPerson, personCard } from "./person.js";
import { keepLoaded } from "./polling.js";

export function peopleScreen(status, signal) {
  let people = [];
  const grid = searchableGrid((name) => openPerson(name, people)), problem = problemLine();
  const nobody = empty("Nobody is enrolled yet", "Enrol somebody from a few photos, or with this device's camera.");
  nobody.hidden = true;
  keepLoaded(signal, problem, async () => {
    people = await get("people");
    nobody.hidden = people.length > 0;
    grid.show(people.map(personCard));
  });
  const head = h("div.row", h("h1", "People"), button("Enrol somebody", () => openEnrolment(), ".primary"));
  return h("div.stack", head, problem, nobody, grid);
}
