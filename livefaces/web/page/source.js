// One source: its picture, with the zones and the faces of that frame.
import { fill, h } from "./dom.js";
import { sleep } from "./polling.js";
import { REASONS } from "./words.js";

const STATES = {
  opening: ["Connecting", "unclear", "Waiting for the first picture."],
  live: ["Live", "known", "Waiting for the first picture."],
  lost: ["Lost", "lost", "This source was lost. It is being retried."],
  ended: ["Ended", "unclear", "This source has ended."],
  unknown: ["No answer", "lost", "There is no live picture without the server."],
};

export function sourceView({ name }) {
  const canvas = h("canvas", { role: "img", ariaLabel: `The live picture of ${name}` });
  const overlay = h("div"), picture = h("div.picture", { hidden: true }, canvas, overlay);
  const badge = h("span"), message = h("p"), list = h("ul");
  const element = h("section.source.panel.stack", h("div.row", h("h2", name), badge));
  element.append(h("div.screen", picture, message), list);

  // An old picture is taken away, since it would pass for an empty doorway.
  function tell(state, reason, frame) {
    const [word, colour, text] = STATES[state];
    fill(badge, word).className = `badge ${colour}`;
    fill(message, h("strong", text), reason && [h("br"), reason]).hidden = Boolean(frame);
    picture.hidden = list.hidden = !frame;
  }

  async function show({ state, reason, zones, frame }) {
    if (frame) {
      const bytes = Uint8Array.from(atob(frame.jpeg), (letter) => letter.charCodeAt(0));
      const bitmap = await createImageBitmap(new Blob([bytes]));
      Object.assign(canvas, { width: bitmap.width, height: bitmap.height }).getContext("2d").drawImage(bitmap, 0, 0);
      bitmap.close();
      picture.style.setProperty("--aspect", frame.width / frame.height);
      const faces = frame.faces.sort((one, other) => one.box[0] - other.box[0]);
      fill(overlay, zones.map((zone) => placed(h("div.zone"), zone)), faces.map((face) => box(face, frame)));
      fill(list, faces.length ? faces.map(described) : h("li.faint", "Nobody is in view."));
    }
    tell(state, reason, frame);
  }

  function fail() {
    tell("unknown");
    return sleep(1);
  }

  return { element, show, fail };
}

function placed(element, shares) {
  const [left, top, width, height] = shares.map((share) => `${100 * share}%`);
  Object.assign(element.style, { left, top, width, height });
  return element;
}

function box(face, { width, height }) {
  const shares = face.box.map((pixels, side) => pixels / (side % 2 ? height : width));
  const label = face.status !== "unclear" && h("span", face.label);
  const [x, y, across] = shares, edges = [y < 0.12 && "high", x < 0.08 && "left", x + across > 0.92 && "right"];
  return placed(h(["div.box", face.status, ...edges].filter(Boolean).join("."), label), shares);
}

function described(face) {
  const notes = {
    known: `${Math.min(99.9, Math.floor(1000 * face.confidence) / 10)}% sure`,
    stranger: "not enrolled",
    unclear: face.guess ? `first guess: ${face.guess}?` : REASONS[face.reason],
  };
  const note = [notes[face.status], face.motionless && "motionless", face.ignored && "ignored"].filter(Boolean);
  return h("li", h(`strong.${face.status}`, face.label), h("small", note.join(", ")));
}
