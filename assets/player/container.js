// The element that replaces a poster, with its color scheme and responsive layout.
// bundle.py concatenates this file with the player's other modules, inside script.js.

const MIN_SCALE = 12 / 14; // gives 12 px text

/** Create an element. String children become text nodes, never markup. */
function createElement(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function addStyle(root, rules) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules);
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
}

/** Return whether `color` has high luminance. A canvas converts any CSS color syntax to RGB. */
function isLightColor(color) {
  const canvas = createElement("canvas", { width: 1, height: 1 }).getContext("2d", {
    willReadFrequently: true,
  });
  canvas.fillStyle = color;
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 128;
}

/** Put `poster` in the elements that `frameStyle` sizes, unless a builder has. They get its width and float. */
function wrapInFrame(poster) {
  if (!poster.matches("[data-shrinkage] > span > *")) {
    const frame = createElement("span", {}, createElement("span"));
    const image = poster.querySelector("img") ?? poster;
    for (const element of new Set([poster, image])) {
      const { display } = element.style;
      element.style.display = "none"; // so that the computed width is the author's, not the rendered one
      const { width, maxWidth, float, margin } = getComputedStyle(element);
      if (!/^(auto|100%)$/.test(width)) frame.style.width = width;
      if (maxWidth.endsWith("px")) frame.style.width = `min(${frame.style.width || "100%"}, ${maxWidth})`;
      if (float !== "none") Object.assign(frame.style, { float, margin });
      element.style.display = display;
    }
    if (frame.style.width) frame.style.cssText += "display:inline-grid;grid-template-columns:100%;max-width:100%;vertical-align:top";
    if (poster.closest(".reveal .slides") && !frame.style.float) frame.style.margin = "8px 0 0";
    poster.replaceWith(frame);
    frame.firstChild.append(poster);
  }
  poster.parentNode.parentNode.dataset.shrinkage = frameId;
  addStyle(poster.getRootNode(), frameStyle);
}

class PlayerContainer {
  /** Overridden by each player type: return the layouts (wide first), and display one of them. */
  getLayouts = () =>
    data.recordings[this.scheme].length ? data.recordings[this.scheme] : data.recordings.light;
  mountLayout = () => {};

  constructor(poster) {
    this.poster = poster;
    this.image = poster.querySelector("img") ?? poster;
    // reveal.js lazy-loads images.
    if (!this.image.src && this.image.dataset.src) this.image.src = this.image.dataset.src;
    this.isStandalone = "standalone" in poster.dataset;
    this.slide = poster.closest(".reveal .slides section");
    this.picture = createElement("div", { class: "picture" });
    this.viewport = createElement("div", { class: "viewport" }, this.picture);
    this.card = createElement("div", { class: `card ${data.kind}`, lang: data.lang }, this.viewport);
    this.probe = createElement("div", { class: "probe" });
    this.host = createElement("div", {
      class: data.kind === "still" ? "shrinkage-still" : "shrinkage-player",
    });
    // The shadow root isolates styles. @font-face rules work only in the document.
    this.root = this.host.attachShadow({ mode: "open" });
    this.root.append(this.card, createElement("div", { class: "collapsed" }, this.probe));
    addStyle(this.root, data.style);
    addStyle(document, data.fonts);
  }

  /** Replace the poster, and observe the site's color scheme and the available size. */
  replacePoster() {
    if (this.poster.id) this.host.id = this.poster.id;
    this.host.classList.toggle("in-slide", Boolean(this.slide));
    this.poster.replaceWith(this.host);
    this.refresh();
    // Deferred by one frame, because a ResizeObserver must not resize its targets.
    const resizeObserver = new ResizeObserver(() => requestAnimationFrame(() => this.refresh()));
    for (const element of [this.host, this.probe]) resizeObserver.observe(element);
    // The probe inherits the site's text color with a transition, so every theme change fires this event.
    this.probe.addEventListener("transitionend", () => this.refresh());
    this.card.addEventListener("fullscreenchange", () => this.refresh());
    for (const [event, isPrinting] of [
      ["beforeprint", true],
      ["afterprint", false],
    ]) {
      addEventListener(event, () => {
        this.isPrinting = isPrinting;
        this.refresh();
      });
    }
  }

  refresh() {
    if (!this.host.isConnected) return;
    const isDark =
      !this.isPrinting && "dark" in data.themes && isLightColor(getComputedStyle(this.host).color);
    const scheme = isDark ? "dark" : "light";
    if (scheme !== this.scheme) {
      this.scheme = this.host.dataset.scheme = scheme;
      this.#applyScheme(this.card, scheme);
      // A video fallback, or a scene with hard-coded colors, has no dark variant.
      const hasDarkVariant = data.uses_color_variables || data.recordings.dark.length || data.kind === "film";
      this.#applyScheme(this.viewport, hasDarkVariant ? scheme : "light");
    }
    this.#updateLayout();
  }

  #applyScheme(element, scheme) {
    for (const [name, value] of Object.entries(data.themes[scheme])) element.style.setProperty(name, value);
  }

  #updateLayout() {
    const { card, picture, slide } = this;
    const [wide, narrow] = this.getLayouts();
    const isFullScreen = card.matches(":fullscreen");
    // On a scrollable page, `frameStyle` selects the layout and sets the size of the picture.
    const isFlagSet = (name) => getComputedStyle(this.host).getPropertyValue(name) === "1";
    let [useNarrow, isLandscape] = [isFlagSet("--narrow"), isFlagSet("--landscape")];
    const getScale = (layout, height) => Math.min(this.viewport.clientWidth / layout.width, height / layout.height);
    if (isFullScreen || slide) isLandscape = isFullScreen && innerHeight < 500 && innerWidth > 1.5 * innerHeight;
    card.classList.toggle("landscape", isLandscape);
    if (isFullScreen || slide) {
      const height = isFullScreen ? this.viewport.clientHeight : 0.6 * getDeckHeight(slide);
      useNarrow = narrow && getScale(wide, height) < Math.min(MIN_SCALE, getScale(narrow, height));
    }
    const layout = (useNarrow && narrow) || wide;
    picture.style.setProperty("--aspect", layout.width / layout.height);
    if (layout !== this.layout) {
      this.layout = layout;
      this.host.dataset.layout = layout === wide ? "wide" : "narrow";
      this.mountLayout(layout);
    }
    if (isFullScreen) picture.style.setProperty("--max-picture-height", `${this.viewport.clientHeight}px`);
    else picture.style.removeProperty("--max-picture-height");
    if (slide?.offsetWidth && !document.fullscreenElement && !slide.closest(".overview")) fitSlide(slide, card);

    const transport = card.querySelector(".transport");
    if (!transport) return;
    card.classList.remove("overflowing");
    const { bottom } = transport.getBoundingClientRect();
    const controlsBottom = card.querySelector(".controls").getBoundingClientRect().bottom;
    card.style.setProperty("--below-buttons", `${controlsBottom - bottom - 4}px`);
    const height = bottom - card.getBoundingClientRect().top;
    card.classList.toggle("overflowing", !slide && height > this.probe.offsetHeight - 56);
  }
}
