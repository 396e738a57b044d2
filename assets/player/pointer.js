// Pointer interaction for a sweep: highlight a feature, or drag along an axis to select a fit.

const HIT_RADIUS = { mouse: 6, touch: 14 }; // in CSS pixels
const DRAG_THRESHOLD = 5;

class PointerHandler {
  #highlightedFeature = null;
  #pinnedFeature = null;
  #press = null;
  #fit;
  #markId; // the mark that the tooltip describes

  constructor(container, table, stepToFit) {
    Object.assign(this, { container, table, stepToFit });
    this.rules = new CSSStyleSheet();
    container.root.adoptedStyleSheets = [...container.root.adoptedStyleSheets, this.rules];
    this.tooltip = createElement("div", { class: "tooltip", hidden: "", "aria-hidden": true });
    const { viewport } = container;
    viewport.append(this.tooltip);
    viewport.addEventListener("pointerdown", (event) => this.#onPointerDown(event));
    viewport.addEventListener("pointermove", (event) => this.#onPointerMove(event));
    viewport.addEventListener("pointerup", (event) => this.#onPointerUp(event));
    viewport.addEventListener("pointercancel", () => (this.#press = null));
    viewport.addEventListener("pointerleave", (event) => this.#onHover(event, null));
    const getRowFeature = (event) => event.target.closest("tr")?.dataset.feature ?? null;
    table?.element.addEventListener("pointerover", (event) => this.#onHover(event, getRowFeature(event)));
    table?.element.addEventListener("pointerleave", (event) => this.#onHover(event, null));
    table?.element.addEventListener(
      "click",
      (event) => getRowFeature(event) && this.togglePin(getRowFeature(event)),
    );
  }

  /** Toggle the persistent highlight of `feature`. Null clears it. */
  togglePin(feature) {
    this.#pinnedFeature = feature === this.#pinnedFeature ? null : feature;
    this.#highlightFeature(this.#pinnedFeature);
  }

  /** Update the tooltip to the value of its mark at `fit`. */
  refresh(fit) {
    this.#fit = fit;
    if (this.tooltip.hidden) return;
    const [name, label, values] = this.container.layout.marks[this.#markId];
    const value = Number.isInteger(values) ? this.table.getValueText(values) : values[fit];
    this.tooltip.replaceChildren(createElement("bdi", {}, name));
    if (value) this.tooltip.append(createElement("b", {}, value));
    if (value && label) this.tooltip.append(createElement("small", {}, label));
  }

  /** Remove the highlight. Return whether there was one. */
  clearHighlight() {
    const wasHighlighted = this.#highlightedFeature !== null;
    this.togglePin(null);
    return wasHighlighted;
  }

  /** Pin the feature `offset` positions from the pinned one. Return its description, or false at an end. */
  pinAdjacentFeature(offset) {
    const { card, picture } = this.container;
    const indices = [...card.querySelectorAll("[data-feature]")].map(({ dataset }) => dataset.feature);
    const features = [...new Set(indices)].sort((a, b) => offset * (a - b));
    const feature = features[features.indexOf(this.#pinnedFeature) + 1] ?? null;
    this.togglePin(feature);
    if (feature === null) return false;
    const selector = `[data-feature="${feature}"]`;
    const mark = picture.querySelector(`text${selector}`) ?? picture.querySelector(selector);
    const { x, y, width } = mark?.getBoundingClientRect() ?? {};
    this.#showTooltip(mark, { clientX: x + width / 2, clientY: y });
    this.table?.scrollToRow(feature);
    const cells = (this.tooltip.hidden ? card.querySelector(`tr${selector}`) : this.tooltip)?.children ?? [];
    return [...cells].map((cell) => cell.textContent).join(" ");
  }

  #onHover(event, feature) {
    if (event.pointerType !== "touch") this.#highlightFeature(feature ?? this.#pinnedFeature);
  }

  #highlightFeature(feature) {
    this.tooltip.hidden = true;
    if (feature === this.#highlightedFeature) return;
    this.#highlightedFeature = feature;
    const selector = `[data-feature="${feature}"]`;
    // A path without a fill is a line. One that is thinner than 2 units may also be pale.
    const line = `.picture path${selector}:not([fill])`;
    const rules = `
      ${line} { stroke-width: 3 }
      ${line}:not([stroke-width^="2"], [stroke-width^="3"]) { stroke: var(--ink) }
      .picture [data-feature]:not(${selector}) { opacity: 0.2 }
      .picture text[data-feature]:not(${selector}) { opacity: 0.45 }
      tr${selector} { outline: 2px solid var(--accent) }`;
    this.rules.replaceSync(feature === null ? "" : rules);
    this.container.host.dataset.highlighted = feature ?? "";
  }

  /** Show the name and value of `mark` beside the pointer, since the picture may not label it. */
  #showTooltip(mark, { clientX, clientY }) {
    if (mark?.dataset.feature !== this.#highlightedFeature) return;
    this.#markId = mark.dataset.mark;
    const box = this.container.viewport.getBoundingClientRect();
    this.tooltip.style.setProperty("--x", (clientX - box.left) / box.width);
    this.tooltip.style.setProperty("--y", (clientY - box.top) / box.height);
    this.tooltip.hidden = false;
    this.refresh(this.#fit);
    this.table?.scrollToRow(this.#highlightedFeature);
  }

  /** Lines are thin, so also hit-test points around the pointer, nearest first. */
  #findMarkAt({ clientX, clientY, pointerType }) {
    const hitRadius = HIT_RADIUS[pointerType] ?? HIT_RADIUS.mouse;
    for (let radius = 0; radius <= hitRadius; radius += 2) {
      for (let direction = 0; direction < (radius ? 8 : 1); direction++) {
        const angle = (direction * Math.PI) / 4;
        const element = this.container.root.elementFromPoint(
          clientX + radius * Math.cos(angle),
          clientY + radius * Math.sin(angle),
        );
        if (element?.matches(".picture [data-feature]")) return element;
      }
    }
    return null;
  }

  /** Return the pointer's position in layout units. */
  #getLayoutPosition({ clientX, clientY }) {
    const box = this.container.picture.getBoundingClientRect();
    const scale = this.container.layout.width / box.width;
    return [(clientX - box.left) * scale, (clientY - box.top) * scale];
  }

  /** Return the draggable axes under the pointer, including their row of tick labels. */
  #findTrackAt(event) {
    const [x, y] = this.#getLayoutPosition(event);
    const createHitTest =
      (bottomMargin) =>
      ({ box: [left, top, right, bottom] }) =>
        left <= x && x <= right && top <= y && y <= bottom + bottomMargin;
    const { tracks } = this.container.layout;
    return tracks.find(createHitTest(0)) ?? tracks.find(createHitTest(2 * data.em));
  }

  #seekAlongTrack({ xs }, event) {
    const [x] = this.#getLayoutPosition(event);
    const distances = xs.map((other) => Math.abs(other - x));
    this.stepToFit(distances.indexOf(Math.min(...distances)));
  }

  #onPointerDown(event) {
    if (event.button === 0)
      this.#press = { startX: event.clientX, track: this.#findTrackAt(event), isDragging: false };
  }

  #onPointerMove(event) {
    const press = event.buttons ? this.#press : null;
    if (press?.track && (press.isDragging || Math.abs(event.clientX - press.startX) > DRAG_THRESHOLD)) {
      if (!press.isDragging) this.container.viewport.setPointerCapture(event.pointerId);
      press.isDragging = true;
      this.#highlightFeature(this.#pinnedFeature);
      this.#seekAlongTrack(press.track, event);
    } else if (event.pointerType !== "touch") {
      const mark = this.#findMarkAt(event);
      this.#onHover(event, mark?.dataset.feature);
      this.#showTooltip(mark, event);
      this.container.viewport.classList.toggle("over-track", Boolean(this.#findTrackAt(event)));
    }
  }

  #onPointerUp(event) {
    const press = this.#press;
    this.#press = null;
    if (!press || press.isDragging) return;
    const mark = this.#findMarkAt(event);
    if (!mark && this.#pinnedFeature === null && press.track)
      return this.#seekAlongTrack(press.track, event);
    this.togglePin(mark?.dataset.feature ?? null);
    this.#showTooltip(mark, event);
  }
}
