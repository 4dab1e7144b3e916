// The browser's own camera, which takes a few pictures of each pose.
import { button, fill, h } from "./dom.js";
import { jpegOf } from "./photos.js";
import { sleep } from "./polling.js";

const POSES = ["Look straight ahead", "Turn a little left", "Turn a little right", "Chin up a little", "Chin down"];
const WAITS = [1.3, 0.4]; // seconds before each picture of a pose
const TROUBLES = {
  NotAllowedError: "The browser may not use the camera. Allow it in this site's settings.",
  NotFoundError: "This device has no camera. Choose photos instead.",
};

/** `take` is given each picture. The camera is on only from `start` until the last picture, or until `stop`. */
export function cameraView(take) {
  const video = h("video", { muted: true, playsInline: true }), prompt = h("p", { role: "status" });
  const progress = h("progress", { max: POSES.length * WAITS.length });
  const begin = button("Take pictures", record, ".primary");
  const actions = h("div.row.actions", button("Stop the camera", stop), begin);
  const element = h("div.camera.stack", { hidden: true }, video, prompt, progress, actions);

  async function start() {
    stop();
    try {
      video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: 1280 } });
      if (!element.isConnected) return stop(); // the dialog was closed while the browser asked
      await video.play();
    } catch (error) {
      stop();
      throw new Error(TROUBLES[error.name] ?? "The camera cannot be opened. Another program, or a watch, may have it.");
    }
    fill(prompt, "Face the camera, alone and in good light");
    [element.hidden, begin.hidden, progress.hidden, progress.value] = [false, false, true, 0];
  }

  async function record() {
    const stream = video.srcObject;
    [begin.hidden, progress.hidden] = [true, false];
    for (const pose of POSES) {
      fill(prompt, pose);
      for (const seconds of WAITS) {
        await sleep(seconds);
        if (video.srcObject !== stream) return;
        take(await jpegOf(video, video.videoWidth, video.videoHeight));
        progress.value += 1;
      }
    }
    stop();
  }

  function stop() {
    for (const track of video.srcObject?.getTracks() ?? []) track.stop();
    [video.srcObject, element.hidden] = [null, true];
  }

  return { element, start, stop };
}
