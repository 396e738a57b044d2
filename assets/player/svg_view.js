// Displays a recording as inline SVG. A step replaces only the elements that differ between two fits.

const createSvgElement = () => document.createElementNS("http://www.w3.org/2000/svg", "svg");

class SvgView {
  #currentMarkup = [];

  constructor({ width, height, definitions, slots }, alt) {
    this.slots = slots;
    this.element = createSvgElement();
    this.element.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.element.setAttribute("role", "img");
    this.element.setAttribute("aria-label", alt);
    this.element.innerHTML = `<defs>${definitions.join("")}</defs>${"<g/>".repeat(slots.length)}`;
    this.nodes = [...this.element.children].slice(1);
  }

  /** Display `fit`, then call `onShown(fit)` synchronously. */
  show(fit, onShown) {
    const changedSlots = [];
    this.slots.forEach((changes, slot) => {
      const markup = changes.findLast(([firstFit]) => firstFit <= fit)?.[1] || "<g/>";
      if (markup !== this.#currentMarkup[slot]) changedSlots.push(slot);
      this.#currentMarkup[slot] = markup;
    });
    const parsed = createSvgElement();
    parsed.innerHTML = changedSlots.map((slot) => this.#currentMarkup[slot]).join("");
    for (const slot of changedSlots) {
      const node = parsed.firstChild;
      this.nodes[slot].replaceWith(node);
      this.nodes[slot] = node;
    }
    onShown?.(fit);
  }
}
