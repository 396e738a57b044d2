// The player for a film. The controls are below the picture, so they never cover its captions.
// A phone gets the narrow video, whose captions are cropped from the picture and displayed as text.

const SEEK_STEP = 5; // seconds
const CAPTION_FADE_TIME = 0.25; // seconds from a caption's start until it is opaque
const MAX_ATTEMPTS = 3;

const formatTime = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** Return a data URL, since seeking over HTTP requires range requests. WebKitGTK cannot play blob: URLs. */
async function fetchSeekableUrl(url, bytes, cache) {
  if (!url.startsWith("http")) return url;
  const response = await fetch(url, { cache });
  const content = await response.blob();
  if (!response.ok || content.size !== (bytes ?? content.size)) {
    throw new Error(
      `Expected ${bytes} bytes, but got ${content.size} (HTTP status ${response.status}).`,
    );
  }
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([content], { type: "video/mp4" }));
  await new Promise((resolve) => (reader.onloadend = resolve));
  return reader.result;
}

async function loadFilm(video, url, bytes) {
  for (let attempt = 1; ; attempt++) {
    try {
      await loadVideo(video, await fetchSeekableUrl(url, bytes, attempt === 1 ? "default" : "reload"));
      // A different duration means a different render, whose captions would not match.
      if (Math.abs(video.duration - data.duration) > 0.1) {
        throw new Error(`Expected a duration of ${data.duration} s, but got ${video.duration} s.`);
      }
      return;
    } catch (error) {
      if (attempt === MAX_ATTEMPTS) throw error;
      await new Promise((resolve) => setTimeout(resolve, 300 * attempt));
    }
  }
}

