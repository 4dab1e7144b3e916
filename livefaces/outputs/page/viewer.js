// Shows the moment or the photo that was chosen, or says why it cannot.

const [viewer, player, photo, caption, dismiss] = ["viewer", "player", "photo", "caption", "dismiss"].map((id) =>
  document.getElementById(id),
);
const HINT = caption.textContent;
const PHOTO_SIDE = 1600; // pixels; enough for the viewer on any screen
let chosen = null;

async function show(button, label, { file: number, time, box }) {
  const file = files[number];
  const mine = choose({ button });
  const fail = (why) => {
    if (chosen !== mine) return;
    release(player);
    const advice = file.photo ? "Open it in a photo viewer." : `Open it in a player, at ${clock(time + file.delay)}.`;
    display(null, `${why} ${advice}`, true);
  };
  player.pause();
  if (file.photo || player.getAttribute("src") !== file.address) display(null, `Loading ${file.name}…`);
  try {
    const image = await (file.photo ? loadPhoto(file) : seek(player, file, time));
    if (chosen !== mine) return;
    if (file.photo) markFace(image, file, box);
    else {
      const square = "aspect-ratio: 1; width: min(100%, var(--tallest)); margin-inline: auto"; // the same on its side
      player.style.cssText = `rotate: ${file.rotate}deg; ${file.rotate % 180 ? square : ""}`;
      player.onerror = () => fail(unplayable(file));
      player.play().catch(() => {}); // where the browser wants another tap, its controls are there
    }
    display(file.photo ? photo : player, `${label} in ${file.name}`);
  } catch (error) {
    fail(error.message);
  }
}

function markFace(image, file, box) {
  const [width, height] = uprightSize(image, file);
  const scale = PHOTO_SIDE / Math.max(width, height);
  Object.assign(photo, { width: width * scale, height: height * scale });
  drawPart(photo, image, file, [0, 0, width, height]);
  const [x, y, w, h] = box.map((length) => length * scale);
  const pen = photo.getContext("2d");
  for (const [strokeStyle, lineWidth] of [["#000", 18], ["#ffd633", 10]]) { // one of the two shows on any ground
    Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(x - 9, y - 9, w + 18, h + 18);
  }
}

function clock(seconds) {
  return new Date(Math.floor(seconds) * 1000).toISOString().slice(11, 19).replace(/^(00:)?0?/, "");
}

function choose(choice) {
  chosen?.button.removeAttribute("aria-current");
  choice?.button.setAttribute("aria-current", "true");
  return (chosen = choice);
}

function display(element, text, failed = false) {
  for (const each of [player, photo]) each.hidden = each !== element;
  caption.textContent = text;
  caption.classList.toggle("failed", failed);
  dismiss.hidden = !chosen;
}

function closeViewer() {
  const focused = viewer.contains(document.activeElement) && chosen?.button;
  choose(null);
  release(player);
  display(null, HINT);
  if (focused) focused.focus();
}

dismiss.addEventListener("click", closeViewer);
document.addEventListener("keydown", (event) => event.key === "Escape" && closeViewer());

// On a narrow screen the viewer lies over the foot of the page, which the style then keeps clear.
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--viewer", `${viewer.offsetHeight}px`);
  keepInView(document.activeElement);
}).observe(viewer);
document.addEventListener("focusin", (event) => keepInView(event.target));

function keepInView(element) {
  if (element.closest("main") && (element.matches(":focus-visible") || element === chosen?.button)) {
    element.scrollIntoView({ block: "nearest" });
  }
}
