// Fits the figures of a reveal.js slide into the height that its other content leaves.

const DECK_ARROWS_WIDTH = 116; // in viewport pixels, from the right edge of the deck

function getDeckHeight(slide) {
  const height = parseFloat(getComputedStyle(slide).getPropertyValue("--slide-height"));
  return height || slide.closest(".slides").offsetHeight;
}

/** Set `--max-picture-height` by bisection. All figures of the slide inherit it, so they are equal. */
function fitSlide(slide, card) {
  const box = slide.getBoundingClientRect();
  const scale = box.width / slide.offsetWidth;
  const arrows = slide.closest(".reveal").querySelector(":scope > .controls");
  const gap = slide.closest(".reveal").getBoundingClientRect().right - slide.closest(".slides").getBoundingClientRect().right;
  const overlap = (DECK_ARROWS_WIDTH - gap - box.right + card.getBoundingClientRect().right) / scale;
  card.style.setProperty("--arrows", `${arrows?.offsetParent ? Math.min(Math.round(overlap), 120) : 0}px`);

  const previousHeight = slide.style.getPropertyValue("--max-picture-height");
  const setHeight = (height) => slide.style.setProperty("--max-picture-height", `${height}px`);
  const deckHeight = getDeckHeight(slide);
  let [low, high] = [120, deckHeight];
  while (high - low > 1) {
    const height = Math.floor((low + high) / 2);
    setHeight(height);
    const elements = [...slide.children, ...slide.querySelectorAll("[data-shrinkage]")];
    const bottom = Math.max(...elements.map((element) => element.getBoundingClientRect().bottom));
    if ((bottom - slide.getBoundingClientRect().top) / scale > deckHeight - 8) high = height;
    else low = height;
  }
  setHeight(low);
  if (previousHeight !== `${low}px`) dispatchEvent(new Event("resize")); // reveal.js recenters the slide
}
