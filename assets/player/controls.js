// The control bar and the keyboard shortcuts of a sweep or a film.

const ICONS = {
  play: "M8.5 5.5v13L19 12z",
  pause: "M7.5 6h2.5v12H7.5zM14 6h2.5v12H14z",
  previous: "M14.5 6l-6 6 6 6",
  next: "M9.5 6l6 6-6 6",
  previous_event: "M17.5 6l-6 6 6 6M7 6v12",
  next_event: "M6.5 6l6 6-6 6M17 6v12",
  chosen: "M12 6.5l5.5 5.5-5.5 5.5L6.5 12z",
  full_screen: "M5 9V5h4M15 5h4v4M19 15v4h-4M9 19H5v-4",
};
ICONS.previous_caption = ICONS.previous_event;
ICONS.next_caption = ICONS.next_event;

const IGNORED = Symbol(); // a key handler's result if the page should handle the key

function createButton(name, action) {
  const element = createElement("button", { type: "button" });
  element.addEventListener("click", action);
  return setButtonAppearance(element, name);
}

/** Set a button's class, icon and label to those of `name`. */
function setButtonAppearance(element, name) {
  element.className = name;
  element.title = data.words[name];
  element.setAttribute("aria-label", data.words[name]);
  element.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
  return element;
}

/** Return [wrapper, span]. Hidden copies of the longest `texts` reserve space, preventing layout shift. */
function createFixedSizeLine(className, texts) {
  const longestTexts = texts.toSorted((a, b) => b.length - a.length).slice(0, 6);
  const line = createElement("span", { class: className, dir: "auto" });
  const spacers = longestTexts.map((text) => createElement("i", { "data-text": text, "aria-hidden": true }));
  return [createElement("div", { class: `fixed-size ${className}-wrapper` }, ...spacers, line), line];
}

class Controls {
  speed = 1;

  /** `ticks` are [fraction of the timeline, class name]; `before`, `after` and `extras` are buttons. */
  constructor(container, { onToggle, slider, ticks, before, after, extras = [], readout, onSpeedChange }) {
    this.container = container;
    this.slider = createElement("input", { type: "range", min: 0, ...slider });
    this.playButton = createButton("play", onToggle);
    this.counter = createElement("span", { class: "counter", "aria-hidden": true });
    this.alert = createElement("p", { role: "alert", class: "alert" });
    const tickElements = ticks.map(([fraction, className]) => {
      const tick = createElement("i", { class: className });
      tick.style.setProperty("--position", fraction);
      return tick;
    });
    const { card } = container;
    card.setAttribute("role", "group");
    card.setAttribute("aria-label", data.title);
    card.tabIndex = -1; // a click anywhere on the card gives it keyboard focus
    card.append(
      createElement(
        "div",
        { class: "controls" },
        createElement(
          "div",
          { class: "timeline" },
          createElement("div", { "aria-hidden": true }, ...tickElements),
          this.slider,
        ),
        createElement(
          "div",
          { class: "buttons" },
          createElement("div", { class: "transport" }, ...before, this.playButton, ...after),
          createElement(
            "div",
            { class: "extras" },
            ...extras,
            this.#createSpeedButton(onSpeedChange),
            this.#createFullScreenButton(),
          ),
        ),
        createElement("div", { class: "readout" }, ...readout, this.counter),
      ),
      this.alert,
    );
    // After a click, Space toggles playback instead of activating that button again.
    card.addEventListener("click", (event) => {
      const isButtonClick = event.composedPath().some((node) => node.matches?.("button, summary"));
      if (event.detail && isButtonClick) card.focus({ preventScroll: true });
    });
    container.host.dataset.preventSwipe = ""; // reveal.js would interpret a drag as a swipe
    if (container.isStandalone) container.root.append(createKeyGuide());
  }

  setPlaying(playing) {
    setButtonAppearance(this.playButton, playing ? "pause" : "play");
  }

  setPosition(value, valueText) {
    this.slider.value = value;
    this.slider.setAttribute("aria-valuetext", valueText);
    this.slider.style.setProperty("--position", value / this.slider.max || 0);
  }

  /** When the enclosing reveal.js deck leaves the slide, call `pause`, and release the screen and keys. */
  addSlideChangeListener(pause) {
    const { slide, card, root } = this.container;
    for (const event of ["slidechanged", "overviewshown"]) {
      slide?.closest(".reveal").addEventListener(event, () => {
        pause();
        root.activeElement?.blur();
        if (card.matches(":fullscreen")) document.exitFullscreen();
      });
    }
  }

  /** `actions` maps a key name to a handler, which returns false at the start or end of the timeline. */
  bindKeys(actions) {
    const { container } = this;
    (container.isStandalone ? document : container.card).addEventListener("keydown", (event) => {
      const action = actions[(event.shiftKey ? "Shift+" : "") + event.key];
      if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
      const [target] = event.composedPath();
      if (event.key === " " && target.matches("button, summary, [type=checkbox]")) return;
      if (/^(Home|End|Page)/.test(event.key) && target.closest(".scroll")) return;
      if (container.slide?.closest(".overview")) return;
      const result = action();
      if (result === IGNORED) return;
      event.preventDefault();
      // At either end of the timeline, reveal.js handles the key.
      if (result === false && container.slide) return target.blur();
      event.stopPropagation(); // some site themes navigate on arrow keys
    });
  }

  #createSpeedButton(onSpeedChange) {
    const element = createElement("button", { type: "button", class: "speed" });
    let index = -1;
    const selectNextSpeed = () => {
      index = (index + 1) % data.speeds.length;
      [this.speed, element.textContent, element.title] = data.speeds[index];
      element.setAttribute("aria-label", element.title);
    };
    selectNextSpeed();
    element.addEventListener("click", () => {
      selectNextSpeed();
      onSpeedChange();
    });
    return element;
  }

  #createFullScreenButton() {
    const { card } = this.container;
    if (!document.fullscreenEnabled) return "";
    return createButton("full_screen", () => {
      if (card.matches(":fullscreen")) document.exitFullscreen();
      else card.requestFullscreen();
      this.playButton.focus({ preventScroll: true });
    });
  }
}

/** `data.words.keys` encloses each key in brackets, and separates items with "|". */
function createKeyGuide() {
  const items = data.words.keys.split("|").map((item) => {
    const segments = item
      .split(/\[(.+?)\]/)
      .map((segment, index) => (index % 2 ? createElement("kbd", {}, segment) : segment));
    return createElement("span", {}, ...segments);
  });
  return createElement("p", { class: "keys", lang: data.lang }, ...items);
}