function initPlayer(container) {
  const { card } = container;
  const { captions, words } = data;
  const url = container.poster.dataset.src ?? container.poster.href;
  const video = createMutedVideo({ "aria-label": container.image.alt, "aria-hidden": true });
  const posterImage = createElement("img", { src: container.image.src, alt: container.image.alt });
  let loadPromise;
  let source = data.layouts[0]; // the layout whose video is displayed
  let pendingTime = 0; // the time requested while the video loads

  const getCurrentTime = () => (posterImage.isConnected ? pendingTime : video.currentTime);
  const startTimes = captions.map(({ start }) => start + CAPTION_FADE_TIME);
  const seekPreviousCaption = () => seekTo(startTimes.findLast((start) => start < getCurrentTime() - 1) ?? 0);
  const seekNextCaption = () => seekTo(startTimes.find((_, index) => captions[index].start > getCurrentTime()));
  const controls = new Controls(container, {
    onToggle: togglePlayback,
    slider: { max: data.duration, step: "any", "aria-label": words.time },
    ticks: startTimes.map((start) => [start / data.duration, "stop"]),
    before: [createButton("previous_caption", seekPreviousCaption)],
    after: [createButton("next_caption", seekNextCaption)],
    readout: [],
    onSpeedChange: () => (video.playbackRate = video.defaultPlaybackRate = controls.speed),
  });

  /** A site may lack the narrow video, for example if it embeds only the linked one. */
  async function loadSource() {
    const { narrow = url.replace(/mp4(\?.*)?$/, "narrow.$&") } = container.poster.dataset;
    const isNarrow = source.poster && narrow !== url && (await loadFilm(video, narrow, source.bytes).then(() => true, () => false));
    if (!isNarrow) await loadFilm(video, url, data.layouts[0].bytes);
  }

  /** Load the video on first use. After a failure, the next call retries. */
  async function ensureLoaded() {
    const requestedSource = source;
    card.setAttribute("aria-busy", true);
    controls.alert.replaceChildren();
    try {
      await (loadPromise ??= loadSource());
    } catch {
      loadPromise = undefined;
      controls.alert.replaceChildren(
        words.failed,
        " ",
        createElement("a", { href: url, download: "" }, words.download),
      );
    }
    if (source !== requestedSource) {
      loadPromise = undefined; // the layout changed during the request
      return ensureLoaded();
    }
    card.setAttribute("aria-busy", false);
    if (loadPromise && posterImage.isConnected) {
      posterImage.remove();
      video.removeAttribute("aria-hidden");
      video.currentTime = pendingTime;
      updateTimeDisplay();
    }
    return Boolean(loadPromise);
  }

  function seekTo(seconds) {
    if (seconds === undefined) return false;
    pendingTime = Math.min(Math.max(seconds, 0), data.duration);
    if (posterImage.isConnected) ensureLoaded();
    else video.currentTime = pendingTime;
    updateTimeDisplay();
  }

  async function startPlayback() {
    if (!(await ensureLoaded())) return;
    await video.play().catch((error) => {
      if (error.name !== "AbortError") throw error; // paused before playback started
    });
  }

  function togglePlayback() {
    if (video.paused) startPlayback();
    else video.pause();
  }

  const [subtitleWrapper, subtitle] = createFixedSizeLine("subtitle", [
    data.title,
    ...captions.map(({ text }) => text),
  ]);
  const lines = captions.map(({ start, text }, index) => {
    const line = createElement(
      "button",
      { type: "button" },
      createElement("time", {}, formatTime(start)),
      createElement("span", {}, text),
    );
    line.addEventListener("click", () => {
      seekTo(startTimes[index]);
      container.viewport.scrollIntoView({ block: "nearest" });
      startPlayback();
    });
    return line;
  });

  function updateTimeDisplay() {
    const seconds = getCurrentTime();
    const index = captions.findIndex(({ start, end }) => start <= seconds && seconds < end);
    subtitle.textContent = posterImage.isConnected ? data.title : (captions[index]?.text ?? "");
    lines.forEach((line, lineIndex) =>
      line.setAttribute("aria-current", !posterImage.isConnected && lineIndex === index),
    );
    controls.counter.textContent = `${formatTime(seconds)} / ${formatTime(data.duration)}`;
    controls.setPosition(seconds, controls.counter.textContent);
  }

  video.addEventListener("timeupdate", updateTimeDisplay);
  for (const event of ["play", "pause"])
    video.addEventListener(event, () => controls.setPlaying(!video.paused));
  controls.slider.addEventListener("input", () => seekTo(controls.slider.valueAsNumber));
  controls.addSlideChangeListener(() => video.pause());
  controls.bindKeys({
    ArrowLeft: () => getCurrentTime() > 0 && seekTo(getCurrentTime() - SEEK_STEP),
    ArrowRight: () => getCurrentTime() < data.duration - 0.1 && seekTo(getCurrentTime() + SEEK_STEP),
    "Shift+ArrowLeft": seekPreviousCaption,
    "Shift+ArrowRight": seekNextCaption,
    PageUp: () => getCurrentTime() > 0 && seekPreviousCaption(),
    PageDown: seekNextCaption,
    Home: () => seekTo(0),
    End: () => seekTo(data.duration),
    " ": togglePlayback,
    k: togglePlayback,
  });

  container.picture.append(video, posterImage);
  container.picture.addEventListener("click", togglePlayback);
  container.viewport.after(subtitleWrapper);
  const transcript = createElement(
    "ol",
    { class: "scroll" },
    ...lines.map((line) => createElement("li", {}, line)),
  );
  card.append(createElement("details", {}, createElement("summary", {}, words.transcript), transcript));

  container.getLayouts = () => data.layouts;
  container.mountLayout = (layout) => {
    card.classList.toggle("subtitled", layout !== data.layouts[0]);
    const previousSource = source;
    source = layout.poster ? layout : data.layouts[0];
    posterImage.src = source.poster ?? container.image.src;
    if (source === previousSource || posterImage.isConnected) return;
    // Continue from the same time in the other video.
    const wasPlaying = !video.paused;
    [pendingTime, loadPromise] = [video.currentTime, undefined];
    video.pause();
    video.setAttribute("aria-hidden", true);
    container.picture.append(posterImage);
    (wasPlaying ? startPlayback : ensureLoaded)();
  };
  updateTimeDisplay();
  container.replacePoster();
}
