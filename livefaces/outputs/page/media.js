// The user's videos and photos, as far as this browser can show them. A failure is an Error that says why.

function seek(video, file, time) {
  const target = time + file.delay + 0.001; // inside the frame, and not on its edge
  return new Promise((done, failed) => {
    const fail = (why) => failed(new Error(why));
    const jump = () => {
      // With sound, a picture that cannot be decoded is no error: it plays black.
      if (video.videoWidth) video.currentTime = target;
      else fail(`This browser cannot show the picture of ${file.name}, as is common with HEVC.`);
    };
    video.onloadedmetadata = jump;
    video.onseeked = () => {
      if (Math.abs(video.currentTime - target) < 0.25) done();
      else fail(`This browser cannot seek in ${file.name}: its server lacks range requests, or the file has changed.`);
    };
    video.onerror = () => fail(unplayable(file));
    if (video.getAttribute("src") !== file.address || video.error) video.src = file.address;
    else if (video.readyState) jump();
  });
}

function unplayable(file) {
  return `This browser cannot play ${file.name}: it has moved, or it has a format that browsers lack.`;
}

function loadPhoto(file) {
  return new Promise((done, failed) => {
    const image = new Image();
    image.onload = () => done(image);
    image.onerror = () =>
      failed(new Error(`This browser cannot show ${file.name}: it has moved, or it has a format such as HEIC.`));
    image.src = file.address;
  });
}

// The width and height that boxes refer to, before the file's rotation.
function sizeOf(picture, file) {
  if (file.photo) return [picture.naturalWidth, picture.naturalHeight];
  const { videoWidth: width, videoHeight: height } = picture;
  const scale = file.height ? file.height / Math.min(width, height) : 1;
  return [width * scale, height * scale];
}

function uprightSize(picture, file) {
  return file.rotate % 180 ? sizeOf(picture, file).reverse() : sizeOf(picture, file);
}

// Fills the canvas with a part of the upright picture.
function drawPart(canvas, picture, file, [left, top, width, height]) {
  const pen = canvas.getContext("2d");
  const [w, h] = sizeOf(picture, file);
  const [across, down] = uprightSize(picture, file);
  pen.save();
  pen.imageSmoothingQuality = "high";
  pen.scale(canvas.width / width, canvas.height / height);
  pen.translate(across / 2 - left, down / 2 - top);
  pen.rotate((file.rotate * Math.PI) / 180);
  pen.drawImage(picture, -w / 2, -h / 2, w, h);
  pen.restore();
}

// Scales the light so that the middle of a dark face comes to 40%, by at most 4 times.
// A page may not read the pixels of a local file, so the sums are done by blending.
function brighten(canvas) {
  const level = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  const pen = level.getContext("2d");
  const blend = (mode, colour) => {
    Object.assign(pen, { globalCompositeOperation: mode, fillStyle: colour }).fillRect(0, 0, 1, 1);
  };
  pen.drawImage(canvas, canvas.width / 4, canvas.height / 4, canvas.width / 2, canvas.height / 2, 0, 0, 64, 64);
  for (let side = 64; side > 1; side /= 2) pen.drawImage(level, 0, 0, side, side, 0, 0, side / 2, side / 2);
  blend("saturation", "#000"); // the mean grey
  blend("color-dodge", "#999"); // divided by 0.4
  blend("lighten", "#404040"); // and no less than 1/4
  blend("difference", "#fff"); // since color-dodge divides by 1 − x
  const face = Object.assign(canvas.getContext("2d"), { globalCompositeOperation: "color-dodge" });
  face.imageSmoothingEnabled = false;
  face.drawImage(level, 0, 0, 1, 1, 0, 0, canvas.width, canvas.height);
}

const LONGEST_WAIT = 20_000; // ms, so that one stalled file does not hold up the other faces

async function cutFace(canvas, { file: number, time, box: [x, y, w, h] }) {
  const file = files[number];
  const video = document.createElement("video");
  try {
    const loading = file.photo ? loadPhoto(file) : seek(video, file, time).then(() => video);
    const late = new Promise((_, failed) => setTimeout(failed, LONGEST_WAIT, new Error(`${file.name} does not load.`)));
    const picture = await Promise.race([loading, late]);
    const height = 1.4 * h;
    const width = (height * canvas.width) / canvas.height;
    drawPart(canvas, picture, file, [x + (w - width) / 2, y + (h - height) / 2, width, height]);
    brighten(canvas);
  } finally {
    release(video);
  }
}

// Lets go of the decoder and the connection.
function release(video) {
  video.onloadedmetadata = video.onseeked = video.onerror = null;
  video.removeAttribute("src");
  video.load();
}
