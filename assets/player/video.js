// Video helpers for films, and the video fallback for sweeps that exceed the SVG size limits.

const MAX_SEEK_RETRIES = 20;

function createMutedVideo(attributes) {
  const video = createElement("video", { playsinline: "", preload: "auto", ...attributes });
  video.muted = true;
  return video;
}

/** Resolves when the video's metadata has loaded, so that it can seek. */
function loadVideo(video, url) {
  return new Promise((resolve, reject) => {
    video.onloadedmetadata = resolve;
    video.onerror = () => reject(new Error(video.error.message));
    video.src = url;
  });
}

/** Return the current frame as a canvas, or undefined: WebKitGTK can fire "seeked" with no frame. */
function captureFrame(video, alt) {
  const canvas = createElement("canvas", {
    width: video.videoWidth,
    height: video.videoHeight,
    role: "img",
    "aria-label": alt,
  });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.drawImage(video, 0, 0);
  const [, , , opacity] = context.getImageData(0, 0, 1, 1).data;
  return opacity ? canvas : undefined;
}

/** Has the interface of SvgView. The video has one frame per fit, and is only seeked, never played. */
class VideoView {
  element = createElement("div");
  #video = createMutedVideo();
  #retryCount = 0;
  #targetFit;
  #pendingFit;
  #onShown;

  constructor({ video: { source, rate } }, alt, onError) {
    Object.assign(this, { rate, alt, onError });
    this.#video.addEventListener("seeked", () => this.#onSeeked());
    loadVideo(this.#video, source).then(() => this.#seek(), onError);
  }

  show(fit, onShown) {
    [this.#targetFit, this.#onShown] = [fit, onShown];
    // One seek at a time, so that frames keep appearing during a drag. Each "seeked" event starts the next.
    if (this.#pendingFit !== undefined && !this.#video.seeking) this.#seek();
  }

  #seek() {
    this.#pendingFit = this.#targetFit;
    // Seek inside the frame, since its boundary may round to the previous frame. Retries vary the offset.
    this.#video.currentTime =
      (this.#pendingFit + 0.3 + (0.4 * this.#retryCount) / MAX_SEEK_RETRIES) / this.rate;
  }

  #onSeeked() {
    if (this.#video.seeking || !this.element.isConnected) return;
    const frame = captureFrame(this.#video, this.alt);
    this.#retryCount = frame ? 0 : this.#retryCount + 1;
    if (this.#retryCount > MAX_SEEK_RETRIES) return this.onError();
    if (frame) {
      this.element.replaceChildren(frame);
      this.#onShown(this.#pendingFit);
    }
    if (!frame || this.#pendingFit !== this.#targetFit) this.#seek();
  }
}
